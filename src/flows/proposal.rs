//! What to ask the owners of a proxy or a firewall for.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::prose;
use crate::flows::{FlowResult, FlowResults};

pub enum Proposal {
    Gcp(crate::platform::gcp::proposal::GcpProposal),
    Azure(crate::platform::azure::proposal::AzureProposal),
}

impl Proposal {
    /// `None` if no flow was judged.
    pub fn of(results: &FlowResults, taken: &mut Taken) -> anyhow::Result<Option<Self>> {
        let clouds = &results.subject.clouds;
        if let Some((deployment, vpc)) = clouds
            .gcp
            .as_ref()
            .and_then(|deployment| Some((deployment, deployment.supplied.vpc.as_ref()?)))
        {
            return Ok(Some(Self::Gcp(crate::platform::gcp::proposal::propose(
                results, deployment, vpc, taken,
            ))));
        }
        let is_judged = results
            .steps()
            .any(|step| step.evaluation.is_some() || step.rule.is_some() || step.remedy.is_some());
        match &clouds.azure {
            Some(deployment) if is_judged => Ok(Some(Self::Azure(
                crate::platform::azure::proposal::propose(results, &deployment.resources, taken)?,
            ))),
            _ => Ok(None),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.resources().is_empty() && self.still_blocked().is_empty()
    }

    pub fn commands(&self) -> String {
        match self {
            Self::Gcp(own) => own.gcloud(),
            Self::Azure(own) => own.az(),
        }
    }

    pub fn terraform(&self) -> String {
        match self {
            Self::Gcp(own) => own.terraform(),
            Self::Azure(own) => own.terraform(),
        }
    }

    pub fn markdown(&self) -> String {
        match self {
            Self::Gcp(own) => own.markdown(),
            Self::Azure(own) => own.markdown(),
        }
    }

    pub fn resources(&self) -> Vec<serde_json::Value> {
        match self {
            Self::Gcp(own) => Vec::from_iter(own.resources()),
            Self::Azure(own) => Vec::from_iter(own.resources()),
        }
    }

    pub fn still_blocked(&self) -> &StillBlocked {
        match self {
            Self::Gcp(own) => &own.still_blocked,
            Self::Azure(own) => &own.still_blocked,
        }
    }

    pub fn caveats(&self) -> &[String] {
        match self {
            Self::Gcp(own) => &own.caveats,
            Self::Azure(own) => &own.caveats,
        }
    }
}

/// Flows that the proposal does not open, by what would.
#[derive(Debug, Default)]
pub struct StillBlocked(BTreeMap<String, Vec<String>>);

impl StillBlocked {
    pub fn add(&mut self, result: &FlowResult, remedy: String) {
        let (flows, flow) = (
            self.0.entry(remedy).or_default(),
            format!("{} ({})", result.flow.purpose, result.flow.service()),
        );
        if !flows.contains(&flow) {
            flows.push(flow);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .map(|(remedy, flows)| format!("Not cured: {}. {remedy}.", prose::and(flows)))
    }
}

/// What exists, or has been proposed for another cluster.
#[derive(Debug, Clone, Default)]
pub struct Taken {
    pub names: BTreeSet<String>,
    /// Each with the group that it is within; with none, for groups themselves.
    pub priorities: BTreeSet<(String, i64)>,
}

impl Taken {
    pub fn name(&mut self, stem: &str) -> String {
        let mut names =
            std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
        names
            .find(|name| self.names.insert(name.clone()))
            .unwrap_or_default()
    }
}

/// A cluster's name as both clouds take it within a rule's: short, and of lower-case letters, digits and hyphens.
pub fn plain_name(cluster: &str) -> String {
    let words = cluster
        .split(|c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit())
        .filter(|word| !word.is_empty());
    let name: String = Vec::from_iter(words)
        .join("-")
        .chars()
        .skip_while(|c| !c.is_ascii_lowercase())
        .take(20)
        .collect();
    Some(name.trim_end_matches('-'))
        .filter(|name| !name.is_empty())
        .unwrap_or("cluster")
        .to_owned()
}
