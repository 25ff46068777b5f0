//! Clusters for which `manifests` has something to write.

use super::azure::egress_rules;
use super::install_config::indented;
use crate::rig::{PROXY, Rig, SETTINGS, testdata, working_config};

/// The folder `install`, as `openshift-install create manifests` leaves it for a GCP cluster.
pub fn install_directory() -> Rig {
    Rig::new().copy_testdata("install", "day1/install")
}

/// Beside the install directory, users.yaml declares `admin` and `audit@corp.example`.
pub fn install_directory_with_users() -> Rig {
    install_directory().file("users.yaml", testdata("day1/users.yaml"))
}

/// A cluster with a proxy, a trust bundle and a readiness endpoint.
pub fn cluster_that_trusts_a_proxy() -> Rig {
    let config = working_config("gcp");
    let bundle = indented(&testdata("certificates/ca.pem"), 2);
    Rig::with_config(format!("{config}{PROXY}additionalTrustBundle: |\n{bundle}"))
        .file(SETTINGS, "readinessEndpoints: ['https://quay.io/']\n")
}

pub fn cluster_with_egress_rules() -> Rig {
    Rig::with_config(working_config("azure")).file("rules.yaml", egress_rules())
}
