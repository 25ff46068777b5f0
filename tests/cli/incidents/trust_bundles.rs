//! A mirror registry whose certificate the cluster does not trust.

use crate::rig::{CONFIG, Rig, assert_reported_until_fixed, testdata};
use crate::support::install_config::{edited_config, indented};

const MIRROR: &str = "\
imageDigestSources:
- source: quay.io/openshift-release-dev
  mirrors: [mirror.corp.example/ocp]
";

/// A cluster that pulls from a mirror, and has the credentials for it in its pull secret.
fn mirrored_cluster() -> Rig {
    edited_config("\"quay.io\"", "\"mirror.corp.example\"").append(CONFIG, MIRROR)
}

fn mirrored_cluster_that_trusts(certificate_file: &str) -> Rig {
    let bundle = indented(&testdata(certificate_file), 2);
    mirrored_cluster().append(CONFIG, &format!("additionalTrustBundle: |\n{bundle}"))
}

#[test]
fn a_trust_bundle_without_a_ca_is_reported() {
    let broken = mirrored_cluster_that_trusts("certificates/leaf.pem");
    let fixed = mirrored_cluster_that_trusts("certificates/ca.pem");

    let phrases = ["not a CA", "issuing CA"];
    assert_reported_until_fixed("trust-bundle-without-ca", &phrases, "", broken, fixed);
}

#[test]
fn a_mirror_without_a_trust_bundle_is_reported() {
    let broken = mirrored_cluster();
    let fixed = mirrored_cluster_that_trusts("certificates/ca.pem");

    let phrases = ["no trust bundle", "publicly trusted"];
    assert_reported_until_fixed("mirror-untrusted", &phrases, "", broken, fixed);
}
