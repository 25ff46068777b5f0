//! The cases that were worked out from the installer's source.

use serde_json::Value;

use crate::rig::{Rig, cases, item_with, testdata_json, text};
use crate::support::install_config::apply_patch;

/// The key path of each finding for which the installer would refuse the config.
fn rejected_fields(findings: &[Value]) -> Vec<&str> {
    findings
        .iter()
        .filter(|finding| finding["installer_rejects"] == true)
        .map(|finding| text(&finding["location"]["path"]))
        .collect()
}

#[test]
fn verdicts_agree_with_the_installer() {
    for case in cases("install-config/verdicts.json") {
        let mut config = testdata_json("cases/install-config/verdicts-base.json");
        apply_patch(&mut config, &case["patch"]);

        let findings = Rig::with_config(format!("{config:#}")).findings("--release 4.19");

        let name = &case["name"];
        let rejected = rejected_fields(&findings);
        if case["accepted"] == true {
            assert!(rejected.is_empty(), "{name}: {findings:#?}");
        } else {
            let field = text(&case["field"]);
            assert!(rejected.contains(&field), "{name}: {findings:#?}");
        }
    }
}

#[test]
fn the_generated_no_proxy_lists_agree_byte_for_byte() {
    for case in cases("install-config/no-proxy-cases.json") {
        let rig = Rig::with_config(case["install_config"].to_string());

        let report = rig.json("no-proxy --release 4.19");

        let name = &case["name"];
        let bootstrap_list = item_with(&report["lists"], "consumer", "bootstrap");
        let cluster_list = item_with(&report["lists"], "consumer", "cluster");
        assert_eq!(bootstrap_list["value"], case["installer"], "{name}");
        assert_eq!(cluster_list["value"], case["cluster"], "{name}");
    }
}
