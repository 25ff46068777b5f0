//! Every kind of input, as people really save it.

use serde_json::Value;

use crate::rig::{Rig, files_below, repository};

/// Between them, these have each kind of input, with faults and without.
const FOLDERS: [&str; 7] = [
    "proxy/broken",
    "gcp/broken",
    "azure/fixed",
    "azure/egress-rules",
    "inventory/broken",
    "day1",
    "snapshots",
];

/// What `check` says of a folder once each file has been through `save`, less the positions.
fn said(folder: &str, save: impl Fn(&str, String) -> Vec<u8>) -> (Vec<String>, Value) {
    let files = files_below(&repository("testdata").join(folder));
    let report = files
        .into_iter()
        .fold(Rig::new(), |rig, (name, text)| {
            rig.file(&name, save(&name, text))
        })
        .json("check");
    let findings = report["findings"].as_array().unwrap().iter();
    let mut all = Vec::from_iter(findings.map(|each| {
        format!(
            "{} {} {}",
            each["severity"], each["rule"], each["location"]["path"]
        )
    }));
    all.sort();
    (
        all,
        Value::from_iter(
            report["clusters"]
                .as_array()
                .unwrap()
                .iter()
                .map(|cluster| cluster["inputs"].clone()),
        ),
    )
}

#[track_caller]
fn assert_same(save: impl Fn(&str, String) -> Vec<u8>) {
    for folder in FOLDERS {
        assert_eq!(
            said(folder, &save),
            said(folder, |_, text| text.into()),
            "{folder}"
        );
    }
}

fn is_yaml(name: &str) -> bool {
    name.ends_with(".yaml") || name.ends_with(".yml")
}

#[test]
fn with_crlf() {
    assert_same(|_, text| text.replace('\n', "\r\n").into());
}

#[test]
fn with_a_leading_marker_and_comments_with_accents() {
    assert_same(|name, text| match name {
        _ if is_yaml(name) => format!(
            "# géré à la main\n--- # début\n{}\n# fin\n",
            text.trim_start_matches("---\n")
        )
        .into(),
        "hosts" => format!("# géré à la main\n{text}\n; fin\n").into(),
        _ => text.into(),
    });
}

/// Ansible refuses both in an inventory, which is a finding.
#[test]
fn with_a_byte_order_mark_or_from_a_powershell_redirect() {
    let utf16 = |text: String| {
        Vec::from_iter(
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        )
    };
    assert_same(|name, text| {
        if name == "hosts" {
            text.into()
        } else {
            format!("\u{feff}{text}").into()
        }
    });
    assert_same(|name, text| {
        if name == "hosts" {
            text.into()
        } else {
            utf16(text)
        }
    });
    assert_ne!(
        said("inventory/broken", |_, text| utf16(text)),
        said("inventory/broken", |_, text| text.into())
    );
}

#[test]
fn as_json_with_its_keys_in_another_order() {
    assert_same(|name, text| match serde_saphyr::from_str::<Value>(&text) {
        Ok(mut value) if name != "hosts" && !text.contains("{{") => {
            value.sort_all_objects();
            serde_json::to_vec_pretty(&value).unwrap()
        }
        _ => text.into(),
    });
}

#[test]
fn with_anchors_and_merge_keys() {
    let anchored = |name: &str, text: String| match name {
        "install-config.yaml" => text
            .replace(
                "  name: master\n  replicas: 3\n",
                "  name: master\n  <<: &size {replicas: 3}\n",
            )
            .replace(
                "- name: worker\n  replicas: 3\n",
                "- <<: *size\n  name: worker\n",
            )
            .into(),
        _ => text.into(),
    };
    assert_same(anchored);
}

#[test]
fn a_yaml_inventory_is_found_however_it_starts() {
    let block = "OSEv3:\n  children:\n    nodes:\n      hosts:\n        n1:\n";
    let flow = "{OSEv3: {children: {nodes: {hosts: {n1: null}}}}}\n";
    for text in [
        format!("--- # prod\n{block}"),
        format!("%YAML 1.1\n---\n{block}"),
        flow.to_owned(),
        format!("--- {flow}"),
    ] {
        assert_eq!(
            Rig::new().file("hosts.yml", &text).json("check")["clusters"][0]["id"],
            "hosts.yml",
            "{text}"
        );
    }
}
