//! GCP rules in a Terraform plan or state.

use super::*;

/// A plan with one rule, which allows Ignition. `after_unknown` flags its unknown attributes.
fn with_plan(after_unknown: Value) -> Rig {
    let values = json!({
        "name": "mcs",
        "network": "shared",
        "allow": [{"protocol": "tcp", "ports": []}],
        "source_tags": ["ocp-worker"],
    });
    let resource = json!({"address": "a", "type": "google_compute_firewall", "values": values});
    with_export(json!({
        "planned_values": {"root_module": {"resources": [resource]}},
        "resource_changes": [{"address": "a", "change": {"after_unknown": after_unknown}}],
    }))
}

#[test]
fn an_attribute_that_is_unknown_only_because_it_is_unset_gets_its_default() {
    let unset = json!({"direction": true, "destination_ranges": true, "project": true});
    assert_eq!(ignition_verdict(&with_plan(unset)), "allow");
}

#[test]
fn any_other_unknown_attribute_makes_the_verdict_unknown() {
    for attribute in ["source_tags", "target_tags", "network", "priority", "allow"] {
        let rig = with_plan(json!({attribute: true}));
        assert_eq!(ignition_verdict(&rig), "unknown", "{attribute}");
    }
}

#[test]
fn a_rule_that_a_plan_deletes_is_removed_from_the_export() {
    let deletion = json!({
        "type": "google_compute_firewall",
        "change": {"actions": ["delete"], "before": {"name": "ocp-control-plane"}},
    });
    let plan = json!({"planned_values": {}, "resource_changes": [deletion]});
    let rig = example("fixed").file("plan.json", plan.to_string());

    let trace = TRACE_IGNITION.replace("control-plane", "api-int.prod.corp.example");
    assert_eq!(rig.verdict(&trace), "deny");
}

/// A state with a `*_with_rules` policy, which allows Ignition to VMs with `secure_tags`.
fn with_policy_for(secure_tags: Value) -> Rig {
    let rule = json!({
        "priority": 1,
        "direction": "INGRESS",
        "action": "allow",
        "match": [{
            "src_ip_ranges": ["0.0.0.0/0"],
            "layer4_config": [{"ip_protocol": "tcp", "ports": ["22623"]}],
        }],
        "target_secure_tag": secure_tags,
    });
    let policy = json!({
        "type": "google_compute_network_firewall_policy_with_rules",
        "values": {"name": "guard", "rule": [rule]},
    });
    let association = json!({
        "type": "google_compute_network_firewall_policy_association",
        "values": {"firewall_policy": "guard", "attachment_target": NETWORK},
    });
    with_export(json!({"values": {"root_module": {"resources": [policy, association]}}}))
}

#[test]
fn blocks_that_are_named_in_the_singular_are_read() {
    assert_eq!(ignition_verdict(&with_policy_for(json!([]))), "allow");

    let secure_tags = json!([{"name": "tagValues/1", "state": "EFFECTIVE"}]);
    assert_eq!(ignition_verdict(&with_policy_for(secure_tags)), "unknown");
}
