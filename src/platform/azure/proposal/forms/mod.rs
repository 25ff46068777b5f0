//! A proposal as az commands, as Terraform, as ARM resources, or as a request to the firewall's
//! owners. Each submodule writes one collection in one of these forms.

pub(super) mod arm;
mod az;
mod markdown;
mod terraform;

use serde_json::Value;

use super::allow_rule::AllowRule;
use super::{AllowCollection, ProposedCollections};
use crate::flows::proposal::ProposedRules;

impl ProposedRules for ProposedCollections {
    fn cloud(&self) -> &'static str {
        "Azure"
    }

    fn command_line_tool(&self) -> &'static str {
        "az"
    }

    fn noun(&self) -> &'static str {
        "new firewall rule"
    }

    fn network(&self) -> Option<String> {
        None
    }

    fn count(&self) -> usize {
        self.rules().count()
    }

    fn wider_than_needed(&self) -> Vec<String> {
        let reasons = self.rules().filter_map(AllowRule::why_wider_than_needed);
        reasons.collect()
    }

    fn commands(&self) -> String {
        self.collections.iter().map(az::commands).collect()
    }

    fn terraform(&self) -> String {
        self.collections
            .iter()
            .map(terraform::configuration)
            .collect()
    }

    fn markdown(&self) -> String {
        self.collections.iter().map(markdown::request).collect()
    }

    fn resources(&self) -> Vec<Value> {
        self.collections.iter().map(arm::resource).collect()
    }
}

impl ProposedCollections {
    fn rules(&self) -> impl Iterator<Item = &AllowRule> {
        self.collections
            .iter()
            .flat_map(|collection| &collection.rules)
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
