//! What to ask the owners of a firewall for.

mod text;

use std::collections::BTreeMap;

use super::{Flow, FlowResult, FlowResults, Need, Peer, unknown_flow_gaps};
use crate::diagnostic::prose;
use crate::firewall::Verdict;

const UNREAD_LAYERS: &str = "\
    What was not read may still need rules. To get them without an export, name only the \
    install-config.";
const IPV6: &str = "\
    The cloud's rules below are for IPv4 only. The cluster has an IPv6 network too, so add the \
    same rules for that by hand.";

/// The rules that would open a cluster's denied flows, and all that is said about them.
pub struct Proposal {
    cluster_name: String,
    pub rules: Box<dyn ProposedRules>,
    pub still_blocked: StillBlocked,
    /// What was not checked, and might call for further rules.
    pub caveats: Vec<String>,
    /// Why a whole layer, such as a firewall behind an NSG that was exported, gets no rules.
    pub unread_layers: Vec<String>,
    /// The labels of the optional flows to the nodes that stay denied.
    pub closed_optional_flows: Vec<String>,
    /// The nodes have IPv6 addresses too.
    has_ipv6: bool,
    pub basis: Basis,
    /// What was taken for granted about the cloud, in whole sentences.
    pub assumptions: Vec<String>,
    /// The rules work only once this has been done.
    pub config_edit: Option<ConfigEdit>,
}

/// What a proposal was worked out against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Export,
    /// No rules were read, so everything is assumed to be denied.
    AllDenied,
    /// No rules were read, and the network does not exist yet.
    InstallerMakesNetwork,
}

impl Basis {
    /// The sentence that a reader must see before any rule. An export needs none.
    pub fn statement(self) -> Option<&'static str> {
        match self {
            Self::Export => None,
            Self::AllDenied => Some(
                "No firewall rules were read, so everything is assumed to be denied in both \
                 directions.",
            ),
            Self::InstallerMakesNetwork => Some(
                "The installer makes the network and its rules. Any firewall outside that network \
                 is assumed to deny everything in both directions.",
            ),
        }
    }
}

/// Lines to paste into the install-config.
pub struct ConfigEdit {
    /// The name of the file that has the install-config.
    pub file: String,
    /// The reason, as a sentence without its full stop.
    pub why: &'static str,
    /// They hold none of the user's own text.
    pub lines: Vec<String>,
}

/// The clouds in whose own terms `fix` can write rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cloud {
    Aws,
    Azure,
    Gcp,
}

impl Cloud {
    pub fn name(self) -> &'static str {
        match self {
            Self::Aws => "AWS",
            Self::Azure => "Azure",
            Self::Gcp => "GCP",
        }
    }

    /// The program that its commands call. `fix --as` takes the same word.
    pub fn command_line_tool(self) -> &'static str {
        match self {
            Self::Aws => "aws",
            Self::Azure => "az",
            Self::Gcp => "gcloud",
        }
    }
}

/// One cloud's rules, in each form that `fix` prints.
pub trait ProposedRules {
    fn cloud(&self) -> Cloud;

    /// What one of these rules is called, such as "VPC rule".
    fn noun(&self) -> &'static str;

    /// The network that all of the rules are for, if the cloud's rules belong to one.
    fn network(&self) -> Option<String>;

    fn count(&self) -> usize;

    /// Why some of the rules open more than the flows need.
    fn wider_than_needed(&self) -> Vec<String>;

    /// Which of the existing denies the rules take traffic from, unless the rules say so themselves.
    fn overridden_denies(&self) -> Vec<String> {
        Vec::new()
    }

    /// What to see to along with the rules, such as a quota.
    fn warnings(&self) -> &[String] {
        &[]
    }

    /// Whether they leave out what has been proposed for an earlier cluster.
    fn builds_on_earlier_rules(&self) -> bool {
        false
    }

    fn commands(&self) -> String;

    fn terraform(&self) -> String;

    fn markdown(&self) -> String;

    /// The rules in the form in which the cloud's API returns them.
    fn resources(&self) -> Vec<serde_json::Value>;
}

impl Proposal {
    pub fn new(
        results: &FlowResults,
        rules: impl ProposedRules + 'static,
        still_blocked: StillBlocked,
    ) -> Self {
        let gaps = results.caveats();
        let mut unread_layers = Vec::new();
        for gap in &gaps {
            if gap.is_about_missing_rules() {
                unread_layers.push(gap.why.clone());
            }
        }
        let mut machine_networks = results.cluster.config.networking.machine.iter();
        Self {
            cluster_name: results.cluster.config.name.to_string(),
            rules: Box::new(rules),
            still_blocked,
            caveats: gaps.into_iter().map(|gap| gap.why).collect(),
            unread_layers,
            closed_optional_flows: denied_optional_flows(results),
            has_ipv6: machine_networks.any(|network| network.addr().is_ipv6()),
            basis: Basis::Export,
            assumptions: Vec::new(),
            config_edit: None,
        }
    }

    /// For a cluster whose network the installer makes. `no_rules` only says which cloud that is.
    pub fn for_new_network(results: &FlowResults, no_rules: impl ProposedRules + 'static) -> Self {
        // There is nothing to export yet.
        let mut gaps = results.caveats();
        gaps.retain(|gap| !gap.is_about_missing_rules());
        Self {
            basis: Basis::InstallerMakesNetwork,
            caveats: gaps.into_iter().map(|gap| gap.why).collect(),
            unread_layers: Vec::new(),
            ..Self::new(results, no_rules, StillBlocked::default())
        }
    }

    /// Marks it as worked out in a network that was only assumed, which gave `assumed`. What the
    /// real inputs lack is said by `results`.
    pub fn assuming(
        self,
        assumptions: Vec<String>,
        results: &FlowResults,
        assumed: &FlowResults,
    ) -> Self {
        let mut gaps = results.caveats();
        for gap in unknown_flow_gaps(&assumed.flows) {
            if !gaps.contains(&gap) {
                gaps.push(gap);
            }
        }
        Self {
            basis: Basis::AllDenied,
            assumptions,
            unread_layers: Vec::new(),
            caveats: gaps.into_iter().map(|gap| gap.why).collect(),
            ..self
        }
    }

    /// What stays blocked if the rules are added and nothing else is done.
    pub fn still_blocked_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(edit) = &self.config_edit {
            lines.push(format!(
                "Still blocked until {} is changed. {}.",
                edit.file, edit.why
            ));
        }
        lines.extend(self.still_blocked.lines());
        lines
    }

    /// The sentences that a reader must see before any rule, as the rules are not all that is needed.
    pub fn omissions(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for why in &self.unread_layers {
            sentences.push(format!("This request is not complete: {why}."));
        }
        if !self.unread_layers.is_empty() {
            sentences.push(UNREAD_LAYERS.to_owned());
        }
        if self.has_ipv6 && self.basis != Basis::InstallerMakesNetwork {
            sentences.push(IPV6.to_owned());
        }
        sentences
    }

    /// A deny that was only assumed is not worth naming.
    pub fn overridden_denies(&self) -> Vec<String> {
        if self.basis != Basis::Export {
            return Vec::new();
        }
        self.rules.overridden_denies()
    }

    pub fn is_empty(&self) -> bool {
        self.rules.count() == 0 && self.still_blocked.is_empty()
    }
}

pub fn denied_optional_flows(results: &FlowResults) -> Vec<String> {
    optional_flows_between_nodes(results, |result| {
        result.path.verdict_of_firewalls() == Verdict::Deny
    })
}

/// The labels of those for which `is_closed` holds. A flow that is optional only because the
/// cluster has no workers is left out.
pub fn optional_flows_between_nodes(
    results: &FlowResults,
    is_closed: impl Fn(&FlowResult) -> bool,
) -> Vec<String> {
    let mut labels = Vec::new();
    for result in &results.flows {
        let flow = &result.flow;
        if flow.need != Need::Optional || !is_between_nodes(flow) || !is_closed(result) {
            continue;
        }
        let mut others = results.flows.iter().map(|other| &other.flow);
        let is_needed_elsewhere =
            others.any(|other| other.id == flow.id && other.need != Need::Optional);
        if !is_needed_elsewhere && !labels.contains(&flow.label()) {
            labels.push(flow.label());
        }
    }
    labels
}

/// A range that sends to the nodes with no balancer on the way is the machine network.
fn is_between_nodes(flow: &Flow) -> bool {
    let is_from_nodes = matches!(flow.from, Peer::Role(_) | Peer::Range(_));
    is_from_nodes && flow.to.role().is_some() && flow.via.is_none()
}

/// The denied flows that the proposal does not open.
#[derive(Debug, Default)]
pub struct StillBlocked {
    /// The labels of the flows, grouped by what would open them.
    flows_by_remedy: BTreeMap<String, Vec<String>>,
}

impl StillBlocked {
    pub fn add(&mut self, result: &FlowResult, remedy: String) {
        let flows = self.flows_by_remedy.entry(remedy).or_default();
        let flow = result.flow.label();
        if !flows.contains(&flow) {
            flows.push(flow);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.flows_by_remedy.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.flows_by_remedy
            .iter()
            .map(|(remedy, flows)| format!("Still blocked: {}. {remedy}.", prose::and(flows)))
    }
}
