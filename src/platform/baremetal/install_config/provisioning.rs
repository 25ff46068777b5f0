//! Reads the settings of the provisioning network, and applies their defaults.

use std::net::IpAddr;
use std::ops::RangeInclusive;

use ipnet::IpNet;

use crate::net::{nth_address, parse_cidr, parse_range};
use crate::source::{Cursor, Field};

const DEFAULT_NETWORK: &str = "172.22.0.0/24";
/// The positions of the defaults in the provisioning network.
const DEFAULT_BOOTSTRAP_HOST: u8 = 2;
const DEFAULT_CLUSTER_HOST: u8 = 3;
const DEFAULT_FIRST_DHCP_HOST: u8 = 10;

#[derive(Debug)]
pub struct Provisioning {
    /// `provisioningNetwork`.
    pub written_mode: Field<String>,
    /// The deprecated `provisioningDHCPExternal`.
    pub has_external_dhcp: Field<bool>,
    /// `provisioningNetworkCIDR` or its default. It is `None` if it does not parse.
    pub network: Option<Field<IpNet>>,
    pub bootstrap_ip: Field<String>,
    /// `clusterProvisioningIP`, or else the deprecated key.
    pub cluster_ip: Field<String>,
    /// The deprecated `provisioningHostIP`.
    pub deprecated_cluster_ip: Field<String>,
    pub gateway: Field<String>,
    pub dhcp_range: Field<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The cluster runs DHCP on the provisioning network.
    Managed,
    /// The site runs DHCP on the provisioning network.
    Unmanaged,
    /// There is no provisioning network, and the hosts boot from virtual media.
    Disabled,
}

impl Provisioning {
    pub(super) fn read(block: &Cursor) -> Self {
        let deprecated_cluster_ip = block.get("provisioningHostIP").text();
        let mut cluster_ip = block.get("clusterProvisioningIP").text();
        if cluster_ip.is_empty() && !deprecated_cluster_ip.at.absent {
            cluster_ip = deprecated_cluster_ip.clone();
        }
        Self {
            written_mode: block.get("provisioningNetwork").text(),
            has_external_dhcp: block.get("provisioningDHCPExternal").flag(),
            network: read_network(&block.get("provisioningNetworkCIDR")),
            bootstrap_ip: block.get("bootstrapProvisioningIP").text(),
            cluster_ip,
            deprecated_cluster_ip,
            gateway: block.get("provisioningNetworkGateway").text(),
            dhcp_range: block.get("provisioningDHCPRange").text(),
        }
    }

    /// Returns `None` if `provisioningNetwork` has a value that the installer does not know.
    pub fn mode(&self) -> Option<Mode> {
        match self.written_mode.as_str() {
            "" if self.has_external_dhcp.value => Some(Mode::Unmanaged),
            "" | "Managed" => Some(Mode::Managed),
            "Unmanaged" => Some(Mode::Unmanaged),
            "Disabled" => Some(Mode::Disabled),
            _ => None,
        }
    }

    /// The provisioning network without host bits, unless it is disabled.
    pub fn network_in_use(&self) -> Option<Field<IpNet>> {
        if self.mode() == Some(Mode::Disabled) {
            return None;
        }
        let network = self.network.clone()?;
        Some(network.map(|cidr| cidr.trunc()))
    }

    /// `bootstrapProvisioningIP` or its default. Returns `None` if it does not parse, or if the
    /// network is too small for the default.
    pub fn bootstrap_address(&self) -> Option<IpAddr> {
        self.address_or_default(&self.bootstrap_ip, DEFAULT_BOOTSTRAP_HOST)
    }

    /// Like `bootstrap_address`, for `clusterProvisioningIP`.
    pub fn cluster_address(&self) -> Option<IpAddr> {
        self.address_or_default(&self.cluster_ip, DEFAULT_CLUSTER_HOST)
    }

    /// The range of a managed network that names none. Returns `None` if the network is too small.
    pub fn default_dhcp_range(&self) -> Option<RangeInclusive<IpAddr>> {
        let first = self.host(DEFAULT_FIRST_DHCP_HOST)?;
        let last = match self.network.as_ref()?.broadcast() {
            IpAddr::V4(end) => IpAddr::V4(end.to_bits().checked_sub(1)?.into()),
            IpAddr::V6(end) => IpAddr::V6(end.to_bits().checked_sub(1)?.into()),
        };
        Some(first..=last)
    }

    fn address_or_default(&self, written: &str, default_host: u8) -> Option<IpAddr> {
        if written.is_empty() {
            return self.host(default_host);
        }
        written.parse().ok()
    }

    fn host(&self, position: u8) -> Option<IpAddr> {
        nth_address(self.network.as_ref()?, position)
    }
}

fn read_network(cidr: &Cursor) -> Option<Field<IpNet>> {
    if cidr.exists() {
        return cidr.parsed("a CIDR", parse_cidr);
    }
    Some(cidr.field(parse_range(DEFAULT_NETWORK)?))
}
