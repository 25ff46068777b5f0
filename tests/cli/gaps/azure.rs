//! Inputs for Azure's gaps.

use serde_json::{Value, json};

use super::Example;
use crate::rig::Rig;
use crate::support::azure::{
    GROUPS, NETWORK, POLICY, cluster_without_exports, egress_rules, working_cluster, working_export,
};

/// The name of the group that the egress controller writes, unless shiftcheck.yaml names another.
const CONTROLLERS_GROUP: &str = "egress-controller";

pub fn example(id: &str) -> Option<Example> {
    let egress_rules = egress_rules();
    let rig = match id {
        "azure-firewall" => cluster_without_exports(),
        "azure-policy" => with_exports(&[GROUPS, NETWORK]),
        "azure-route" | "azure-nsg" => with_exports(&[GROUPS, POLICY]),
        "azure-subnets" => {
            let route_table = &working_export(NETWORK)[1];
            with_exports(&[GROUPS, POLICY]).file("routes.json", route_table.to_string())
        }
        "azure-linked-template" => {
            working_cluster().file("template.json", linking_template().to_string())
        }
        "azure-threat-filters" => {
            let mut policy = working_export(POLICY);
            policy["threatIntelMode"] = json!("Deny");
            working_cluster().file(POLICY, policy.to_string())
        }
        "azure-other-groups" => cluster_without_exports().file("rules.yaml", egress_rules),
        "azure-replaced-group" => working_cluster()
            .edit(GROUPS, "workloads", CONTROLLERS_GROUP)
            .edit(POLICY, "workloads", CONTROLLERS_GROUP)
            .file("rules.yaml", egress_rules),
        "azure-refused-objects" => {
            let same_name_twice = format!("{egress_rules}---\n{egress_rules}");
            working_cluster().file("rules.yaml", same_name_twice)
        }
        "azure-controller-crash" => {
            let with_slash = egress_rules.replace("pool:", "corp.example/pool:");
            working_cluster().file("rules.yaml", with_slash)
        }
        _ => return None,
    };
    Some(Example::check(rig))
}

/// The working cluster, with only these of its exports.
fn with_exports(files: &[&str]) -> Rig {
    let mut rig = cluster_without_exports();
    for file in files {
        rig = rig.file(file, working_export(file).to_string());
    }
    rig
}

/// An ARM template that has a resource of its own, and deploys another template by its URL.
fn linking_template() -> Value {
    json!({
        "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",
        "resources": [
            {
                "type": "Microsoft.Network/ipGroups",
                "name": "office",
                "properties": {"ipAddresses": ["203.0.113.0/24"]},
            },
            {
                "type": "Microsoft.Resources/deployments",
                "name": "more-rules",
                "properties": {"templateLink": {"uri": "https://templates.corp.example/rules.json"}},
            },
        ],
    })
}
