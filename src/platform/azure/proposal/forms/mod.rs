//! A proposal as az commands, as Terraform, as ARM resources, or as a request to the firewall's
//! owners. This file writes what surrounds the collections, and each submodule writes one of them.

pub(super) mod arm;
mod az;
mod markdown;
mod terraform;

use serde_json::Value;

use super::allow_rule::AllowRule;
use super::{AllowCollection, AzureProposal};
use crate::diagnostic::escape;
use crate::diagnostic::prose::{count, quote};
use crate::flows::proposal::{Proposal, StillBlocked};

impl Proposal for AzureProposal {
    fn cloud(&self) -> &'static str {
        "Azure"
    }

    fn command_line_tool(&self) -> &'static str {
        "az"
    }

    fn commands(&self) -> String {
        self.script(az::commands)
    }

    fn terraform(&self) -> String {
        self.script(terraform::configuration)
    }

    fn markdown(&self) -> String {
        let cluster = escape::markdown(&self.cluster_name);
        let mut page = format!("# Firewall request for OpenShift cluster {cluster}\n");
        if self.collections.is_empty() {
            let summary = escape::markdown(&self.summary().replace('`', ""));
            page += &format!("\n{summary}\n");
        }
        for collection in &self.collections {
            page += &markdown::request(collection);
        }
        page += &escape::section("Wider than the flows need", self.wider_than_needed());
        page += &escape::section(
            "What new firewall rules cannot do",
            self.still_blocked.lines(),
        );
        page += &escape::section("Not checked", self.caveats.iter().cloned());
        page
    }

    fn resources(&self) -> Vec<Value> {
        self.collections.iter().map(arm::resource).collect()
    }

    fn still_blocked(&self) -> &StillBlocked {
        &self.still_blocked
    }

    fn caveats(&self) -> &[String] {
        &self.caveats
    }
}

impl AzureProposal {
    /// A header of comments, followed by each collection as `write_collection` writes it.
    fn script(&self, write_collection: fn(&AllowCollection) -> String) -> String {
        let mut header = vec![self.summary()];
        for why in self.wider_than_needed() {
            header.push(format!("Wider than needed: {why}."));
        }
        header.extend(self.still_blocked.lines());
        for why in &self.caveats {
            header.push(format!("Not checked: {why}."));
        }

        let mut script = escape::comments(header);
        for collection in &self.collections {
            script += &write_collection(collection);
        }
        script
    }

    fn summary(&self) -> String {
        let cluster = quote(&self.cluster_name);
        let rule_count = self.rules().count();
        if rule_count > 0 {
            let rules = count(rule_count, "rule");
            format!("{rules} for cluster {cluster}, simulated against the export.")
        } else if self.still_blocked.is_empty() {
            format!(
                "No required or degraded flow of cluster {cluster} is known to be denied, so no \
                 rule is proposed."
            )
        } else {
            format!("No new firewall rule can open the denied flows of cluster {cluster}.")
        }
    }

    fn rules(&self) -> impl Iterator<Item = &AllowRule> {
        self.collections
            .iter()
            .flat_map(|collection| &collection.rules)
    }

    fn wider_than_needed(&self) -> impl Iterator<Item = String> {
        self.rules().filter_map(AllowRule::why_wider_than_needed)
    }
}

impl AllowCollection {
    /// The policy's full id, if the exports give all of its parts.
    fn policy_id(&self) -> Option<String> {
        let policy = &self.owner;
        if policy.subscription.is_none() || policy.resource_group.is_none() {
            return None;
        }
        Some(policy.sibling("firewallPolicies", policy.name()))
    }
}
