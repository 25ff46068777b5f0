//! A finding is neither lost nor kept because of something unrelated in the same input.

use serde_json::json;

use crate::rig::{NONE, Rig, SETTINGS, column, gap_ids, testdata, working};

#[test]
fn a_terraform_state_with_two_clouds_keeps_its_gcp_rules() {
    let deny_all = json!({
        "mode": "managed",
        "type": "google_compute_firewall",
        "values": {
            "name": "deny-all",
            "project": "network-host",
            "network": "shared",
            "priority": 100,
            "source_ranges": ["0.0.0.0/0"],
            "deny": [{"protocol": "all"}],
        },
    });
    let unrelated_vnet = json!({
        "mode": "managed",
        "type": "azurerm_virtual_network",
        "values": {"name": "hub", "resource_group_name": "net", "address_space": ["10.200.0.0/16"]},
    });
    let state = json!({
        "terraform_version": "1.9.0",
        "values": {"root_module": {"resources": [unrelated_vnet, deny_all]}},
    });
    let rig =
        Rig::of(testdata("gcp/fixed/install-config.yaml")).file("state.json", state.to_string());

    let report = rig.json("check --release 4.19");

    assert!(column(&report["findings"], "rule").contains(&"blocked-flow"));
    assert!(report["findings"].to_string().contains("deny-all"));
}

#[test]
fn ignored_findings_do_not_count_towards_the_limit_of_a_rule() {
    let accepted_keys: String = (0..100).map(|n| format!("  note{n}: x\n")).collect();
    let master = "  name: master\n";
    let mut config = working("none").replace(master, &format!("{master}{accepted_keys}"));
    config += "noProxy: .corp.example\n";
    let settings = "\
severity: {unknown-key: error}
ignore: [{rule: unknown-key, path: controlPlane, reason: our tooling reads them}]
";
    let last_line = config.lines().count();
    let rig = Rig::of(config).file(SETTINGS, settings);

    assert_eq!(rig.faults(""), [format!("unknown-key@{last_line}")]);
    assert_eq!(rig.run("check").code, 1);
}

#[test]
fn a_malformed_file_can_be_ignored() {
    let rig = Rig::new()
        .file("prod/install-config.yaml", working("none"))
        .file("draft/install-config.yaml", "apiVersion: v1\nmetadata: [\n");
    assert_eq!(
        column(&rig.json("check")["findings"], "rule"),
        ["malformed-file"]
    );

    let settings = "ignore: [{rule: malformed-file, reason: the draft is not finished}]";
    let report = rig.file(SETTINGS, settings).json("check");

    assert_eq!(column(&report["findings"], "rule"), NONE);
}

#[test]
fn a_placeholder_hides_no_finding_that_does_not_depend_on_it() {
    let template = working("none").replace("192.168.10.0/24", "${MACHINE_CIDR}");
    let proxy = "\
proxy:
  httpProxy: http://127.0.0.1:3128
  httpsProxy: http://127.0.0.1:3128
  noProxy: .corp.example
";

    let report = Rig::of(template + proxy).json("check --templates");

    assert!(gap_ids(&report).contains(&"placeholder"));
    assert_eq!(column(&report["findings"], "rule"), ["proxy-url"; 2]);
}
