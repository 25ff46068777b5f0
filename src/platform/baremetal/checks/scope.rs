//! Says which of the installer's rules for bare metal apply to a cluster.

use ipnet::IpNet;

use crate::checks::unless_assisted_service;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::{Capability, InstallConfig};
use crate::platform::baremetal::BareMetalPlatform;
use crate::platform::baremetal::install_config::provisioning::{Mode, Provisioning};
use crate::source::Field;

/// From here on, the agent-based installer passes the BMCs on to the cluster, and so validates them
/// and the provisioning network.
const AGENT_USES_BMCS_SINCE: Release = Release(4, 15);

/// Whether the installer validates `hosts`, which it needs only for the Machine API.
pub fn validates_hosts(cluster: &Ocp4Cluster) -> bool {
    let config = &cluster.config;
    config.knows("capabilities")
        && config.has_capability(Capability::MACHINE_API, cluster.release())
}

/// For findings of rules that an agent-based install applies only if some host has a BMC.
pub fn unless_agent_based_without_bmc(
    findings: Vec<Finding>,
    cluster: &Ocp4Cluster,
    platform: &BareMetalPlatform,
) -> Vec<Finding> {
    let has_bmc = platform.hosts.iter().any(|host| host.bmc.has_address());
    if has_bmc && cluster.release() >= AGENT_USES_BMCS_SINCE {
        return findings;
    }
    unless_assisted_service(findings)
}

/// The mode of the provisioning network, if it is valid and is known for certain.
pub fn known_mode(config: &InstallConfig, provisioning: &Provisioning) -> Option<Mode> {
    if !config.knows(&provisioning.written_mode.at.path) {
        return None;
    }
    let is_default = provisioning.written_mode.is_empty();
    if is_default && !config.knows(&provisioning.has_external_dhcp.at.path) {
        return None;
    }
    provisioning.mode()
}

/// The provisioning network as it is written, if it is certain that there is one.
pub fn known_network<'a>(
    config: &InstallConfig,
    provisioning: &'a Provisioning,
) -> Option<&'a Field<IpNet>> {
    let network = provisioning.network.as_ref()?;
    let mode = known_mode(config, provisioning)?;
    if mode == Mode::Disabled || !config.knows(&network.at.path) {
        return None;
    }
    Some(network)
}

/// Names the provisioning network in a sentence.
pub fn describe_network(network: &Field<IpNet>) -> String {
    let default = if network.at.absent { "default " } else { "" };
    format!("the {default}provisioning network {network}")
}
