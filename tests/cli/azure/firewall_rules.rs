//! What the firewall's network rules and application rules let through.

use serde_json::{Value, json};

use super::{TRACE_TO_QUAY, broken_cluster, cluster_with_export, cluster_with_network_rule};
use crate::rig::{
    Rig, SETTINGS, assert_has, assert_reported_until_fixed, cases, gap_ids, item_with, items_mut,
    text,
};
use crate::support::azure::{GROUPS, working_cluster, working_export};

/// The `trace` command for the flow of a recorded case, which has a host, an address or both.
fn trace_command(flow: &Value) -> String {
    let source = text(&flow["source_ip"]);
    let address = flow["ip"].as_str();
    let destination = flow["host"].as_str().or(address).unwrap();
    let protocol = text(&flow["protocol"]);
    let port = &flow["port"];

    let mut command =
        format!("trace --from {source} --to {destination} --protocol {protocol} --port {port}");
    if let Some(address) = address {
        command += &format!(" --to-ip {address}");
    }
    command
}

#[test]
fn each_recorded_case_gets_its_verdict_from_its_rule() {
    for case in cases("azure/cases.json") {
        let rig = Rig::new().file("resources.json", case["resources"].to_string());

        let report = rig.json(&trace_command(&case["flow"]));

        let firewall_step = item_with(&report["steps"], "stage", "azure-firewall");
        let deciding_rule = firewall_step["rule"].as_str().unwrap_or("default");
        let name = &case["name"];
        assert_eq!(report["verdict"], text(&case["verdict"]), "{name}");
        assert_eq!(deciding_rule, text(&case["rule"]), "{name}");
    }
}

#[test]
fn the_working_cluster_leaves_nothing_unchecked() {
    let run = working_cluster().run("check --fail-on unchecked");

    run.assert_code(0);
}

#[test]
fn a_rule_that_cannot_be_read_makes_the_verdict_unknown_and_is_listed() {
    let rig = cluster_with_network_rule("Deny", "xx.xx.xx.xx", "443");

    assert_eq!(rig.verdict(TRACE_TO_QUAY), "unknown");
    assert!(gap_ids(&rig.json("check")).contains(&"unread-rules"));
}

#[test]
fn a_rule_that_cannot_be_read_does_not_affect_other_ports() {
    let rig = cluster_with_network_rule("Deny", "xx.xx.xx.xx", "22");

    assert_eq!(rig.verdict(TRACE_TO_QUAY), "allow");
}

#[test]
fn a_service_tag_is_unknown_until_its_addresses_are_exported() {
    let trace = format!("{TRACE_TO_QUAY} --to-ip 203.0.113.9");
    let rig = cluster_with_network_rule("Deny", "Sql", "443");
    assert_eq!(rig.verdict(&trace), "unknown");

    let service_tags = json!({
        "values": [{"name": "Sql", "properties": {"addressPrefixes": ["198.51.100.0/24"]}}],
    });
    let rig = rig.file("tags.json", service_tags.to_string());
    assert_eq!(rig.verdict(&trace), "allow");
}

#[test]
fn a_network_rule_that_denies_everything_makes_the_application_rules_dead() {
    let run = cluster_with_network_rule("Deny", "*", "*").run("check");

    assert_has(
        &run.stdout,
        &["warning[dead-rule]", "every network rule comes first"],
    );
}

#[test]
fn allowing_quay_without_its_cdn_hosts_blocks_image_pulls() {
    let broken = broken_cluster();
    let fixed = working_cluster();

    let phrases = ["cdn01.quay.io", "cdn06.quay.io"];
    assert_reported_until_fixed("blocked-flow", &phrases, "", broken, fixed);
}

#[test]
fn a_site_endpoint_must_be_allowed_by_the_firewall() {
    let settings = "site: {endpoints: [https://images.storage.example]}";
    let broken = working_cluster().file(SETTINGS, settings);

    let mut groups = working_export(GROUPS);
    let first_rule = &mut groups[0]["ruleCollections"][0]["rules"][0];
    items_mut(&mut first_rule["targetFqdns"]).push(json!("*.storage.example"));
    let fixed = cluster_with_export(GROUPS, &groups).file(SETTINGS, settings);

    let phrases = ["site.endpoints", "images.storage.example"];
    assert_reported_until_fixed("blocked-flow", &phrases, "", broken, fixed);
}

#[test]
fn an_endpoint_given_by_address_needs_a_network_rule() {
    let settings = "site: {endpoints: [https://203.0.113.10]}";
    let broken = working_cluster().file(SETTINGS, settings);
    let fixed = cluster_with_network_rule("Allow", "203.0.113.10", "443").file(SETTINGS, settings);

    let phrases = ["no host name", "network rule"];
    assert_reported_until_fixed("blocked-flow", &phrases, "", broken, fixed);
}

#[test]
fn a_host_that_no_rule_allows_is_stopped_by_the_default_deny() {
    // This removes the collection that denies all other hosts, and the rule for Red Hat's hosts.
    let mut groups = working_export(GROUPS);
    items_mut(&mut groups[1]["ruleCollections"]).pop();
    items_mut(&mut groups[0]["ruleCollections"][0]["rules"]).pop();
    let broken = cluster_with_export(GROUPS, &groups);
    let fixed = working_cluster();

    let phrases = ["default deny", "registry.redhat.io", "allow-list for 4.22"];
    assert_reported_until_fixed("blocked-flow", &phrases, "", broken, fixed);
}
