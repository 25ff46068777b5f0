//! Every format says how many flows were judged.

use serde_json::{Value, json};

use crate::rig::{CONFIG, Rig, assert_has, assert_lacks, column, parse_json, working_config};

/// The counts as `summary.flows` should give them, from the list that `flows` prints.
fn counted_from_list(rig: &Rig) -> Value {
    let listing = rig.json("flows");
    let verdicts = column(&listing["flows"], "verdict");
    let mut counts = json!({});
    for name in ["allow", "deny", "unknown", "unchecked"] {
        let alike = verdicts.iter().filter(|verdict| **verdict == name);
        counts[name] = alike.count().into();
    }
    counts
}

fn gcp_cluster() -> Rig {
    Rig::new().copy_testdata(".", "gcp/fixed")
}

#[test]
fn the_counts_agree_with_the_list_of_flows() {
    let rigs = [
        Rig::new().copy_testdata(".", "gcp"),
        Rig::new().copy_testdata(".", "azure"),
        Rig::new().copy_testdata(".", "inventory/fixed"),
        Rig::with_config(working_config("vsphere")),
        gcp_cluster().append(CONFIG, "proxy: {httpsProxy: <proxy>}\n"),
        gcp_cluster().edit(CONFIG, "10.10.0.0/23", "<cidr>"),
    ];
    for rig in rigs {
        let report = rig.json("check --templates");

        assert_eq!(report["summary"]["flows"], counted_from_list(&rig));
    }
}

#[test]
fn without_its_export_a_cluster_has_only_flows_that_are_not_judged() {
    let rig = gcp_cluster();
    let before = rig.json("check");

    std::fs::remove_file(rig.path("firewall.json")).unwrap();
    let after = rig.json("check");

    assert_eq!(before["summary"]["flows"]["unchecked"], 0);
    assert_eq!(after["summary"]["flows"]["allow"], 0);
    assert_eq!(after["clusters"][0]["flows"], counted_from_list(&rig));
}

#[test]
fn every_format_gives_the_counts() {
    let rig = Rig::new().copy_testdata(".", "azure/fixed");
    let counts = counted_from_list(&rig);
    let sentence = format!(
        "Flows: {} allowed, {} denied (all optional), 0 unknown, 0 not judged.",
        counts["allow"], counts["deny"]
    );

    for format in ["text", "junit", "github", "markdown", "html"] {
        let report = rig.run(&format!("check --format {format}")).stdout;
        assert_has(&report, &[&sentence]);
    }
    let sarif = parse_json(&rig.run("check --format sarif").stdout);
    assert_eq!(sarif["runs"][0]["properties"]["flows"], counts);
}

#[test]
fn the_matrix_does_not_call_a_flow_through_the_proxy_ok() {
    let proxy = "proxy: {httpsProxy: 'http://10.9.0.4:3128'}\n";
    let rig = gcp_cluster().append(CONFIG, proxy);

    let listing = rig.run("flows").stdout;
    let row = listing.lines().find(|line| line.starts_with(" compute"));

    assert!(row.unwrap().ends_with("proxy unchecked"), "{listing}");
    let page = rig.run("check --format html").stdout;
    assert_has(&page, &[">proxy unchecked</td>"]);
    assert_lacks(&gcp_cluster().run("flows").stdout, &["proxy unchecked"]);
}
