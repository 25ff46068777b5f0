//! What to ask the owners of a firewall for.

use std::collections::{BTreeMap, BTreeSet};

use super::FlowResult;
use crate::diagnostic::prose;

/// The rules that would open a cluster's denied flows, in each form that `fix` prints.
pub trait Proposal {
    /// The cloud's name, as a sentence has it.
    fn cloud(&self) -> &'static str;

    /// The program that [`Self::commands`] call. `fix --as` takes the same word.
    fn command_line_tool(&self) -> &'static str;

    fn commands(&self) -> String;

    fn terraform(&self) -> String;

    /// The request to send to the firewall's owners.
    fn markdown(&self) -> String;

    /// The rules in the form in which the cloud's API returns them.
    fn resources(&self) -> Vec<serde_json::Value>;

    fn still_blocked(&self) -> &StillBlocked;

    /// What was not checked, and might call for further rules.
    fn caveats(&self) -> &[String];

    fn is_empty(&self) -> bool {
        self.resources().is_empty() && self.still_blocked().is_empty()
    }
}

/// Flows that the proposal does not open, by what would.
#[derive(Debug, Default)]
pub struct StillBlocked(BTreeMap<String, Vec<String>>);

impl StillBlocked {
    pub fn add(&mut self, result: &FlowResult, remedy: String) {
        let flows = self.0.entry(remedy).or_default();
        let flow = result.flow.label();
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
