//! The hosts to which the install's files give static addresses.

use std::net::IpAddr;

use crate::cluster::ocp4::Ocp4Cluster;
use crate::formats::host_network::HostNetwork;
use crate::source::Field;

pub fn networks(cluster: &Ocp4Cluster) -> Vec<&HostNetwork> {
    cluster.hosts.iter().map(|host| &host.network).collect()
}

/// The networks whose parts can be compared with each other.
pub fn known_networks(cluster: &Ocp4Cluster) -> Vec<&HostNetwork> {
    let mut networks = networks(cluster);
    networks.retain(|network| is_known(cluster, network));
    networks
}

/// A placeholder or a mistyped value anywhere in the block may be the part that seems to be missing.
pub fn is_known(cluster: &Ocp4Cluster, network: &HostNetwork) -> bool {
    network.is_readable() && cluster.knows(&network.at)
}

/// Every static address, on any interface of any host.
pub fn addresses(cluster: &Ocp4Cluster) -> Vec<Field<IpAddr>> {
    let mut addresses = Vec::from_iter(bootstrap_address(cluster));
    for host in networks(cluster) {
        for interface in &host.interfaces {
            for assigned in &interface.addresses {
                addresses.push(assigned.clone().map(|cidr| cidr.addr()));
            }
        }
    }
    addresses
}

/// The static address of bare metal's bootstrap machine. An agent-based or assisted install has none.
pub fn bootstrap_address(cluster: &Ocp4Cluster) -> Option<Field<IpAddr>> {
    let written = &cluster.config.platform.baremetal()?.bootstrap.static_ip;
    if cluster.method().uses_assisted_service() {
        return None;
    }
    Some(Field::new(written.parse().ok()?, written.at.clone()))
}

/// Such an address belongs to no subnet, and any link may have it.
pub fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

#[cfg(test)]
pub mod testing {
    /// A vSphere install-config with a host for each of these `networkDevice` blocks.
    pub fn vsphere(other_fields: &str, devices: &[&str]) -> String {
        config("vsphere", other_fields, "networkDevice", devices)
    }

    /// A bare-metal install-config with a host for each of these `networkConfig` blocks.
    pub fn baremetal(other_fields: &str, nmstates: &[&str]) -> String {
        config("baremetal", other_fields, "networkConfig", nmstates)
    }

    /// An NMState interface with one static IPv4 address in a /24.
    pub fn interface(name: &str, ip: &str) -> String {
        let address = format!("address: [{{ip: {ip}, prefix-length: 24}}]");
        format!("{{name: {name}, state: up, ipv4: {{enabled: true, dhcp: false, {address}}}}}")
    }

    fn config(platform: &str, other_fields: &str, key: &str, blocks: &[&str]) -> String {
        let hosts: Vec<_> = blocks
            .iter()
            .map(|block| format!("{{{key}: {{{block}}}}}"))
            .collect();
        format!(
            "platform: {{{platform}: {{hosts: [{}], {other_fields}}}}}",
            hosts.join(", ")
        )
    }
}
