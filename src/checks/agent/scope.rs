//! Says to which clusters and hosts the rules of `agent create image` apply.

use crate::cluster::hosts::HostSource;
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::agent_config::HostDetails;
use crate::formats::planned_host::PlannedHost;
use crate::platform::baremetal;

/// The oldest release on which the rules were confirmed. It is also the first that takes hosts from
/// the install-config.
pub const CONFIRMED_SINCE: Release = Release(4, 15);
pub const ARBITER_SINCE: Release = Release(4, 20);

/// A host that the installer validates.
pub struct AgentHost<'a> {
    pub planned: &'a PlannedHost,
    pub details: &'a HostDetails,
}

/// Runs `check` if the install is agent-based, and starts from an install-config. The objects in
/// `cluster-manifests` have checks of their own.
pub fn if_agent_based(
    cluster: &Ocp4Cluster,
    check: fn(&Ocp4Cluster) -> Vec<Finding>,
) -> Vec<Finding> {
    if !cluster.is_agent_based_from_install_config() {
        return Vec::new();
    }
    if_any_agent_install(cluster, check)
}

/// Runs `check` for every agent-based install, as the installer reads an agent-config beside
/// `cluster-manifests` too.
pub fn if_any_agent_install(
    cluster: &Ocp4Cluster,
    check: fn(&Ocp4Cluster) -> Vec<Finding>,
) -> Vec<Finding> {
    if cluster.method() != Method::Agent {
        return Vec::new();
    }
    let release = cluster.release();
    let mut findings = Vec::new();
    for mut finding in check(cluster) {
        if release < CONFIRMED_SINCE && finding.installer_rejects {
            finding = finding.unconfirmed();
            finding.help += &format!(
                "\n{CONFIRMED_SINCE} refuses this, and it is not known whether {release} does"
            );
        }
        findings.push(finding);
    }
    findings
}

/// The agent-config's hosts, or else those of the install-config.
pub fn hosts(cluster: &Ocp4Cluster) -> Vec<AgentHost<'_>> {
    let mut hosts = Vec::new();
    if let Some(config) = &cluster.agent_config {
        for (planned, details) in config.hosts.iter().zip(&config.host_details) {
            hosts.push(AgentHost { planned, details });
        }
    }
    for (planned, written) in cluster.hosts.iter().zip(bare_metal_hosts_in_use(cluster)) {
        let details = &written.details;
        hosts.push(AgentHost { planned, details });
    }
    hosts
}

/// `platform.baremetal.hosts`, which count only if it is certain that the agent-config lists none.
pub fn bare_metal_hosts_in_use(cluster: &Ocp4Cluster) -> &[baremetal::Host] {
    let are_in_use = cluster.host_source == HostSource::InstallConfig;
    match cluster.config.platform.baremetal() {
        Some(platform) if are_in_use && cluster.release() >= CONFIRMED_SINCE => &platform.hosts,
        _ => &[],
    }
}
