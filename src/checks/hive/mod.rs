//! Checks of a ClusterDeployment against the install-config that it has Hive install.

mod hive_already_installed;
mod hive_deployment;
mod hive_name_differs;
mod hive_platform_differs;

use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, gap};

pub const CHECKS: &[crate::checks::Check] = &[
    hive_deployment::CHECK,
    hive_platform_differs::CHECK,
    hive_name_differs::CHECK,
    hive_already_installed::CHECK,
];

pub fn gap(cluster: &Ocp4Cluster) -> Option<Gap> {
    let hive = cluster.hive.as_ref()?;
    if !hive.may_be_patched {
        return None;
    }
    let file = &hive.deployment.at.file.name;
    let why = format!(
        "the values of the ClusterDeployment in {file}, which a kustomization may patch; check the \
         result: `kustomize build | shiftcheck check -`"
    );
    Some(gap::PATCHED_DEPLOYMENT.because(why))
}
