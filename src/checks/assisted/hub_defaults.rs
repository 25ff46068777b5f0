//! What the hub decides for a cluster, and its files therefore do not show.

use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, Gap, Severity, gap, prose};
use crate::formats::fleet::assisted::LeftToHub;
use crate::formats::install_config::Networking;

/// No finding says that the installer rejects an object, as only the hub reads those.
///
/// The default cluster and service networks are settings of the hub. The installer's own are the
/// usual ones, and a finding that rests on them is a warning at most.
pub fn fit_to_hub(findings: &mut [Finding], cluster: &Ocp4Cluster) {
    if cluster.method() != Method::Assisted {
        return;
    }
    let networking = &cluster.config.networking;
    let mut defaulted = vec![&networking.cluster, &networking.service];
    defaulted.retain(|list| {
        let mut entries = list.iter();
        entries.all(|cidr| cidr.at.absent && Networking::is_valid_network(cidr))
            && cluster.config.knows(&list.at.path)
    });
    for finding in findings {
        finding.installer_rejects = false;
        let mut places = finding
            .related
            .iter()
            .map(|(at, _)| at)
            .chain([&finding.at]);
        let rests_on_default =
            places.any(|at| defaulted.iter().any(|list| at.is_under(&list.at.path)));
        if rests_on_default && finding.severity == Severity::Error {
            finding.severity = Severity::Warning;
            finding.help += "\nthe hub may have other defaults; to be certain, write both \
                             `clusterNetwork` and `serviceNetwork`";
        }
    }
}

pub fn gap(cluster: &Ocp4Cluster) -> Option<Gap> {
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
