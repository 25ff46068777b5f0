//! The forms in which GCP's rules can be exported.

use super::*;

#[track_caller]
fn assert_same_flows_as_example(export: Value) {
    let expected = example("fixed").json("flows");
    assert_eq!(
        with_export(export).json("flows")["flows"],
        expected["flows"]
    );
}

#[test]
fn a_rule_of_another_project_is_ignored() {
    let mut rules = working_rules();
    rules.push(json!({
        "name": "x",
        "network": "projects/other/global/networks/shared",
        "priority": 0,
        "denied": [{"IPProtocol": "all"}],
    }));
    assert_same_flows_as_example(json!(rules));
}

#[test]
fn the_pages_of_an_api_reply_are_joined() {
    let rules = working_rules();
    assert_same_flows_as_example(json!([
        {"kind": "compute#firewallList", "items": rules[..2], "nextPageToken": "t"},
        {"kind": "compute#firewallList", "items": rules[2..], "nextPageToken": null},
    ]));
}

fn terraform_blocks(services: &Value) -> Vec<Value> {
    let mut blocks = Vec::new();
    for service in services.as_array().into_iter().flatten() {
        blocks.push(json!({"protocol": service["IPProtocol"], "ports": service["ports"]}));
    }
    blocks
}

fn terraform_resource(rule: &Value) -> Value {
    let values = json!({
        "name": rule["name"],
        "network": "shared",
        "project": "network-host",
        "priority": rule["priority"],
        "allow": terraform_blocks(&rule["allowed"]),
        "deny": terraform_blocks(&rule["denied"]),
        "source_ranges": rule["sourceRanges"],
        "source_tags": rule["sourceTags"],
        "target_tags": rule["targetTags"],
    });
    json!({"mode": "managed", "type": "google_compute_firewall", "values": values})
}

#[test]
fn a_terraform_state_gives_the_same_flows() {
    let resources: Vec<Value> = working_rules().iter().map(terraform_resource).collect();
    let root_module = json!({"child_modules": [{"resources": resources}]});
    assert_same_flows_as_example(json!({"values": {"root_module": root_module}}));
}

#[test]
fn a_list_of_vpc_rules_leaves_the_policies_unchecked() {
    let report = with_export(json!(working_rules())).json("check");
    assert!(column(&report["not_checked"], "what").contains(&"gcp-policies"));
}

/// No finding may be drawn from the part of the export that could be read.
#[track_caller]
fn assert_rejected(export: impl ToString, cause: &str) {
    let report = example("fixed")
        .file(EXPORT, export.to_string())
        .json("check");
    let findings = &report["findings"];
    assert_eq!(
        column(findings, "rule"),
        ["gcp-firewall-owner", "malformed-file"]
    );
    assert_has(text(&findings[1]["message"]), &[cause]);
}

#[test]
fn a_truncated_export_is_rejected() {
    assert_rejected(&testdata("gcp/fixed/firewall.json")[..500], "cut short");
}

#[test]
fn an_empty_file_is_rejected() {
    assert_rejected("", "empty");
}

#[test]
fn one_page_of_several_is_rejected() {
    let page = json!({"items": working_rules(), "nextPageToken": "t"});
    assert_rejected(page, "one page");
}

#[test]
fn flattened_rows_are_rejected() {
    let row = json!({
        "type": "network-firewall",
        "name": "a",
        "action": "ALLOW",
        "ip_ranges": ["0.0.0.0/0"],
    });
    assert_rejected(json!([row]), "flattened rows");
}

#[test]
fn a_list_with_an_incomplete_rule_is_rejected() {
    let rules = json!([working_rules()[0], {"name": "b"}]);
    assert_rejected(rules, "not a complete rule");
}

#[test]
fn an_api_error_is_rejected() {
    assert_rejected(json!({"error": {"code": 403, "errors": []}}), "error 403");
}

#[test]
fn an_export_in_another_folder_goes_to_the_cluster_in_its_network() {
    let rig = Rig::new()
        .file(
            "prod/install-config.yaml",
            testdata("gcp/broken/install-config.yaml"),
        )
        .file("test/install-config.yaml", working_config("gcp"))
        .file("network/rules.json", testdata("gcp/broken/firewall.json"));

    let clusters = &rig.json("check")["clusters"];
    assert_eq!(clusters[0]["inputs"], json!(["network/rules.json"]));
    assert_eq!(clusters[1]["inputs"], json!([]));

    // If only the cluster's folder is checked, its settings must list the export.
    let rig = rig.file("prod/shiftcheck.yaml", "inputs: [../network/rules.json]");
    rig.run("check prod").assert_code(1);
}

#[test]
fn an_empty_export_is_traced_whichever_network_is_named() {
    let rig = Rig::new().file(EXPORT, "[]");
    let trace = "trace firewall.json --network shared --from 10.0.0.5 --to 10.0.0.6 --to-tags web \
                 --protocol https";

    assert_eq!(rig.verdict(trace), "deny");
}
