//! Fits the findings to the way in which the cluster is installed.

use crate::cluster::method::{Method, MethodChoice};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, Severity};
use crate::formats::install_config::Networking;

/// Marks the findings of rules that an agent-based or assisted install never applies.
pub fn unless_assisted_service(findings: Vec<Finding>) -> Vec<Finding> {
    let findings = findings.into_iter();
    findings.map(Finding::unless_assisted_service).collect()
}

/// Drops the findings that such an install does not get, if the cluster is one. If the
/// method was only assumed, they become warnings.
pub fn for_method(mut findings: Vec<Finding>, choice: &MethodChoice) -> Vec<Finding> {
    if choice.method().uses_assisted_service() {
        findings.retain(|finding| !finding.skipped_by_assisted_service);
    }
    if *choice != MethodChoice::Assumed {
        return findings;
    }
    for finding in &mut findings {
        if finding.skipped_by_assisted_service {
            finding.soften_to_warning();
            finding.help +=
                "\nan agent-based install has other rules here; name the method with --method";
        }
    }
    findings
}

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
