//! The lists of all checks and of all kinds of gap.

use super::{
    Check, after_boot, agent, ansible, assisted, earlier_run, firewall, fleet, hive, htpasswd,
    install_config, machine_config, manifests, mirrors, nmstate, required, settings, site,
};
use crate::diagnostic::{GapKind, gap, prose};
use crate::platform::{PLATFORMS, baremetal, nutanix, openstack, vsphere};

/// The checks under one heading of `explain`.
pub struct CheckGroup {
    pub title: &'static str,
    pub checks: &'static [Check],
}

const BEFORE_PLATFORMS: &[CheckGroup] = &[
    group("Reading the file", install_config::reading::CHECKS),
    group("Identity and secrets", install_config::identity::CHECKS),
    group("Platform and machines", install_config::machines::CHECKS),
    group("Networks", install_config::network::CHECKS),
    group(
        "Virtual IPs and static addresses",
        install_config::addresses::CHECKS,
    ),
    group("Proxy", install_config::proxy::CHECKS),
    group("Trust and mirrors", install_config::trust::CHECKS),
    group("Firewalls", firewall::CHECKS),
];

/// The platforms whose networks are not modelled, and that are therefore not in `PLATFORMS`.
const OTHER_PLATFORMS: &[CheckGroup] = &[
    group("Bare metal", baremetal::checks::CHECKS),
    group("vSphere", vsphere::checks::CHECKS),
    group("Nutanix", nutanix::checks::CHECKS),
    group("OpenStack", openstack::checks::CHECKS),
];

const AFTER_PLATFORMS: &[CheckGroup] = &[
    group("Agent-based installs: building the image", agent::CHECKS),
    group(
        "Agent-based and assisted installs: after boot",
        after_boot::CHECKS,
    ),
    group("NMState", nmstate::CHECKS),
    group("Assisted installs and ZTP", assisted::CHECKS),
    group("Hive", hive::CHECKS),
    group("oc-mirror", mirrors::CHECKS),
    group("DNS records", site::records::CHECKS),
    group("BIND", site::bind::CHECKS),
    group("dnsmasq", site::dnsmasq::CHECKS),
    group("HAProxy", site::haproxy::CHECKS),
    group("Squid", site::squid::CHECKS),
    group("Day-1 manifests", manifests::CHECKS),
    group("MachineConfigs", machine_config::CHECKS),
    group("Files of an earlier run", earlier_run::CHECKS),
    group("htpasswd", htpasswd::CHECKS),
    group("Inventories", ansible::inventory::CHECKS),
    group("openshift-ansible's variables", ansible::variables::CHECKS),
    group("Node placement of OpenShift 3", ansible::placement::CHECKS),
    group("Proxy settings of OpenShift 3", ansible::proxy::CHECKS),
    group("Across a fleet", fleet::CHECKS),
    group("Required inputs", required::CHECKS),
    group("shiftcheck.yaml and the baseline", settings::CHECKS),
];

const fn group(title: &'static str, checks: &'static [Check]) -> CheckGroup {
    CheckGroup { title, checks }
}

pub fn groups() -> impl Iterator<Item = &'static CheckGroup> {
    let of_platforms = PLATFORMS.iter().flat_map(|platform| platform.checks());
    BEFORE_PLATFORMS
        .iter()
        .chain(of_platforms)
        .chain(OTHER_PLATFORMS)
        .chain(AFTER_PLATFORMS)
}

pub fn all() -> impl Iterator<Item = &'static Check> {
    groups().flat_map(|group| group.checks)
}

/// Returns the check that has this id, or else advice on finding the right one.
pub fn find(id: &str) -> Result<&'static Check, String> {
    if let Some(check) = all().find(|check| check.id == id) {
        return Ok(check);
    }
    Err(match prose::nearest(id, all().map(|check| check.id)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "`shiftcheck explain` lists the rules".to_owned(),
    })
}

/// Whether the rule's findings depend on the other clusters of a run.
pub fn compares_clusters(id: &str) -> bool {
    fleet::CHECKS.iter().any(|check| check.id == id)
}

/// Every kind of gap that `check` and `flows` can list.
pub fn gap_kinds() -> impl Iterator<Item = &'static GapKind> {
    let of_platforms = PLATFORMS.iter().flat_map(|platform| platform.gap_kinds());
    gap::shared_kinds().into_iter().chain(of_platforms.copied())
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn is_well_formed(id: &str) -> bool {
        id.chars().all(|c| c.is_ascii_lowercase() || c == '-')
    }

    #[test]
    fn every_check_is_well_named_and_explained() {
        let mut ids = HashSet::new();
        for Check {
            id,
            summary,
            explanation,
            ..
        } in all()
        {
            assert!(ids.insert(id), "{id} is taken twice");
            assert!(is_well_formed(id), "{id}");
            assert!(summary.len() < 80 && explanation.len() > 100, "{id}");
        }
    }

    #[test]
    fn every_kind_of_gap_is_well_named_and_explained() {
        let mut ids = HashSet::new();
        for GapKind {
            id,
            summary,
            explanation,
            ..
        } in gap_kinds()
        {
            assert!(ids.insert(id), "{id} is taken twice");
            assert!(is_well_formed(id), "{id}");
            assert!(summary.len() < 80 && explanation.len() > 80, "{id}");
        }
    }
}
