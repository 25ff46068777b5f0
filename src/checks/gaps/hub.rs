//! What the hub decides for a cluster, and its files therefore do not show.

use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, gap, prose};
use crate::formats::fleet::assisted::LeftToHub;

pub fn of_hub_settings(cluster: &Ocp4Cluster) -> Option<Gap> {
    let left_to_hub = &cluster.hub_objects.as_ref()?.left_to_hub;
    if left_to_hub.is_empty() {
        return None;
    }
    let settings = prose::and(left_to_hub.iter().map(describe));
    Some(gap::HUB_SETTINGS.because(format!("whatever depends on {settings}")))
}

fn describe(setting: &LeftToHub) -> String {
    let text = match setting {
        LeftToHub::ClusterDeployment => "the ClusterDeployment (it was not supplied)",
        LeftToHub::MachineNetwork => "`machineNetwork` (the hub takes it from the booted hosts)",
        LeftToHub::Mirrors => "the mirrors in `mirrorRegistryRef`",
        LeftToHub::OwnTemplate => "the AgentClusterInstall in `crTemplates`",
        LeftToHub::AllOverrides => "the install-config overrides (they could not be read)",
        LeftToHub::Override(key) => return format!("`{key}` in the install-config overrides"),
    };
    text.to_owned()
}
