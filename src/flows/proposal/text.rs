//! A proposal as a script or as a page: the cloud's rules, with what is said around them.

use super::{Basis, ConfigEdit, Proposal};
use crate::diagnostic::{escape, prose};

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

impl Proposal {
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
        page += &self.markdown_of_omissions();
        page += &self.markdown_of_edit();
        page += &self.markdown_of_rules();
        page += &self.markdown_of_remarks();
        page += &escape::section("Not checked", self.caveats.iter().cloned());
        page
    }

    pub fn markdown_of_omissions(&self) -> String {
        let mut text = String::new();
        for sentence in self.omissions() {
            text += &format!("\n> {}\n", escape::markdown_sentence(&sentence));
        }
        text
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
            text += &format!("\n## Rules in {}\n", self.rules.cloud().name());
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
        let optional = self.closed_optional_flows.iter().cloned();
        page += &escape::section(
            "Optional flows between the nodes that stay closed",
            optional,
        );
        let title = format!("What {}s cannot do", self.rules.noun());
        page += &escape::section(&title, self.still_blocked.lines());
        page
    }

    /// The comments at the top of a script.
    fn header(&self) -> String {
        let mut lines = self.omissions();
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
