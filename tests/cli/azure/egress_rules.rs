//! AzureFirewallRules objects: what their controller would send to Azure, and what then happens to
//! a node's traffic.

use serde_json::json;

use crate::rig::{Rig, SETTINGS, assert_has, column, gap_ids, parse_json};
use crate::support::azure::{GROUPS, cluster_without_exports, egress_rules};

const RULES: &str = "rules.yaml";
const PROVIDER: &str = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network";

fn example() -> Rig {
    Rig::new().file(RULES, egress_rules())
}

/// The verdict on a connection to deb.debian.org:80 from a node with these labels.
fn verdict(rig: &Rig, labels: &str, protocol: &str) -> String {
    rig.verdict(&format!(
        "trace --from-labels {labels} --to deb.debian.org --protocol {protocol} --port 80"
    ))
}

#[test]
fn compile_prints_what_is_sent_and_not_what_was_meant() {
    let settings = format!(
        "\
azure:
  policy: {PROVIDER}/firewallPolicies/p
  controllerGroup: {{name: ours, priority: 450}}
"
    );

    let run = example().file(SETTINGS, settings).run("compile");

    let group = parse_json(&run.stdout);
    assert_eq!(group["name"], "ours");
    assert_eq!(group["properties"]["priority"], 450);

    let rule = &group["properties"]["ruleCollections"][0]["rules"][0];
    let ip_group = format!("{PROVIDER}/ipGroups/IPGroup-node-poolbuild");
    assert_eq!(rule["sourceIpGroups"], json!([ip_group]));

    // The object says `http:80`.
    let https_on_port_80 = json!([{"protocolType": "Https", "port": 80}]);
    assert_eq!(rule["protocols"], https_on_port_80);
    assert_has(&run.stderr, &["crd-protocol"]);
}

#[test]
fn http_in_lower_case_allows_https_instead() {
    let rig = example();

    assert_eq!(verdict(&rig, "pool=build", "http"), "deny");
    assert_eq!(verdict(&rig, "pool=build", "https"), "allow");
}

#[test]
fn a_protocol_without_a_port_crashes_the_controller_so_nothing_is_sent() {
    let rig = example().edit(RULES, "http:80", "HTTP");

    let run = rig.run("compile");

    run.assert_code(1);
    assert_eq!(run.stdout, "");
    assert_eq!(verdict(&rig, "pool=build", "http"), "unknown");
}

fn example_with_two_labels() -> Rig {
    let rig = example().edit(RULES, "http:80", "HTTP:80");
    rig.edit(RULES, "- pool: build", "- {pool: build, zone: a}")
}

#[test]
fn any_one_label_selects_a_node() {
    let rig = example_with_two_labels();

    assert_eq!(verdict(&rig, "zone=a", "http"), "allow");
    assert_eq!(verdict(&rig, "x=y,pool=build", "http"), "allow");
    assert_eq!(verdict(&rig, "pool=web", "http"), "deny");
}

#[test]
fn a_denial_says_that_the_policys_other_groups_were_not_seen() {
    let rig = example_with_two_labels();

    let run = rig.run("trace --from-labels pool=web --to a.io --protocol https");

    assert_has(&run.stdout, &["not the policy's other groups"]);
}

#[test]
fn entries_of_one_name_share_the_last_selector() {
    let second_object = egress_rules()
        .replace("build-nodes", "web-nodes")
        .replace("pool: build", "pool: web")
        .replace("debian", "other");
    let rig = example().append(RULES, &format!("---\n{second_object}"));

    assert_eq!(verdict(&rig, "pool=build", "https"), "deny");
    assert_eq!(verdict(&rig, "pool=web", "https"), "allow");
}

#[test]
fn egress_rules_cannot_open_the_firewall_for_an_install() {
    let rig = cluster_without_exports()
        .file(GROUPS, "[]")
        .file(RULES, egress_rules())
        .edit(RULES, "http:80", "HTTPS:443")
        .edit(RULES, "deb.debian.org", "'*'");

    let run = rig.run("check");

    run.assert_code(1);
    assert_has(&run.stdout, &["the bootstrap VM never becomes a node"]);
}

#[test]
fn egress_rules_without_a_policy_leave_the_installs_flows_unchecked() {
    let rig = cluster_without_exports().file(RULES, egress_rules());

    let check_report = rig.json("check");
    assert_eq!(check_report["summary"]["errors"], 0);
    assert!(gap_ids(&check_report).contains(&"azure-firewall"));
    assert!(gap_ids(&check_report).contains(&"azure-other-groups"));

    let flows_report = rig.json("flows");
    assert!(!column(&flows_report["flows"], "verdict").contains(&"deny"));
}
