//! Azure Resource Manager (ARM), for the cluster of `testdata/azure/fixed`.

use serde_json::{Value, json};

use super::mock_api::{MockApi, TOKEN};
use crate::rig::Rig;
use crate::support::azure::{GROUPS, NETWORK, POLICY, cluster_without_exports, working_export};

pub const SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000000";

pub fn cluster_with_token() -> Rig {
    cluster_without_exports()
        .variable("AZURE_ACCESS_TOKEN", TOKEN)
        .variable("AZURE_SUBSCRIPTION_ID", SUBSCRIPTION)
}

/// Serves the cluster's exports, and also the firewall and a parent of its policy.
pub async fn start() -> MockApi {
    let api = MockApi::start().await;
    serve_network(&api).await;
    serve_firewall(&api).await;
    serve_policy(&api).await;
    serve_parent_policy(&api).await;
    serve_ip_group_and_service_tags(&api).await;
    api
}

async fn serve_network(api: &MockApi) {
    let network = working_export(NETWORK);
    let network_path = "/resourceGroups/spoke/.*/virtualNetworks/prod";
    api.serve(network_path, in_arm_form(&network[0])).await;
    api.serve("routeTables/egress", in_arm_form(&network[1]))
        .await;
}

async fn serve_firewall(api: &MockApi) {
    let firewall = json!({
        "id": hub_resource_id("azureFirewalls/hub"),
        "name": "hub",
        "ipConfigurations": [{"properties": {"privateIPAddress": "10.0.0.4"}}],
        "firewallPolicy": {"id": hub_resource_id("firewallPolicies/egress")},
    });
    api.serve("azureFirewalls", page_with(&firewall)).await;
}

/// The policy has a signed URL that no snapshot may keep. Its groups come one to a page.
async fn serve_policy(api: &MockApi) {
    let mut policy = working_export(POLICY);
    policy["basePolicy"] = json!({"id": hub_resource_id("firewallPolicies/parent")});
    policy["explicitProxy"] = json!({"pacFile": format!("https://files.example/pac?sig={TOKEN}")});
    api.serve("firewallPolicies/egress", in_arm_form(&policy))
        .await;

    let groups = working_export(GROUPS);
    let groups_path = hub_resource_id("firewallPolicies/egress/ruleCollectionGroups");
    let mut first_page = page_with(&groups[0]);
    first_page["nextLink"] = json!(format!("{}{groups_path}?page=2", api.url()));
    let second_page = page_with(&groups[1]);

    let path_end = "egress/ruleCollectionGroups";
    api.serve_page(path_end, "page", "2", second_page).await;
    api.serve(path_end, first_page).await;
}

/// The parent's one rule, `no-ssh`, denies port 2222 from an IP group to a service tag.
async fn serve_parent_policy(api: &MockApi) {
    let policy = json!({"id": hub_resource_id("firewallPolicies/parent"), "name": "parent"});
    api.serve("firewallPolicies/parent", in_arm_form(&policy))
        .await;

    let rule = json!({
        "name": "no-ssh",
        "ruleType": "NetworkRule",
        "ipProtocols": ["TCP"],
        "destinationPorts": ["2222"],
        "sourceIpGroups": [hub_resource_id("ipGroups/nodes")],
        "destinationAddresses": ["Sql"],
    });
    let group = json!({
        "id": hub_resource_id("firewallPolicies/parent/ruleCollectionGroups/base"),
        "name": "base",
        "priority": 100,
        "ruleCollections": [{
            "name": "denied",
            "priority": 100,
            "ruleCollectionType": "FirewallPolicyFilterRuleCollection",
            "action": {"type": "Deny"},
            "rules": [rule],
        }],
    });
    api.serve("parent/ruleCollectionGroups", page_with(&group))
        .await;
}

async fn serve_ip_group_and_service_tags(api: &MockApi) {
    let ip_group = json!({
        "id": hub_resource_id("ipGroups/nodes"),
        "name": "nodes",
        "ipAddresses": ["10.10.0.0/23"],
    });
    api.serve("ipGroups/nodes", in_arm_form(&ip_group)).await;

    let service_tags = json!({
        "values": [
            {"name": "Sql", "properties": {"addressPrefixes": ["198.51.100.0/24"]}},
            {"name": "Unused", "properties": {"addressPrefixes": ["203.0.113.0/24"]}},
        ],
    });
    api.serve("westeurope/serviceTags", service_tags).await;
}

fn hub_resource_id(path: &str) -> String {
    format!("/subscriptions/{SUBSCRIPTION}/resourceGroups/hub/providers/Microsoft.Network/{path}")
}

/// A page of a list, with one resource on it.
fn page_with(resource: &Value) -> Value {
    json!({"value": [in_arm_form(resource)]})
}

/// `az` prints a resource's fields at the top level, while ARM has them under `properties`.
fn in_arm_form(resource: &Value) -> Value {
    let mut properties = resource.as_object().unwrap().clone();
    let id = properties.remove("id");
    let name = properties.remove("name");

    for key in ["subnets", "routes"] {
        if let Some(children) = resource[key].as_array() {
            properties[key] = children.iter().map(in_arm_form).collect();
        }
    }
    json!({"id": id, "name": name, "properties": properties})
}
