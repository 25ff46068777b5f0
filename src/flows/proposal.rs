//! What to ask the owners of a firewall for.

use std::collections::BTreeMap;

use super::{FlowResult, FlowResults, unknown_flow_gaps};
use crate::diagnostic::{escape, prose};

/// The rules that would open a cluster's denied flows, and all that is said about them.
pub struct Proposal {
    cluster_name: String,
    pub rules: Box<dyn ProposedRules>,
    pub still_blocked: StillBlocked,
    /// What was not checked, and might call for further rules.
    pub caveats: Vec<String>,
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

impl ConfigEdit {
    pub fn instruction(&self) -> String {
        format!(
            "{}. Merge these lines into {} before you install:",
            self.why, self.file
        )
    }

    fn markdown(&self) -> String {
        format!(
            "\n## First, change the install-config\n\n{}\n\n```yaml\n{}\n```\n",
            escape::markdown(&self.instruction()),
            self.lines.join("\n")
        )
    }
}

/// One cloud's rules, in each form that `fix` prints.
pub trait ProposedRules {
    /// The cloud's name, as it is written in a sentence.
    fn cloud(&self) -> &'static str;

    /// The program that [`Self::commands`] call. `fix --as` takes the same word.
    fn command_line_tool(&self) -> &'static str;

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
        Self {
            cluster_name: results.cluster.config.name.to_string(),
            rules: Box::new(rules),
            still_blocked,
            caveats: results.caveats().into_iter().map(|gap| gap.why).collect(),
            basis: Basis::Export,
            assumptions: Vec::new(),
            config_edit: None,
        }
    }

    /// For a cluster whose network the installer makes. `no_rules` only says which cloud that is.
    pub fn for_new_network(results: &FlowResults, no_rules: impl ProposedRules + 'static) -> Self {
        Self {
            basis: Basis::InstallerMakesNetwork,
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

    pub fn commands(&self) -> String {
        self.header() + &self.rules.commands()
    }

    pub fn terraform(&self) -> String {
        self.header() + &self.rules.terraform()
    }

    /// The request to send to the firewall's owners.
    pub fn markdown(&self) -> String {
        let cluster = escape::markdown(&self.cluster_name);
        let mut page = format!("# Firewall request for OpenShift cluster {cluster}\n");
        page += &self.markdown_of_edit();
        page += &self.markdown_of_rules();
        page += &self.markdown_of_remarks();
        page += &escape::section("Not checked", self.caveats.iter().cloned());
        page
    }

    /// It is empty if the install-config needs no change.
    pub fn markdown_of_edit(&self) -> String {
        let Some(edit) = &self.config_edit else {
            return String::new();
        };
        edit.markdown()
    }

    pub fn markdown_of_rules(&self) -> String {
        let mut text = String::new();
        if self.basis != Basis::Export || self.config_edit.is_some() {
            text += &format!("\n## Rules in {}\n", self.rules.cloud());
        }
        if self.rules.count() == 0 {
            let summary = escape::markdown_sentence(&self.summary());
            return text + &format!("\n{summary}\n");
        }
        text + &self.rules.markdown()
    }

    /// The sections that qualify the rules.
    pub fn markdown_of_remarks(&self) -> String {
        let mut page = escape::section("Assumed", self.assumptions.iter().cloned());
        page += &escape::section("Before you start", self.warnings().into_iter());
        let too_wide = self.rules.wider_than_needed();
        page += &escape::section("Wider than the flows need", too_wide.into_iter());
        let overridden = self.overridden_denies();
        page += &escape::section("Denies that the rules override", overridden.into_iter());
        let title = format!("What {}s cannot do", self.rules.noun());
        page += &escape::section(&title, self.still_blocked.lines());
        page
    }

    /// The comments at the top of a script.
    fn header(&self) -> String {
        let mut lines = Vec::new();
        if let Some(edit) = &self.config_edit {
            lines.push(edit.instruction());
            lines.extend(edit.lines.iter().map(|line| format!("  {line}")));
        }
        lines.push(self.summary());
        if self.basis == Basis::AllDenied {
            lines.extend(self.basis.statement().map(str::to_owned));
        }
        if !self.assumptions.is_empty() {
            lines.push("Assumed:".to_owned());
        }
        for sentence in &self.assumptions {
            lines.push(format!("- {sentence}"));
        }
        lines.extend(self.warnings());
        for why in self.rules.wider_than_needed() {
            lines.push(format!("Wider than needed: {why}."));
        }
        for deny in self.overridden_denies() {
            lines.push(format!("Overridden: {deny}."));
        }
        lines.extend(self.still_blocked.lines());
        for why in &self.caveats {
            lines.push(format!("Not checked: {why}."));
        }
        escape::comments(lines)
    }

    fn warnings(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.rules.builds_on_earlier_rules() && self.rules.count() > 0 {
            lines.push("Add the rules above too, as the clusters share a network.".to_owned());
        }
        for warning in self.rules.warnings() {
            lines.push(format!("Warning: {warning}."));
        }
        lines
    }

    fn summary(&self) -> String {
        let cluster = prose::quote(&self.cluster_name);
        if self.basis == Basis::InstallerMakesNetwork {
            return format!("Cluster {cluster} needs no rule, as the installer makes its network.");
        }
        if self.rules.builds_on_earlier_rules() && self.rules.count() == 0 {
            return format!("The rules above also serve cluster {cluster}, so it gets no others.");
        }
        if self.is_empty() {
            return format!(
                "No required or degraded flow of cluster {cluster} is known to be denied, so no \
                 rule is proposed."
            );
        }
        if self.rules.count() == 0 {
            let noun = self.rules.noun();
            return format!("No {noun} can open the denied flows of cluster {cluster}.");
        }

        let rules = prose::count(self.rules.count(), "rule");
        let mut summary = format!("{rules} for cluster {cluster}");
        if let Some(network) = self.rules.network() {
            summary += &format!(", on network {network}");
        }
        if self.basis == Basis::Export {
            summary += ", simulated against the export";
        }
        summary + "."
    }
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
