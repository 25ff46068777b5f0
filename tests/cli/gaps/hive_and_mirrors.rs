//! Inputs for the gaps of a ClusterDeployment and of oc-mirror's files.

use super::Example;
use crate::hive::deployment;
use crate::rig::{Rig, testdata, working_config};

pub fn example(id: &str) -> Option<Example> {
    let rig = match id {
        "patched-deployment" => Rig::with_config(working_config("aws"))
            .file("deployment.yaml", deployment("name: a", "eu-west-1"))
            .file(
                "kustomization.yaml",
                "replacements: [{targets: [{select: {kind: ClusterDeployment}}]}]",
            ),
        "mirror-content" => Rig::new().copy_testdata(".", "mirror/fixed"),
        "mirror-without-cluster" => {
            Rig::new().file("set.yaml", testdata("mirror/fixed/imageset-config.yaml"))
        }
        _ => return None,
    };
    Some(Example::check(rig))
}
