//! A proposal as aws commands, as Terraform, as the API's requests, or as a request to the VPC's
//! owners.

pub(super) mod api;
mod commands;
mod markdown;
mod terraform;

use serde_json::Value;

use super::changes::Changes;
use super::notes;
use crate::flows::proposal::{Cloud, ProposedRules};

/// Stands for the VPC's id in the JSON if no export gives it.
const UNKNOWN_VPC: &str = "{vpc}";

pub struct ProposedChanges {
    /// `None` if no export gives it.
    pub vpc_id: Option<String>,
    pub region: String,
    pub changes: Changes,
    pub warnings: Vec<String>,
    /// They were simulated together with those for another cluster in the VPC.
    pub builds_on_earlier: bool,
}

impl ProposedRules for ProposedChanges {
    fn cloud(&self) -> Cloud {
        Cloud::Aws
    }

    fn noun(&self) -> &'static str {
        "new rule"
    }

    fn network(&self) -> Option<String> {
        self.vpc_id.clone()
    }

    fn count(&self) -> usize {
        self.changes.count()
    }

    fn wider_than_needed(&self) -> Vec<String> {
        notes::wider_than_needed(&self.changes)
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn builds_on_earlier_rules(&self) -> bool {
        self.builds_on_earlier
    }

    fn commands(&self) -> String {
        commands::script(&self.changes, &self.region)
    }

    fn terraform(&self) -> String {
        terraform::configuration(&self.changes)
    }

    fn markdown(&self) -> String {
        markdown::request(self)
    }

    fn resources(&self) -> Vec<Value> {
        api::resources(self.vpc_id.as_deref().unwrap_or(UNKNOWN_VPC), &self.changes)
    }
}
