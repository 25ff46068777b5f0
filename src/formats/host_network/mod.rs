//! A host's static addresses and routes, from NMState. vSphere's simpler `networkDevice` is read
//! into the same form, so that one set of checks judges both.

mod interface;
mod issues;
mod keys;
mod nmstate;
mod value;

use std::collections::HashSet;
use std::net::{IpAddr, Ipv6Addr};

use ipnet::IpNet;

pub use interface::{Interface, InterfaceKind, InterfaceState, IpBlock};
pub use issues::{Conflict, NmstateIssue};
pub use keys::Shape;
pub use value::is_template_text;

use crate::net::IpFamily;
use crate::source::{Cursor, Field, Location};

#[derive(Debug, Clone)]
pub struct HostNetwork {
    /// Where `networkConfig` or `networkDevice` is.
    pub at: Location,
    pub interfaces: Vec<Interface>,
    /// The routes of the main table.
    pub routes: Vec<Route>,
    /// In the order in which the host asks them.
    pub name_servers: Vec<IpAddr>,
    pub search_domains: Vec<Field<String>>,
    /// The host has no network configuration, or a part of it is a placeholder, or is lost to a
    /// mistake that has a finding of its own.
    pub has_unknown_parts: bool,
    /// Every address in NMState, in the order of the file, whether or not it takes effect. The
    /// agent-based installer picks its rendezvous IP from these.
    pub written_addresses: Vec<Field<IpNet>>,
    /// NMState's name servers, each with its place.
    pub written_name_servers: Vec<Field<IpAddr>>,
    /// One for each of NMState's routes, in any table.
    pub next_hops: Vec<NextHop>,
    pub replaced_interfaces: Vec<ReplacedInterface>,
    /// What nmstate refuses to read.
    pub issues: Vec<NmstateIssue>,
    pub has_placeholder: bool,
}

#[derive(Debug, Clone)]
pub struct Route {
    pub destination: IpNet,
    /// Without a gateway, the destination is on the interface's own link.
    pub gateway: Option<Field<IpAddr>>,
    /// The name of the interface.
    pub interface: String,
}

/// The interface by which a route leaves.
#[derive(Debug, Clone)]
pub struct NextHop {
    /// It is empty if the route names none.
    pub interface: Field<String>,
    /// That of the route's destination.
    pub family: IpFamily,
}

/// An entry of `interfaces` that takes no effect, because a later one has the same name.
#[derive(Debug, Clone)]
pub struct ReplacedInterface {
    pub interface: Interface,
    pub replacement: Location,
}

impl HostNetwork {
    fn empty(at: &Location) -> Self {
        Self {
            at: at.clone(),
            interfaces: Vec::new(),
            routes: Vec::new(),
            name_servers: Vec::new(),
            search_domains: Vec::new(),
            has_unknown_parts: false,
            written_addresses: Vec::new(),
            written_name_servers: Vec::new(),
            next_hops: Vec::new(),
            replaced_interfaces: Vec::new(),
            issues: Vec::new(),
            has_placeholder: false,
        }
    }

    /// Whether all of it could be read, so that its parts can be compared with each other.
    pub fn is_readable(&self) -> bool {
        self.issues.is_empty() && !self.has_placeholder
    }

    /// Whether some interface uses DHCP or autoconf, in either IP family.
    pub fn uses_dhcp(&self) -> bool {
        self.interfaces.iter().any(Interface::uses_dhcp)
    }

    /// Whether the host may get addresses, routes or name servers that this model lacks.
    pub fn may_be_incomplete(&self) -> bool {
        self.has_unknown_parts || self.uses_dhcp()
    }

    /// The same for one IP family. DHCP or autoconf in the other family adds nothing to it.
    pub fn may_be_incomplete_in(&self, family: IpFamily) -> bool {
        let mut blocks = self.interfaces.iter().flat_map(Interface::active_blocks);
        self.has_unknown_parts || blocks.any(|block| block.family == family && block.is_automatic)
    }

    /// The static addresses of all interfaces, in the order of the file.
    pub fn addresses(&self) -> impl Iterator<Item = &Field<IpNet>> {
        let interfaces = self.interfaces.iter();
        interfaces.flat_map(|interface| &interface.addresses)
    }

    /// The static addresses by which other machines reach the host.
    pub fn uplink_addresses(&self) -> impl Iterator<Item = &Field<IpNet>> {
        let uplinks = self.interfaces.iter().filter(|each| each.is_uplink);
        uplinks.flat_map(|interface| &interface.addresses)
    }

    /// The names of the members of all bonds and bridges.
    pub fn port_names(&self) -> HashSet<&str> {
        let ports = self.interfaces.iter().flat_map(|each| &each.ports);
        ports.map(|port| port.as_str()).collect()
    }

    /// A device is one interface with no name, and a default route if it has a gateway.
    pub fn read_vsphere_device(device: &Cursor) -> Self {
        let mut network = Self::empty(&device.at);
        let mut interface = Interface::plain(&device.at);
        interface.is_uplink = true;
        for entry in device.get("ipAddrs").texts() {
            interface.addresses.extend(parse_device_address(&entry));
        }
        network.interfaces.push(interface);

        if let Some(gateway) = Route::parse_gateway(&device.get("gateway").text()) {
            network.routes.push(Route {
                destination: whole_family_of(gateway.value),
                gateway: Some(gateway),
                interface: String::new(),
            });
        }
        for server in device.get("nameservers").texts() {
            network.name_servers.extend(server.parse::<IpAddr>().ok());
        }
        network
    }
}

impl Route {
    pub fn is_default(&self) -> bool {
        self.destination.prefix_len() == 0
    }

    /// `0.0.0.0` and `::` mean that there is no gateway.
    fn parse_gateway(text: &Field<String>) -> Option<Field<IpAddr>> {
        let address: IpAddr = text.parse().ok()?;
        if address.is_unspecified() {
            return None;
        }
        Some(Field::new(address, text.at.clone()))
    }
}

/// Returns `0.0.0.0/0` or `::/0`.
fn whole_family_of(address: IpAddr) -> IpNet {
    IpNet::new(address, 0).unwrap_or_default().trunc()
}

/// An address with no valid prefix length stands alone.
fn parse_device_address(text: &Field<String>) -> Option<Field<IpNet>> {
    let (address, length) = text.split_once('/').unwrap_or((text, ""));
    let address: IpAddr = address.parse().ok()?;
    let length: Option<u8> = length.parse().ok();
    let network = length.and_then(|length| IpNet::new(address, length).ok());
    let network = network.unwrap_or(address.into());
    Some(Field::new(network, text.at.clone()))
}

/// A network, or a single address.
fn parse_destination(text: &str) -> Option<IpNet> {
    match text.split_once('/') {
        Some((address, length)) => IpNet::new(address.parse().ok()?, length.parse().ok()?).ok(),
        None => text.parse::<IpAddr>().ok().map(IpNet::from),
    }
}

/// An IPv6 address may have a zone, as in `fe80::1%eno1`.
fn parse_name_server(text: &str) -> Option<IpAddr> {
    match text.split_once('%') {
        Some((address, _zone)) => address.parse::<Ipv6Addr>().ok().map(IpAddr::from),
        None => text.parse().ok(),
    }
}
