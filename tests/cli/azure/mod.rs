//! `check`, `trace`, `flows`, `fix` and `compile` for clusters on Azure.

mod egress_rules;
mod export_forms;
mod firewall_rules;
mod missing_rules;
mod nsg_proposals;
mod nsgs;
mod proposals;
mod proxy;
mod real_cli;
mod routes;

use serde_json::{Value, json};

use crate::rig::{Rig, items_mut, message_and_help};
use crate::support::azure::{GROUPS, working_cluster, working_export};

const TRACE_TO_QUAY: &str = "trace --from compute --to quay.io --protocol https";

/// The id of a resource in the resource group of the cluster's virtual network.
fn spoke_resource_id(path: &str) -> String {
    let subscription = "/subscriptions/00000000-0000-0000-0000-000000000000";
    format!("{subscription}/resourceGroups/spoke/providers/Microsoft.Network/{path}")
}

/// As the working cluster, but its firewall allows quay.io without `*.quay.io`.
fn broken_cluster() -> Rig {
    Rig::new().copy_testdata(".", "azure/broken")
}

/// The working cluster, with one of its exports replaced.
fn cluster_with_export(file: &str, export: &Value) -> Rig {
    working_cluster().file(file, export.to_string())
}

/// The working cluster, whose firewall has one more network rule, for TCP from any source.
fn cluster_with_network_rule(action: &str, destination: &str, port: &str) -> Rig {
    let collection = json!({
        "name": "n",
        "priority": 200,
        "action": {"type": action},
        "rules": [{
            "name": "net",
            "ruleType": "NetworkRule",
            "sourceAddresses": ["*"],
            "ipProtocols": ["TCP"],
            "destinationAddresses": [destination],
            "destinationPorts": [port],
        }],
    });
    let mut groups = working_export(GROUPS);
    items_mut(&mut groups[1]["ruleCollections"]).push(collection);
    cluster_with_export(GROUPS, &groups)
}

/// The output of `terraform show -json` for a state with this list of resources.
fn terraform_state(resources: Value) -> String {
    json!({"values": {"root_module": {"resources": resources}}}).to_string()
}

/// The message and the help of each `blocked-flow` error.
fn blocked_flow_errors(rig: &Rig) -> Vec<String> {
    let mut errors = Vec::new();
    for finding in rig.findings("") {
        if finding["rule"] == "blocked-flow" && finding["severity"] == "error" {
            errors.push(message_and_help(&finding));
        }
    }
    errors
}
