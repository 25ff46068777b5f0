//! Which machines an install plans, which role each gets, and which is the rendezvous host.

use std::net::IpAddr;

use super::method::Method;
use super::ocp4::Ocp4Cluster;
use crate::formats::install_config::InstallConfig;
use crate::formats::planned_host::PlannedHost;
use crate::net::{Endpoint, Host};
use crate::source::Field;

/// The assisted service listens here on the rendezvous host, and speaks plain HTTP.
pub const RENDEZVOUS_PORT: u16 = 8090;

/// Which of a cluster's files describe the hosts that count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HostSource {
    InstallConfig,
    /// It lists hosts, or has a template in the place of that list.
    AgentConfig,
    /// NMStateConfigs and the like, on a hub or in `cluster-manifests`.
    HubObjects,
    /// A file that may list the hosts could not be read.
    UnreadFile,
}

/// The roles that an agent-based or assisted install gives to its hosts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HostRole {
    Master,
    Arbiter,
    Worker,
}

/// The address at which the hosts of an agent-based install meet.
pub struct Rendezvous<'a> {
    pub address: Field<IpAddr>,
    /// `rendezvousIP` is not set, so the installer has taken a host's static address.
    pub is_derived: bool,
    /// The host that has the address as a static one.
    pub host: Option<&'a PlannedHost>,
}

impl Rendezvous<'_> {
    pub fn endpoint(&self) -> Endpoint {
        Endpoint {
            host: Host::Address(self.address.value),
            port: RENDEZVOUS_PORT,
            tls: false,
        }
    }
}

impl HostRole {
    /// Returns `None` if the host has no role, or one that does not exist.
    pub fn stated_for(host: &PlannedHost) -> Option<Self> {
        match host.role.as_str() {
            "master" => Some(Self::Master),
            "arbiter" => Some(Self::Arbiter),
            "worker" => Some(Self::Worker),
            _ => None,
        }
    }
}

/// The assisted service creates no virtual machines, so it ignores vSphere's `hosts`.
pub(super) fn of_install_config(config: &InstallConfig, method: Method) -> Vec<PlannedHost> {
    if let Some(baremetal) = config.platform.baremetal() {
        let hosts = baremetal.hosts.iter();
        return hosts.map(PlannedHost::of_bare_metal).collect();
    }
    if let Some(vsphere) = config.platform.vsphere()
        && let Some(hosts) = &vsphere.hosts
        && !method.uses_assisted_service()
    {
        return hosts.iter().map(PlannedHost::of_vsphere).collect();
    }
    Vec::new()
}

pub(super) fn ntp_sources_of_install_config(config: &InstallConfig) -> Vec<Field<String>> {
    match config.platform.baremetal() {
        Some(baremetal) => baremetal.ntp_servers.clone(),
        None => Vec::new(),
    }
}

/// Returns `None` unless the install is agent-based, and the files give such an address.
pub fn rendezvous(cluster: &Ocp4Cluster) -> Option<Rendezvous<'_>> {
    if cluster.method() != Method::Agent || cluster.unread_agent_config.is_some() {
        return None;
    }
    let agent_config = cluster.agent_config.as_ref();
    let Some(written) = agent_config.and_then(|config| config.rendezvous_ip.if_set()) else {
        return derived_rendezvous(&cluster.hosts);
    };
    let address: IpAddr = written.parse().ok()?;
    let has_address = |host: &&PlannedHost| {
        let mut addresses = host.network.addresses();
        addresses.any(|own| own.addr() == address)
    };
    Some(Rendezvous {
        address: Field::new(address, written.at.clone()),
        is_derived: false,
        host: cluster.hosts.iter().find(has_address),
    })
}

/// The installer prefers the control plane, then the hosts without a role, and then takes any.
fn derived_rendezvous(hosts: &[PlannedHost]) -> Option<Rendezvous<'_>> {
    let mut candidates = Vec::from_iter(hosts);
    candidates.sort_by_key(|host| match HostRole::stated_for(host) {
        Some(HostRole::Master | HostRole::Arbiter) => 0,
        None => 1,
        Some(HostRole::Worker) => 2,
    });
    candidates.into_iter().find_map(|host| {
        let first = host.network.written_addresses.first()?;
        Some(Rendezvous {
            address: Field::new(first.addr(), first.at.clone()),
            is_derived: true,
            host: Some(host),
        })
    })
}
