//! The Proxy object, and the ConfigMap with the CA bundle.

use serde_json::{Value, json};

use super::{WRITE_LOGINS, write_manifests};
use crate::rig::{Rig, SETTINGS, assert_has, testdata, working_config};
use crate::support::day1::{cluster_that_trusts_a_proxy, install_directory_with_users};

const BUNDLE_FILE: &str = "out/manifests/user-ca-bundle-config.yaml";

#[test]
fn another_folder_gets_the_proxy_under_the_installers_names_and_a_warning() {
    let rig = cluster_that_trusts_a_proxy();

    let output = write_manifests(&rig, "manifests --dir out");

    assert_has(&output, &["not an install directory", "create manifests"]);

    let spec = &rig.yaml("out/manifests/cluster-proxy-01-config.yaml")["spec"];
    assert_eq!(spec["trustedCA"]["name"], "user-ca-bundle");
    assert_eq!(spec["readinessEndpoints"], json!(["https://quay.io/"]));

    let bundle = &rig.yaml(BUNDLE_FILE)["data"]["ca-bundle.crt"];
    assert_eq!(*bundle, testdata("certificates/ca.pem"));
}

#[test]
fn an_edit_of_the_installers_proxy_manifest_is_kept() {
    let file = "install/manifests/cluster-proxy-01-config.yaml";
    let original = "noProxy: .corp.example";
    let extended = "noProxy: .corp.example,.partner.example";
    let rig = install_directory_with_users().edit(file, original, extended);
    let before = rig.read(file);

    let output = write_manifests(&rig, WRITE_LOGINS);

    assert_has(&output, &["`spec.noProxy`", "was kept"]);
    assert_eq!(rig.read(file), before);
}

/// The `data` of the ConfigMap that is written for this `additionalTrustBundle`.
fn data_written_for(bundle: &str) -> Option<Value> {
    let quoted_bundle = json!(bundle);
    let config = working_config("none") + &format!("additionalTrustBundle: {quoted_bundle}\n");
    // As an error, this finding would stop `manifests`.
    let rig = Rig::with_config(config).file(SETTINGS, "severity: {trust-bundle-format: note}");

    write_manifests(&rig, "manifests --dir out");
    rig.yaml(BUNDLE_FILE).get("data").cloned()
}

/// The cluster skips a PEM block that has a header.
fn certificate_with_header() -> String {
    testdata("certificates/ca.pem").replacen("-----\n", "-----\nComment: old\n", 1)
}

#[test]
fn the_ca_bundle_gets_only_the_certificates_that_the_cluster_would_read() {
    let private_key = "-----BEGIN PRIVATE KEY-----\nZXhhbXBsZQ==\n-----END PRIVATE KEY-----\n";
    let certificate = testdata("certificates/ca.pem");
    let bundle = certificate_with_header() + private_key + &certificate;

    let data = data_written_for(&bundle);

    assert_eq!(data, Some(json!({"ca-bundle.crt": certificate})));
}

#[test]
fn a_ca_bundle_with_no_readable_certificate_has_no_data() {
    assert_eq!(data_written_for(&certificate_with_header()), None);
}
