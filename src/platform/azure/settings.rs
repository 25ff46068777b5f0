//! `azure`: which policy is the cluster's, and where the egress controller writes.

use crate::source::Cursor;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct AzureSettings {
    /// A name or a full id.
    pub policy: Option<String>,
    pub group_name: String,
    pub group_priority: i64,
}

impl Default for AzureSettings {
    /// The controller itself has none. Its example sets this priority.
    fn default() -> Self {
        Self {
            policy: None,
            group_name: "egress-controller".to_owned(),
            group_priority: 300,
        }
    }
}

impl AzureSettings {
    pub fn read(&mut self, azure: &Cursor) {
        let group = azure.get("controllerGroup");
        let priority = group
            .get("priority")
            .parsed("a priority from 100 to 65000", |text| {
                text.parse()
                    .ok()
                    .filter(|number| (100..=65000).contains(number))
            });
        self.group_priority = priority.map_or(self.group_priority, |priority| priority.value);
        self.group_name = group
            .get("name")
            .text()
            .given()
            .map_or(self.group_name.clone(), ToString::to_string);
        self.policy = azure
            .get("policy")
            .text()
            .given()
            .map(ToString::to_string)
            .or(self.policy.take());
        group.close(&[]);
        azure.close(&[]);
    }
}
