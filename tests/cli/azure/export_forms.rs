//! The same rules give the same verdicts, whichever tool exported them.

use serde_json::{Value, json};

use super::{TRACE_TO_QUAY, spoke_resource_id, terraform_state};
use crate::rig::{Rig, assert_has, column, items, testdata, testdata_json, text};
use crate::support::azure::{GROUPS, cluster_without_exports, working_cluster, working_export};

const APPLICATION_RULE: &str = "ApplicationRule";
const NETWORK_RULE: &str = "NetworkRule";

/// Rule collection groups as `az` prints them. The tests convert these to the other forms.
fn az_groups() -> Vec<Value> {
    items(&testdata_json("azure/broken/groups.json")).to_vec()
}

/// What ARM keeps under a group's `properties`, and `az` prints at the top level.
fn properties_of(group: &Value) -> Value {
    json!({"priority": group["priority"], "ruleCollections": group["ruleCollections"]})
}

/// The collections of a group whose rules are of this type.
fn collections_of(group: &Value, rule_type: &str) -> Vec<Value> {
    items(&group["ruleCollections"])
        .iter()
        .filter(|collection| collection["rules"][0]["ruleType"] == rule_type)
        .cloned()
        .collect()
}

fn flows_with(export: &str) -> Value {
    let rig =
        Rig::with_config(testdata("azure/broken/install-config.yaml")).file("export.json", export);
    rig.json("flows")["flows"].clone()
}

/// With `export`, each flow gets the verdict and the deciding rule that it gets with `az_groups`.
#[track_caller]
fn assert_same_verdicts_as_az(export: &str) {
    let expected = flows_with(&json!(az_groups()).to_string());
    let expected_rules = column(&expected, "rule");
    assert_has(&expected_rules.join(" "), &["deny-web", "red-hat"]);

    let flows = flows_with(export);

    assert_eq!(column(&flows, "verdict"), column(&expected, "verdict"));
    assert_eq!(column(&flows, "rule"), expected_rules);
}

#[test]
fn a_reply_of_the_rest_api_gives_the_same_verdicts() {
    let mut groups = Vec::new();
    for group in az_groups() {
        groups.push(json!({
            "id": group["id"],
            "name": group["name"],
            "properties": properties_of(&group),
        }));
    }
    let reply = json!({"value": groups});

    assert_same_verdicts_as_az(&reply.to_string());
}

#[test]
fn an_arm_template_with_a_comment_and_expressions_gives_the_same_verdicts() {
    let mut resources = Vec::new();
    for group in az_groups() {
        let name = text(&group["name"]);
        resources.push(json!({
            "type": "Microsoft.Network/firewallPolicies/ruleCollectionGroups",
            "name": format!("[concat(parameters('policy'), '/{name}')]"),
            "properties": properties_of(&group),
        }));
    }
    let template = json!({
        "$schema": "deploymentTemplate.json#",
        "parameters": {"policy": {}},
        "variables": {"nodes": "10.10.0.0"},
        "resources": resources,
    });
    let template = template
        .to_string()
        .replace("10.10.0.0/23", "[format('{0}/23', variables('nodes'))]");

    assert_same_verdicts_as_az(&format!("// Exported\n{template}"));
}

fn terraform_rule(rule: &Value) -> Value {
    let protocols = if rule["ruleType"] == NETWORK_RULE {
        rule["ipProtocols"].clone()
    } else {
        json!([{"type": "Https", "port": 443}])
    };
    json!({
        "name": rule["name"],
        "source_addresses": rule["sourceAddresses"],
        "destination_fqdns": rule["targetFqdns"],
        "destination_addresses": rule["destinationAddresses"],
        "destination_ports": rule["destinationPorts"],
        "protocols": protocols,
    })
}

fn terraform_collections(group: &Value, rule_type: &str) -> Vec<Value> {
    let mut blocks = Vec::new();
    for collection in collections_of(group, rule_type) {
        let rules: Vec<Value> = items(&collection["rules"])
            .iter()
            .map(terraform_rule)
            .collect();
        blocks.push(json!({
            "name": collection["name"],
            "priority": collection["priority"],
            "action": collection["action"]["type"],
            "rule": rules,
        }));
    }
    blocks
}

#[test]
fn a_terraform_plan_gives_the_same_verdicts() {
    let mut resources = Vec::new();
    for group in az_groups() {
        resources.push(json!({
            "type": "azurerm_firewall_policy_rule_collection_group",
            "values": {
                "name": group["name"],
                "priority": group["priority"],
                "application_rule_collection": terraform_collections(&group, APPLICATION_RULE),
                "network_rule_collection": terraform_collections(&group, NETWORK_RULE),
            },
        }));
    }
    let plan = json!({"planned_values": {"root_module": {"resources": resources}}});

    assert_same_verdicts_as_az(&plan.to_string());
}

#[test]
fn a_firewall_with_classic_rules_gives_the_same_verdicts() {
    let mut application_collections = Vec::new();
    let mut network_collections = Vec::new();
    for group in az_groups() {
        application_collections.extend(collections_of(&group, APPLICATION_RULE));
        network_collections.extend(collections_of(&group, NETWORK_RULE));
    }
    let firewall = json!({
        "type": "Microsoft.Network/azureFirewalls",
        "name": "hub",
        "applicationRuleCollections": application_collections,
        "networkRuleCollections": network_collections,
    });

    assert_same_verdicts_as_az(&firewall.to_string());
}

/// A rule allows the web for the IP group `nodes`, which Terraform creates empty. A separate
/// resource adds the machine network to the IP group of this name.
fn cluster_whose_range_is_added_to(ip_group: &str) -> Rig {
    let nodes_group_id = spoke_resource_id("ipGroups/nodes");
    let collection = json!({
        "name": "web",
        "priority": 100,
        "action": "Allow",
        "rule": [{
            "name": "all",
            "source_ip_groups": [nodes_group_id],
            "protocols": [{"type": "Https", "port": 443}],
            "destination_fqdns": ["*"],
        }],
    });
    let resources = json!([
        {
            "type": "azurerm_ip_group",
            "values": {"id": nodes_group_id, "cidrs": []},
        },
        {
            "type": "azurerm_ip_group_cidr",
            "values": {
                "ip_group_id": spoke_resource_id(&format!("ipGroups/{ip_group}")),
                "cidr": "10.10.0.0/23",
            },
        },
        {
            "type": "azurerm_firewall_policy_rule_collection_group",
            "values": {"name": "g", "priority": 100, "application_rule_collection": [collection]},
        },
    ]);
    cluster_without_exports().file("state.json", terraform_state(resources))
}

#[test]
fn terraform_may_fill_an_ip_group_one_range_at_a_time() {
    let in_the_rules_group = cluster_whose_range_is_added_to("nodes");
    assert_eq!(in_the_rules_group.verdict(TRACE_TO_QUAY), "allow");

    let in_another_group = cluster_whose_range_is_added_to("others");
    assert_eq!(in_another_group.verdict(TRACE_TO_QUAY), "deny");
}

#[test]
fn two_exports_of_a_group_that_differ_are_refused() {
    let rig = working_cluster().file("older.json", testdata("azure/broken/groups.json"));

    let run = rig.run("check");

    run.assert_code(2);
    assert_has(&run.stderr, &["different versions of `egress/workloads`"]);
}

#[test]
fn two_exports_of_a_group_that_agree_are_accepted() {
    let rig = working_cluster().file("copy.json", working_export(GROUPS).to_string());

    rig.run("check").assert_code(0);
}
