//! Mistakes in the manifests that a user adds to an install directory.

use super::{NAMESPACE, OAUTH};
use crate::rig::{NONE, Rig, assert_reported_until_fixed, testdata, working_config};
use crate::support::day1::install_directory;

/// The rule of each error and warning, once this file is added to the folder `openshift`.
fn faults_with(name: &str, content: &str) -> Vec<String> {
    let rig = install_directory().file(&format!("install/openshift/{name}"), content);
    rig.fault_rules("install")
}

#[test]
fn the_installers_own_manifests_pass() {
    assert_eq!(install_directory().faults("install"), NONE);
}

#[test]
fn a_kind_that_the_new_cluster_does_not_serve_is_reported() {
    let without_group = OAUTH.replace("config.openshift.io/", "");
    let misspelt_kind = NAMESPACE.replace("Namespace", "NameSpace");
    let kind_of_an_operator = "\
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: a}
";

    for object in [&without_group, &misspelt_kind, kind_of_an_operator] {
        let faults = faults_with("a.yaml", object);

        assert_eq!(faults, ["manifest-without-crd"], "{object}");
    }
}

#[test]
fn an_object_whose_namespace_is_missing_or_never_created_is_reported() {
    let without_namespace = "\
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
";
    let in_unknown_namespace = "\
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: team}
";
    let in_an_operators_namespace = "\
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {name: a, namespace: openshift-storage}
";

    for object in [
        without_namespace,
        in_unknown_namespace,
        in_an_operators_namespace,
    ] {
        let faults = faults_with("a.yaml", object);

        assert_eq!(faults, ["manifest-namespace"], "{object}");
    }
}

#[test]
fn a_file_that_the_installer_would_ignore_is_reported() {
    let upper_case_extension = "a.YAML";
    let in_subfolder = "more/a.yaml";
    let name_of_another_manifest = "cluster-proxy-01-config.yaml";

    for name in [upper_case_extension, in_subfolder, name_of_another_manifest] {
        assert_eq!(faults_with(name, NAMESPACE), ["manifest-ignored"], "{name}");
    }
}

#[test]
fn a_file_that_is_not_one_object_is_reported() {
    let two_documents = format!("{NAMESPACE}---\n{OAUTH}");
    let list = "apiVersion: v1\nkind: List\nitems: []\n";

    for content in [&two_documents, list] {
        let faults = faults_with("a.yaml", content);

        assert_eq!(faults, ["manifest-not-one-object"], "{content}");
    }
}

#[test]
fn a_second_copy_of_an_object_is_reported() {
    let proxy = testdata("day1/install/manifests/cluster-proxy-01-config.yaml");

    assert_eq!(faults_with("a.yaml", &proxy), ["manifest-duplicate"]);
}

#[test]
fn a_number_in_a_config_map_is_reported() {
    let config_map = "\
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: default}
data: {port: 80}
";

    assert_eq!(faults_with("a.yaml", config_map), ["manifest-value"]);
}

#[test]
fn a_network_manifest_without_its_type_is_reported() {
    let file = "install/manifests/cluster-network-03-config.yml";
    let without_type = "\
apiVersion: operator.openshift.io/v1
kind: Network
metadata: {name: cluster}
spec:
  defaultNetwork:
    ovnKubernetesConfig: {mtu: 1360}
";
    let with_type = format!("{without_type}    type: OVNKubernetes\n");
    let broken = install_directory().file(file, without_type);
    let fixed = install_directory().file(file, with_type);

    let phrases = ["spec.defaultNetwork.type", "bootstrap fails"];
    assert_reported_until_fixed("manifest-value", &phrases, "install", broken, fixed);
}

#[test]
fn manifests_beside_an_install_config_are_reported_as_not_loaded() {
    let rig = Rig::with_config(working_config("gcp")).file("manifests/team.yaml", NAMESPACE);

    let rules = rig.fault_rules("");

    assert!(rules.contains(&"manifests-not-loaded".to_owned()));
}
