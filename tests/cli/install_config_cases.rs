//! The cases that were worked out from the installer's source, and configs that are known to work.

use serde_json::Value;

use crate::rig::{PROXY, Rig, cases, testdata, text, working};

/// RFC 7386.
fn merge(target: &mut Value, patch: &Value) {
    let Some(members) = patch.as_object() else {
        return *target = patch.clone();
    };
    for (key, value) in members {
        match value {
            Value::Null => drop(target.as_object_mut().map(|object| object.remove(key))),
            _ if value.as_object().is_some_and(|object| object.is_empty())
                && target[key].is_object() => {}
            _ if value.as_object().is_some_and(|object| object.is_empty()) => {
                target[key] = value.clone()
            }
            _ => merge(&mut target[key], value),
        }
    }
}

#[test]
fn verdicts_agree_with_the_installer() {
    for case in cases("install-config/verdicts.json") {
        let mut config =
            serde_json::from_str(&testdata("cases/install-config/verdicts-base.json")).unwrap();
        merge(&mut config, &case["patch"]);
        let findings = Rig::of(format!("{config:#}")).findings("--release 4.19");
        let rejections = findings
            .iter()
            .filter(|finding| finding["installer_rejects"] == true);
        let rejected: Vec<_> = rejections
            .map(|finding| text(&finding["location"]["path"]))
            .collect();
        let agrees = if case["accepted"] == true {
            rejected.is_empty()
        } else {
            rejected.contains(&text(&case["field"]))
        };
        assert!(agrees, "{}: {findings:#?}", case["name"]);
    }
}

#[test]
fn generated_lists_agree_byte_for_byte() {
    for case in cases("install-config/no-proxy-cases.json") {
        let report = Rig::of(case["install_config"].to_string()).json("no-proxy --release 4.19");
        let value = |consumer: &str| {
            &report["lists"]
                .as_array()
                .unwrap()
                .iter()
                .find(|list| list["consumer"] == consumer)
                .unwrap()["value"]
        };
        assert_eq!(
            (value("bootstrap"), value("cluster")),
            (&case["installer"], &case["cluster"]),
            "{}",
            case["name"]
        );
    }
}

#[test]
fn working_configs_get_no_error_and_no_warning() {
    for platform in ["none", "aws", "gcp", "azure", "vsphere", "baremetal"] {
        for proxy in [
            String::new(),
            format!("{PROXY}  noProxy: .corp.example,172.22.0.0/24\n"),
        ] {
            let rig = Rig::of(working(platform) + &proxy);
            for release in ["", "--release 4.12", "--release 4.19"] {
                let run = rig.run(&format!("check --fail-on warning {release}"));
                assert_eq!(run.code, 0, "{}", run.stdout);
            }
        }
    }
}
