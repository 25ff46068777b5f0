//! The working Azure cluster of `testdata/azure/fixed`, and its exports.

use serde_json::{Value, json};

use crate::rig::{Rig, items_mut, testdata, testdata_json};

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

/// The working cluster, with the NSG `nodes` on both of its subnets.
pub fn cluster_with_nsg(rules: &[Value]) -> Rig {
    let id = "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/spoke\
              /providers/Microsoft.Network/networkSecurityGroups/nodes";
    let mut network = working_export(NETWORK);
    for subnet in items_mut(&mut network[0]["subnets"]) {
        subnet["networkSecurityGroup"] = json!({"id": id});
    }
    items_mut(&mut network).push(json!({"id": id, "name": "nodes", "securityRules": rules}));
    working_cluster().file(NETWORK, network.to_string())
}

/// An NSG rule that denies all that goes in `direction`.
pub fn deny_all(direction: &str, priority: u32) -> Value {
    json!({
        "name": format!("deny-{direction}-{priority}"),
        "priority": priority,
        "direction": direction,
        "access": "Deny",
        "protocol": "*",
        "sourceAddressPrefix": "*",
        "destinationAddressPrefix": "*",
        "destinationPortRange": "*",
    })
}

/// The working cluster, whose NSG denies everything at priority 4096.
pub fn cluster_with_closed_nsg() -> Rig {
    cluster_with_nsg(&[deny_all("Inbound", 4096), deny_all("Outbound", 4096)])
}
