//! Where install-configs are found, and the objects that they come in.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::rig::{CONFIG, Rig, SETTINGS, assert_has, assert_lacks, testdata, working_config};
use crate::support::install_config::{indented, without_pull_secret};

/// It has one `proxy-url` fault and one `unknown-key` fault.
fn broken_config() -> String {
    testdata("proxy/broken/install-config.yaml")
}

/// The manifests hold the installer's copy of the broken config, whose pull secret is blank.
fn with_stored_copy() -> Rig {
    let config = without_pull_secret(&broken_config()) + "pullSecret: ''";
    let block = indented(&config, 4);
    let config_map = format!(
        "\
apiVersion: v1
kind: ConfigMap
metadata: {{name: c, namespace: kube-system}}
data:
  install-config: |
{block}"
    );
    Rig::new().file("manifests/cluster-config.yaml", config_map)
}

#[test]
fn the_stored_copy_is_checked_once_the_original_is_gone() {
    let rig = with_stored_copy();

    assert_eq!(rig.faults(""), ["proxy-url@40", "unknown-key@41"]);
}

#[test]
fn the_stored_copy_is_not_a_second_cluster_beside_the_original() {
    let rig = with_stored_copy().file(CONFIG, working_config("none"));

    assert_eq!(rig.cluster_ids(""), [CONFIG]);
}

#[test]
fn hives_secrets_are_read_whether_or_not_they_are_encoded() {
    let encoded_config = BASE64_STANDARD.encode(broken_config());
    let plain_config = indented(&working_config("aws"), 4);
    let secrets = format!(
        "\
kind: Secret
metadata: {{name: b}}
data:
  install-config.yaml: {encoded_config}
---
apiVersion: v1
kind: Secret
metadata: {{name: c, namespace: kube-system}}
stringData:
  install-config.yaml: |
{plain_config}"
    );
    let rig = Rig::new().file("hive.yaml", secrets);

    assert_eq!(rig.cluster_ids(""), ["hive.yaml#b", "hive.yaml#c"]);
    assert_eq!(rig.faults(""), ["proxy-url@4", "unknown-key@4"]);

    // The findings point at the encoded line, which holds the pull secret and so is not shown.
    assert_lacks(&rig.run("check").stdout, &[&encoded_config[..12]]);
}

/// One install-config with an unusual name, beside two files that are not inputs.
fn mixed_folder() -> Rig {
    Rig::new()
        .file("a/prod.yml", working_config("none"))
        .file("b/values.yaml", "replicas: [")
        .file("README.md", working_config("none"))
}

#[test]
fn a_yaml_file_is_recognised_by_its_content() {
    assert_eq!(mixed_folder().cluster_ids(""), ["a/prod.yml"]);
}

#[test]
fn a_broken_file_that_is_plainly_an_install_config_is_reported_unless_it_is_excluded() {
    let broken_yaml = working_config("none") + "kind: InstallConfig\noops: [";
    let rig = mixed_folder().file("c/test.yaml", broken_yaml);
    assert_eq!(rig.fault_rules(""), ["malformed-file"]);

    let rig = rig.file(SETTINGS, "exclude: [c]");
    rig.run("check").assert_code(0);
}

#[test]
fn a_named_file_of_an_unknown_kind_is_refused() {
    let rig = Rig::new().file("pod.yaml", "kind: Pod");

    let run = rig.run("check pod.yaml");

    run.assert_code(2);
    assert_has(&run.stderr, &["pod.yaml is not"]);
}

#[test]
fn a_missing_file_decides_the_exit_code_even_if_another_has_findings() {
    let rig = Rig::new().file("a.yaml", broken_config());

    let run = rig.run("check a.yaml gone.yaml");

    run.assert_code(2);
    assert_has(&run.stderr, &["cannot read gone.yaml"]);
}

#[test]
fn a_folder_with_no_input_is_refused() {
    let rig = Rig::new().file("a.yaml", broken_config());

    let run = rig.run("check .git");

    run.assert_code(2);
    assert_has(&run.stderr, &["no install-config"]);
}
