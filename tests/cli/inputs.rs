//! Where install-configs are found, and the forms that they come in.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::rig::{CONFIG, Rig, assert_has, column, testdata, working};

fn broken() -> String {
    testdata("proxy/broken/install-config.yaml")
}

fn wrapped(kind: &str, section: &str, key: &str, config: &str) -> String {
    format!(
        "apiVersion: v1\nkind: {kind}\nmetadata: {{name: c, namespace: kube-system}}\n{section}:\n  {key}: |\n    {}\n",
        config.replace('\n', "\n    ")
    )
}

#[test]
fn encodings_and_line_ends_give_the_same_report() {
    let clean = format!("# Zürich\n{}", broken());
    let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let expected = Rig::of(&clean).run("check").stdout;
    for bytes in [
        marked.clone().into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        assert_eq!(Rig::of(bytes).run("check").stdout, expected);
    }
}

#[test]
fn the_stored_copy_counts_once_the_original_is_gone() {
    let stored = broken()
        .lines()
        .filter(|line| !line.starts_with("pullSecret"))
        .collect::<Vec<_>>()
        .join("\n")
        + "\npullSecret: ''";
    let rig = Rig::new().file(
        "manifests/cluster-config.yaml",
        wrapped("ConfigMap", "data", "install-config", &stored),
    );
    assert_eq!(rig.faults(""), ["proxy-url@30", "unknown-key@31"]);
    let rig = rig.file(CONFIG, working("none"));
    assert_eq!(column(&rig.json("check")["clusters"], "id"), [CONFIG]);
}

#[test]
fn reads_hives_secrets() {
    let encoded = format!(
        "kind: Secret\nmetadata: {{name: b}}\ndata:\n  install-config.yaml: {}\n",
        BASE64_STANDARD.encode(broken())
    );
    let rig = Rig::new().file(
        "hive.yaml",
        format!(
            "{encoded}---\n{}",
            wrapped("Secret", "stringData", CONFIG, &working("aws"))
        ),
    );
    assert_eq!(
        column(&rig.json("check")["clusters"], "id"),
        ["hive.yaml#b", "hive.yaml#c"]
    );
    assert_eq!(rig.faults(""), ["proxy-url@4", "unknown-key@4"]);
    assert!(
        !rig.run("check")
            .stdout
            .contains(&BASE64_STANDARD.encode("apiVersio"))
    );
}

#[test]
fn a_folder_is_searched_by_content() {
    let rig = Rig::new()
        .file("a/prod.yml", working("none"))
        .file("b/values.yaml", "replicas: [")
        .file("README.md", working("none"));
    assert_eq!(column(&rig.json("check")["clusters"], "id"), ["a/prod.yml"]);
    let rig = rig.file(
        "c/test.yaml",
        working("none") + "kind: InstallConfig\noops: [",
    );
    assert_eq!(rig.faults("").len(), 1);
    assert_eq!(
        rig.file("shiftcheck.yaml", "exclude: [c]")
            .run("check")
            .code,
        0
    );
}

#[test]
fn what_cannot_be_checked_exits_2() {
    let rig = Rig::new()
        .file("pod.yaml", "kind: Pod")
        .file("a.yaml", broken());
    for (arguments, why) in [
        ("pod.yaml", "pod.yaml is not"),
        ("a.yaml gone.yaml", "cannot read gone.yaml"),
        (".git", "no install-config"),
    ] {
        let run = rig.run(&format!("check {arguments}"));
        assert_eq!(run.code, 2);
        assert_has(&run.stderr, &[why]);
    }
    let run = rig.file("shiftcheck.yaml", "relase: 4.19").run("check");
    assert_eq!(run.code, 2);
    assert_has(
        &run.stderr,
        &["shiftcheck.yaml:1:1", "did you mean `release`?"],
    );
}

#[test]
fn the_release_comes_from_flag_then_nearest_config() {
    let rig = Rig::new().file("a/install-config.yaml", working("none"));
    let release = |rig: &Rig, arguments: &str| {
        rig.json(&format!("check {arguments}"))["clusters"][0]["release"].clone()
    };
    assert_eq!(release(&rig, ""), "4.22");
    let rig = rig
        .file("shiftcheck.yaml", "release: 4.18")
        .file("a/shiftcheck.yaml", "release: 4.20");
    assert_eq!(
        [
            release(&rig, ""),
            release(&rig, "--config shiftcheck.yaml"),
            release(&rig, "--release 4.6")
        ],
        ["4.20", "4.18", "4.12"]
    );
    assert_has(
        &rig.run("check --release 4.6").stdout,
        &["as OpenShift 4.12", "names 4.6, which is older"],
    );
}
