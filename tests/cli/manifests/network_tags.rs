//! GCP network tags that differ between the install-config and the machine manifests.

use std::collections::BTreeSet;

use serde_json::json;

use super::write_manifests;
use crate::rig::{NONE, Rig};
use crate::support::day1::install_directory;

const WORKERS: &str = "install/openshift/99_openshift-cluster-api_worker-machineset-0.yaml";
const MASTER: &str = "install/openshift/99_openshift-cluster-api_master-machines-0.yaml";
/// The installer creates the first master from this file, and not from `MASTER`.
const CLUSTER_API_MASTER: &str =
    "install/cluster-api/machines/10_inframachine_prod-x7k2p-master-0.yaml";

/// The workers have lost a tag, and the master has a new one in only one of its manifests.
fn directory_with_edited_tags() -> Rig {
    install_directory().edit(WORKERS, "ocp-worker, ", "").edit(
        MASTER,
        "prod-x7k2p]",
        "prod-x7k2p, backup]",
    )
}

#[test]
fn check_reports_the_tags_and_nothing_else() {
    let rules = BTreeSet::from_iter(directory_with_edited_tags().fault_rules("install"));

    assert_eq!(rules, BTreeSet::from(["gcp-manifest-tags".to_owned()]));
}

#[test]
fn manifests_puts_the_tags_where_they_are_missing() {
    let rig = directory_with_edited_tags();

    write_manifests(&rig, "manifests --dir install");

    assert_eq!(rig.faults("install"), NONE);

    let worker = &rig.yaml(WORKERS)["spec"]["template"]["spec"]["providerSpec"]["value"];
    assert_eq!(worker["tags"], json!(["ocp-worker", "prod-x7k2p-worker"]));
    assert_eq!(worker["machineType"], "n2-standard-4");

    let master_tags = &rig.yaml(CLUSTER_API_MASTER)["spec"]["additionalNetworkTags"];
    assert_eq!(*master_tags, json!(["ocp-control-plane", "backup"]));
}
