//! The cases that were worked out from the installer's source, and configs that are known to work.

use serde_json::{Value, json};

use crate::rig::{PROXY, Rig, cases, item_with, testdata_json, text, working_config};

/// Applies a JSON merge patch (RFC 7386), in which `null` removes a key.
fn apply_patch(target: &mut Value, patch: &Value) {
    let Some(changes) = patch.as_object() else {
        *target = patch.clone();
        return;
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, change) in changes {
        if change.is_null() {
            target.as_object_mut().unwrap().remove(key);
        } else {
            apply_patch(&mut target[key], change);
        }
    }
}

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

const PLATFORMS: [&str; 6] = ["none", "aws", "gcp", "azure", "vsphere", "baremetal"];

#[track_caller]
fn assert_no_error_or_warning_on_any_release(config: &str) {
    let rig = Rig::with_config(config);
    for release_flag in ["", "--release 4.12", "--release 4.19"] {
        let run = rig.run(&format!("check --fail-on warning {release_flag}"));
        run.assert_code(0);
    }
}

#[test]
fn working_configs_pass() {
    for platform in PLATFORMS {
        assert_no_error_or_warning_on_any_release(&working_config(platform));
    }
}

#[test]
fn working_configs_pass_behind_a_proxy() {
    for platform in PLATFORMS {
        let config = working_config(platform) + PROXY + "  noProxy: .corp.example,172.22.0.0/24\n";
        assert_no_error_or_warning_on_any_release(&config);
    }
}
