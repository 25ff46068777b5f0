//! The fingerprints that JSON, SARIF and baselines share.

use std::collections::BTreeSet;

use super::{BASELINE, PROXY_WITHOUT_SCHEME, named_config, with_baseline};
use crate::rig::{CONFIG, Rig, column, item_with, items, parse_json, run_in, text};

fn in_sarif(rig: &Rig, flags: &str) -> BTreeSet<String> {
    let log = parse_json(&rig.run(&format!("check --format sarif {flags}")).stdout);
    let results = items(&log["runs"][0]["results"]).iter();
    results
        .map(|result| text(&result["partialFingerprints"]["shiftcheck/v1"]).to_owned())
        .collect()
}

fn in_list(list: &serde_json::Value) -> BTreeSet<String> {
    column(list, "fingerprint")
        .into_iter()
        .map(str::to_owned)
        .collect()
}

#[test]
fn json_sarif_and_the_baseline_have_the_same_ones() {
    let rig = Rig::new()
        .copy_testdata("gcp", "gcp")
        .copy_testdata("site", "site");
    let rig = with_baseline(rig);

    let in_json = in_list(&rig.json("check")["findings"]);

    assert!(in_json.len() > 5);
    assert_eq!(in_sarif(&rig, ""), in_json);
    assert_eq!(in_sarif(&rig, "--baseline baseline.json"), in_json);
    assert_eq!(
        in_list(&parse_json(&rig.read(BASELINE))["findings"]),
        in_json
    );
}

#[test]
fn one_depends_on_neither_the_line_nor_the_working_directory() {
    let rig = Rig::new().file(
        "a/install-config.yaml",
        named_config("a") + PROXY_WITHOUT_SCHEME,
    );
    let from_top = rig.json("check");
    let moved = format!("# Ours.\n{PROXY_WITHOUT_SCHEME}{}", named_config("a"));
    let rig = rig.file("a/install-config.yaml", moved);

    let from_inside = parse_json(&run_in(&rig.path("a"), "check --format json", &[]).stdout);

    // Code scanning would close every alert and open it again if this value changed.
    for report in [from_top, from_inside] {
        let finding = item_with(&report["findings"], "rule", "proxy-url");
        assert_eq!(finding["fingerprint"], "621e2d1abcf828cac1395c0ad2ae6cf1");
    }
}

#[test]
fn findings_that_differ_only_in_their_position_have_different_ones() {
    let sources = "imageDigestSources:\n- mirrors: [m.example/a]\n- mirrors: [m.example/b]\n";
    let rig = Rig::new().file(CONFIG, named_config("a") + sources);

    let findings = rig.json("check")["findings"].clone();

    assert!(items(&findings).len() >= 2);
    assert_eq!(in_list(&findings).len(), items(&findings).len());
}
