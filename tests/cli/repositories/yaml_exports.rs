//! Exports in gcloud's default form, in az's `-o yaml`, and with what a terminal or a wiki adds.

use super::*;
use crate::rig::{CONFIG, NONE, assert_has, assert_lacks, message_and_help};
use crate::support::azure::{self, GROUPS, NETWORK, POLICY};

fn as_yaml(value: &Value) -> String {
    serde_saphyr::to_string(value).unwrap()
}

/// gcloud prints a list as one document for each item.
fn gcloud_list(export: &Value) -> String {
    let rules = items(&export["firewalls"]).iter();
    rules
        .map(|rule| format!("---\n{}", as_yaml(rule)))
        .collect()
}

fn gcp_cluster_with_yaml(yaml: &str) -> Rig {
    let rig = gcp_cluster().file("rules.yaml", yaml);
    std::fs::remove_file(rig.path(FIREWALL)).unwrap();
    rig
}

fn verdicts(rig: &Rig) -> Vec<(Value, Value)> {
    let report = rig.json("flows");
    let flows = items(&report["flows"]).iter();
    flows
        .map(|flow| (flow["verdict"].clone(), flow["rule"].clone()))
        .collect()
}

#[test]
fn gclouds_yaml_gives_the_verdicts_of_its_json() {
    for export in [working_export(), blocking_export()] {
        let from_json = gcp_cluster().file(FIREWALL, export["firewalls"].to_string());
        let from_yaml = gcp_cluster_with_yaml(&gcloud_list(&export));

        assert_eq!(verdicts(&from_yaml), verdicts(&from_json));
    }
}

#[test]
fn a_finding_points_at_the_rules_line_in_the_yaml() {
    let yaml = "\
---
denied:
- IPProtocol: all
direction: INGRESS
disabled: false
kind: compute#firewall
name: deny-all
network: https://www.googleapis.com/compute/v1/projects/network-host/global/networks/shared
priority: 1
sourceRanges:
- 0.0.0.0/0
";
    let run = gcp_cluster_with_yaml(yaml).run("check");

    run.assert_code(1);
    assert_has(&run.stdout, &["rules.yaml:7:7", "name: deny-all"]);
}

#[test]
fn azs_yaml_gives_the_verdicts_of_its_json() {
    for example in ["azure/fixed", "azure/broken"] {
        let from_json = Rig::new().copy_testdata(".", example);
        let mut from_yaml = Rig::with_config(from_json.read(CONFIG));
        for name in [GROUPS, NETWORK, POLICY] {
            let export = testdata_json(&format!("{example}/{name}"));
            from_yaml = from_yaml.file(&name.replace(".json", ".yaml"), as_yaml(&export));
        }

        assert_eq!(verdicts(&from_yaml), verdicts(&from_json), "{example}");
    }
}

#[test]
fn an_export_that_is_not_valid_yaml_is_an_error() {
    let rig = gcp_cluster_with_yaml("kind: compute#firewall\nname: [\n");

    assert_eq!(rig.fault_rules(""), ["malformed-file"]);
}

#[test]
fn yaml_that_only_resembles_an_export_is_an_error_only_if_it_is_named() {
    let variables = "- name: ssh\n  allowed:\n  - IPProtocol: tcp\n";
    let rig = gcp_cluster().file("variables.yaml", variables);

    assert_eq!(rig.faults(""), NONE);
    assert_has(
        &why_unread(&rig, "variables.yaml"),
        &["lacks its name, network"],
    );
    assert_eq!(rig.fault_rules(". variables.yaml"), ["malformed-file"]);
}

#[track_caller]
fn only_error(rig: &Rig) -> String {
    let mut findings = rig.findings("");
    findings.retain(|finding| finding["severity"] == "error");
    assert_eq!(findings.len(), 1, "{findings:#?}");
    message_and_help(&findings[0])
}

#[test]
fn colour_codes_are_named() {
    let rig = azure::working_cluster().edit(GROUPS, "\"name\"", "\x1b[94m\"name\"\x1b[39m");

    let finding = only_error(&rig);

    assert_has(&finding, &["terminal colour codes", "-o jsonc"]);
    assert_lacks(&finding, &["UTF-16"]);
}

#[test]
fn a_no_break_space_is_named_in_json_and_in_yaml() {
    let in_json = gcp_cluster().edit(FIREWALL, "\n  \"firewalls\"", "\n\u{a0}\u{a0}\"firewalls\"");
    assert_has(&only_error(&in_json), &["a no-break space (U+00A0)"]);

    let in_yaml = gcp_cluster().edit(CONFIG, "baseDomain: ", "baseDomain:\u{a0}");
    assert_has(&only_error(&in_yaml), &["a no-break space (U+00A0)"]);
}

#[test]
fn a_yaml_export_with_colours_or_no_break_spaces_is_not_passed_over() {
    let yaml = gcloud_list(&working_export());

    let coloured = yaml.replace("IPProtocol", "\x1b[36mIPProtocol\x1b[0m");
    assert_has(
        &only_error(&gcp_cluster_with_yaml(&coloured)),
        &["colour codes"],
    );

    // The rule would lose its ports, and so allow all of them.
    let pasted = yaml.replace("  ports:", "\u{a0}\u{a0}ports:");
    assert_has(
        &only_error(&gcp_cluster_with_yaml(&pasted)),
        &["no-break space"],
    );
}
