//! `azure` in shiftcheck.yaml: which policy is the cluster's, and where the egress controller
//! writes its rules.

use super::{PRIORITIES, ResourceId};
use crate::source::Cursor;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct AzureSettings {
    /// The name or the full id of the cluster's firewall policy.
    pub policy: Option<String>,
    /// The name of the egress controller's rule collection group.
    pub group_name: String,
    /// The priority of that group.
    pub group_priority: i64,
}

impl Default for AzureSettings {
    /// The controller itself has no defaults. This priority is the one in its example.
    fn default() -> Self {
        Self {
            policy: None,
            group_name: "egress-controller".to_owned(),
            group_priority: 300,
        }
    }
}

impl AzureSettings {
    /// Overrides the settings that the block has, and keeps the others.
    pub fn read(&mut self, azure: &Cursor) {
        let group = azure.get("controllerGroup");
        let priority = group.get("priority");
        if let Some(priority) = priority.parsed("a priority from 100 to 65000", parse_priority) {
            self.group_priority = priority.value;
        }
        let name = group.get("name").text();
        if !name.is_empty() {
            self.group_name = name.value;
        }
        let policy = azure.get("policy").text();
        if !policy.is_empty() {
            self.policy = Some(policy.value);
        }
        group.expect_no_other_keys(&[]);
        azure.expect_no_other_keys(&[]);
    }

    pub fn policy_id(&self) -> Option<ResourceId> {
        self.policy.as_deref().map(ResourceId::parse)
    }

    /// Whether `id` may be the cluster's policy. Any policy may be, if the settings name none.
    pub fn allows_policy(&self, id: &ResourceId) -> bool {
        self.policy_id().is_none_or(|policy| policy.may_be(id))
    }

    pub fn is_controller_group(&self, group: &ResourceId) -> bool {
        group.is_named(&self.group_name)
    }
}

fn parse_priority(text: &str) -> Option<i64> {
    let priority = text.parse().ok()?;
    if PRIORITIES.contains(&priority) {
        Some(priority)
    } else {
        None
    }
}
