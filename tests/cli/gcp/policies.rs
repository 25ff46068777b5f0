//! Hierarchical and network firewall policies.

use super::*;

fn private_sources() -> Value {
    json!({"srcIpRanges": ["10.0.0.0/8"]})
}

/// A rule for Ignition's port.
fn policy_rule(priority: u32, action: &str, mut conditions: Value) -> Value {
    conditions["layer4Configs"] = json!([{"ipProtocol": "tcp", "ports": ["22623"]}]);
    json!({
        "priority": priority,
        "action": action,
        "direction": "INGRESS",
        "match": conditions,
    })
}

/// The working rules, and a policy with `rules`.
fn with_policy_rules(policy_type: &str, rules: &[Value]) -> Rig {
    let policy = json!({"name": "guard", "type": policy_type, "rules": rules});
    with_export(json!({"firewalls": working_rules(), "firewallPolicys": [policy]}))
}

fn with_policy(policy_type: &str, action: &str, conditions: Value) -> Rig {
    with_policy_rules(policy_type, &[policy_rule(5, action, conditions)])
}

#[test]
fn a_hierarchical_deny_overrides_the_vpc_rules() {
    let rig = with_policy("HIERARCHY", "deny", private_sources());
    assert_eq!(ignition_verdict(&rig), "deny");
}

#[test]
fn fix_says_that_no_vpc_rule_overrides_a_hierarchical_deny() {
    let run = with_policy("HIERARCHY", "deny", private_sources()).run("fix --as gcloud");
    run.assert_code(1);
    assert_has(&run.stdout, &["No VPC rule can override", "goto_next"]);
}

#[test]
fn goto_next_leaves_the_verdict_to_the_vpc_rules() {
    let rule = |priority: u32, action: &str| policy_rule(priority, action, private_sources());
    let rig = with_policy_rules("HIERARCHY", &[rule(5, "goto_next"), rule(6, "deny")]);
    assert_eq!(ignition_verdict(&rig), "allow");

    let rig = with_policy_rules("HIERARCHY", &[rule(7, "goto_next"), rule(6, "deny")]);
    assert_eq!(ignition_verdict(&rig), "deny");
}

#[test]
fn a_deny_of_an_address_group_makes_the_verdict_unknown() {
    let rig = with_policy("HIERARCHY", "deny", json!({"srcAddressGroups": ["g"]}));
    assert_eq!(ignition_verdict(&rig), "unknown");
}

#[test]
fn a_deny_of_a_country_does_not_affect_private_addresses() {
    let rig = with_policy("HIERARCHY", "deny", json!({"srcRegionCodes": ["XX"]}));
    assert_eq!(ignition_verdict(&rig), "allow");
}

#[test]
fn a_rule_for_a_country_may_match_a_public_address() {
    let rig = with_policy("HIERARCHY", "allow", json!({"srcRegionCodes": ["XX"]}));
    let from_internet = "trace --from 8.8.8.8 --to control-plane --protocol tcp --port 22623";
    assert_eq!(rig.verdict(from_internet), "unknown");
}

#[test]
fn a_network_policy_comes_first_only_if_the_network_says_so() {
    let rig = with_policy("NETWORK_REGIONAL", "deny", private_sources());
    assert_eq!(ignition_verdict(&rig), "allow");

    let network = json!({
        "name": "shared",
        "networkFirewallPolicyEnforcementOrder": "BEFORE_CLASSIC_FIREWALL",
    });
    let rig = rig.file("network.json", network.to_string());
    assert_eq!(ignition_verdict(&rig), "deny");
}

#[test]
fn a_hierarchical_policy_is_reported_by_its_display_name() {
    let rule = json!({
        "priority": 1,
        "direction": "INGRESS",
        "action": "deny",
        "match": {"srcIpRanges": ["0.0.0.0/0"], "layer4Configs": [{"ipProtocol": "all"}]},
    });
    let policy = json!({
        "name": "123456789012",
        "displayName": "org-baseline",
        "type": "HIERARCHY",
        "rules": [rule],
    });
    let run = with_export(json!({"firewallPolicys": [policy]})).run("check");
    assert_has(&run.stdout, &["policy `org-baseline`"]);
}
