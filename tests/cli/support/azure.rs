//! The working Azure cluster of `testdata/azure/fixed`, and its exports.

use serde_json::Value;

use crate::rig::{Rig, testdata, testdata_json};

/// The policy's two rule collection groups: `workloads`, and then `baseline`.
pub const GROUPS: &str = "groups.json";
/// The firewall policy.
pub const POLICY: &str = "policy.json";
/// The virtual network, and then its route table.
pub const NETWORK: &str = "network.json";

/// The cluster with all of its exports.
pub fn working_cluster() -> Rig {
    Rig::new().copy_testdata(".", "azure/fixed")
}

/// The cluster's install-config alone.
pub fn cluster_without_exports() -> Rig {
    Rig::with_config(testdata("azure/fixed/install-config.yaml"))
}

/// `GROUPS`, `POLICY` or `NETWORK` of the working cluster.
pub fn working_export(file: &str) -> Value {
    testdata_json(&format!("azure/fixed/{file}"))
}

/// An AzureFirewallRules object, which is meant to let nodes with the label `pool: build` reach
/// deb.debian.org on `http:80`.
pub fn egress_rules() -> String {
    testdata("azure/egress-rules/rules.yaml")
}
