//! Rules that were not exported give no verdict, while a policy with no rules denies everything.

use serde_json::{Value, json};

use super::{
    TRACE_TO_QUAY, blocked_flow_errors, cluster_with_export, spoke_resource_id, terraform_state,
};
use crate::rig::{NONE, Rig, assert_has, items_mut};
use crate::support::azure::{
    GROUPS, POLICY, cluster_without_exports, working_cluster, working_export,
};

#[track_caller]
fn assert_unknown_and_asks_for_the_groups(rig: &Rig) {
    assert_eq!(rig.verdict(TRACE_TO_QUAY), "unknown");

    let run = rig.run("check");
    assert_has(&run.stdout, &["rule-collection-group list", "0 errors"]);
}

#[test]
fn a_parent_policy_that_was_not_exported_makes_the_verdict_unknown() {
    let mut policy = working_export(POLICY);
    policy["basePolicy"] = json!({"id": spoke_resource_id("firewallPolicies/parent")});

    assert_unknown_and_asks_for_the_groups(&cluster_with_export(POLICY, &policy));
}

#[test]
fn one_group_that_was_not_exported_makes_the_verdict_unknown() {
    let mut groups = working_export(GROUPS);
    items_mut(&mut groups).remove(0);

    assert_unknown_and_asks_for_the_groups(&cluster_with_export(GROUPS, &groups));
}

#[test]
fn a_policy_without_any_of_its_groups_makes_the_verdict_unknown() {
    let rig = cluster_without_exports().file(POLICY, working_export(POLICY).to_string());

    assert_unknown_and_asks_for_the_groups(&rig);
}

const GROUP_TYPE: &str = "Microsoft.Network/firewallPolicies/ruleCollectionGroups";

/// The verdict on a connection to quay.io, from a template with an empty group and this resource.
fn verdict_of_template_with(resource: Value) -> String {
    let empty_group = json!({
        "type": GROUP_TYPE,
        "name": "p/a",
        "properties": {"priority": 200, "ruleCollections": []},
    });
    let template = json!({"contentVersion": "1.0.0.0", "resources": [empty_group, resource]});
    let rig = Rig::new().file("template.json", template.to_string());
    rig.verdict("trace --from 10.0.1.4 --to quay.io --protocol https")
}

#[test]
fn a_group_that_a_template_takes_as_a_parameter_makes_the_verdict_unknown() {
    let group = json!({"type": GROUP_TYPE, "name": "p/b", "properties": "[parameters('rules')]"});

    assert_eq!(verdict_of_template_with(group), "unknown");
}

#[test]
fn a_linked_template_makes_the_verdict_unknown() {
    let deployment = json!({
        "type": "Microsoft.Resources/deployments",
        "name": "more",
        "properties": {"templateLink": {}},
    });

    assert_eq!(verdict_of_template_with(deployment), "unknown");
}

#[test]
fn an_unrelated_resource_in_a_template_leaves_the_denial() {
    assert_eq!(verdict_of_template_with(json!({"type": "x"})), "deny");
}

/// A cluster whose only export is its policy, with this value for the list of its groups.
fn cluster_whose_policy_lists(groups: Value) -> Rig {
    let mut policy = working_export(POLICY);
    policy["ruleCollectionGroups"] = groups;
    cluster_without_exports().file(POLICY, policy.to_string())
}

/// The default deny blocks the flows, and `fix` proposes a first group that lets them through.
#[track_caller]
fn assert_policy_is_read_as_empty(rig: &Rig) {
    let errors = blocked_flow_errors(rig).concat();
    assert_has(&errors, &["default deny", "quay.io"]);

    let script = rig.run("fix --as az").stdout;
    assert_has(&script, &["rule-collection-group create"]);

    rig.run("fix --as json -o proposal.json").assert_code(0);
    rig.run("check . proposal.json").assert_code(0);
}

#[test]
fn a_policy_that_lists_no_groups_denies_everything() {
    assert_policy_is_read_as_empty(&cluster_whose_policy_lists(json!([])));
}

#[test]
fn a_policy_beside_an_empty_list_of_groups_denies_everything() {
    let rig = cluster_whose_policy_lists(Value::Null).file(GROUPS, "[]\n");

    assert_policy_is_read_as_empty(&rig);
}

#[test]
fn an_empty_reply_of_the_rest_api_denies_everything() {
    let rig = cluster_without_exports().file("rule-collection-groups.json", r#"{"value": []}"#);

    assert_policy_is_read_as_empty(&rig);
}

#[test]
fn a_denial_that_rests_on_an_empty_list_names_its_file() {
    let rig = cluster_without_exports().file(GROUPS, "[]");

    let errors = blocked_flow_errors(&rig).concat();

    assert_has(&errors, &["groups.json is an empty list"]);
}

#[track_caller]
fn assert_policy_is_not_read_as_empty(rig: &Rig) {
    assert_eq!(blocked_flow_errors(rig), NONE);
    assert_has(&rig.run("check").stdout, &["rule-collection-group list"]);
}

#[test]
fn an_empty_list_of_ip_groups_is_not_an_empty_policy() {
    let rig = cluster_whose_policy_lists(Value::Null).file("ip-groups.json", "[]");

    assert_policy_is_not_read_as_empty(&rig);
}

#[test]
fn empty_lists_with_similar_names_are_not_an_empty_policy() {
    let rig = cluster_without_exports()
        .file("ad-groups.json", "[]")
        .file("parent-groups.json", "[]")
        .file("ansible/collections.yml", "[]");

    assert_policy_is_not_read_as_empty(&rig);
}

#[test]
fn an_empty_list_does_not_override_a_policy_that_names_its_groups() {
    let rig = working_cluster().file(GROUPS, "[]");

    assert_policy_is_not_read_as_empty(&rig);
}

#[test]
fn a_policy_in_a_terraform_state_that_lists_no_groups_is_not_an_empty_policy() {
    let resources = json!([{
        "type": "azurerm_firewall_policy",
        "values": {"name": "egress", "rule_collection_groups": []},
    }]);
    let rig = cluster_without_exports().file("state.json", terraform_state(resources));

    assert_policy_is_not_read_as_empty(&rig);
}
