//! A host's static addresses and routes, from NMState. vSphere's simpler `networkDevice` is read
//! into the same form, so that one set of checks judges both.

use std::collections::HashSet;
use std::net::IpAddr;

use ipnet::IpNet;

use crate::net::parse_range;
use crate::source::{Cursor, Field, Location};

/// The values of `table-id` that mean the main routing table.
const MAIN_TABLES: [&str; 2] = ["0", "254"];

#[derive(Debug, Clone)]
pub struct HostNetwork {
    /// Where `networkConfig` or `networkDevice` is.
    pub at: Location,
    pub interfaces: Vec<Interface>,
    /// The routes of the main table.
    pub routes: Vec<Route>,
    /// In the order in which the host asks them.
    pub name_servers: Vec<IpAddr>,
    /// The host has no network configuration, or some interface uses DHCP or autoconf. So it may
    /// get addresses, routes and name servers that no file shows.
    pub is_dynamic: bool,
}

#[derive(Debug, Clone)]
pub struct Interface {
    pub at: Location,
    pub name: String,
    pub mac_address: Field<String>,
    /// It has a default route, or is the only interface. Others carry storage or other traffic.
    pub is_uplink: bool,
    /// The static addresses that take effect. One with no prefix length has `/32` or `/128`.
    pub addresses: Vec<Field<IpNet>>,
}

#[derive(Debug, Clone)]
pub struct Route {
    pub destination: IpNet,
    /// Without a gateway, the destination is on the interface's own link.
    pub gateway: Option<Field<IpAddr>>,
    /// The name of the interface.
    pub interface: String,
}

impl HostNetwork {
    pub fn read_nmstate(nmstate: &Cursor) -> Self {
        let written_routes = nmstate.get("routes").get("config").items();
        let routes: Vec<_> = written_routes.iter().filter_map(Route::read).collect();
        let default_routes = routes.iter().filter(|route| route.is_default());
        let uplinks: HashSet<_> = default_routes.map(|route| &route.interface).collect();

        let written_interfaces = nmstate.get("interfaces").items();
        let mut interfaces = Vec::new();
        for interface in &written_interfaces {
            let name = interface.get("name").text().value;
            interfaces.push(Interface {
                is_uplink: written_interfaces.len() == 1 || uplinks.contains(&name),
                addresses: read_static_addresses(interface),
                at: interface.at.clone(),
                mac_address: interface.get("mac-address").text(),
                name,
            });
        }
        Self {
            at: nmstate.at.clone(),
            interfaces,
            routes,
            is_dynamic: written_interfaces.is_empty() || written_interfaces.iter().any(is_dynamic),
            name_servers: read_addresses(&nmstate.get("dns-resolver").get("config").get("server")),
        }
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

    /// A device is one interface with no name, and a default route if it has a gateway.
    pub fn read_vsphere_device(device: &Cursor) -> Self {
        let mut addresses = Vec::new();
        for entry in device.get("ipAddrs").items() {
            addresses.extend(read_address(&entry, None));
        }
        let interface = Interface {
            at: device.at.clone(),
            name: String::new(),
            mac_address: Field::new(String::new(), device.at.clone()),
            is_uplink: true,
            addresses,
        };

        let mut routes = Vec::new();
        if let Some(gateway) = read_gateway(&device.get("gateway")) {
            routes.push(Route {
                destination: whole_family_of(gateway.value),
                gateway: Some(gateway),
                interface: String::new(),
            });
        }
        Self {
            at: device.at.clone(),
            interfaces: vec![interface],
            routes,
            is_dynamic: false,
            name_servers: read_addresses(&device.get("nameservers")),
        }
    }
}

impl Route {
    fn read(route: &Cursor) -> Option<Self> {
        let is_removed = route.get("state").text().is("absent");
        let table = route.get("table-id").written();
        if is_removed || table.is_some_and(|table| !MAIN_TABLES.contains(&table)) {
            return None;
        }
        Some(Self {
            destination: parse_range(&route.get("destination").text())?,
            gateway: read_gateway(&route.get("next-hop-address")),
            interface: route.get("next-hop-interface").text().value,
        })
    }

    pub fn is_default(&self) -> bool {
        self.destination.prefix_len() == 0
    }
}

/// Returns `0.0.0.0/0` or `::/0`.
fn whole_family_of(address: IpAddr) -> IpNet {
    IpNet::new(address, 0).unwrap_or_default().trunc()
}

fn read_addresses(list: &Cursor) -> Vec<IpAddr> {
    let texts = list.texts().into_iter();
    texts.filter_map(|text| text.parse().ok()).collect()
}

/// `0.0.0.0` and `::` mean that there is no gateway.
fn read_gateway(field: &Cursor) -> Option<Field<IpAddr>> {
    let address: IpAddr = field.text().parse().ok()?;
    if address.is_unspecified() {
        return None;
    }
    Some(field.field(address))
}

fn read_static_addresses(interface: &Cursor) -> Vec<Field<IpNet>> {
    let mut addresses = Vec::new();
    if !is_unset_or(&interface.get("state"), "up") {
        return addresses;
    }
    for family in [interface.get("ipv4"), interface.get("ipv6")] {
        if !is_static(&family) {
            continue;
        }
        for entry in family.get("address").items() {
            let length = entry.get("prefix-length").written();
            addresses.extend(read_address(&entry.get("ip"), length));
        }
    }
    addresses
}

fn is_dynamic(interface: &Cursor) -> bool {
    let families = [interface.get("ipv4"), interface.get("ipv6")];
    let mut enabled = families
        .iter()
        .filter(|family| is_unset_or(&family.get("enabled"), "true"));
    enabled.any(|family| !is_static(family))
}

/// Whether an `ipv4` or `ipv6` block is switched on, and takes no address from the network.
fn is_static(family: &Cursor) -> bool {
    is_unset_or(&family.get("enabled"), "true")
        && is_unset_or(&family.get("dhcp"), "false")
        && is_unset_or(&family.get("autoconf"), "false")
}

/// The value is read as text, because NMState takes a boolean in quotes too.
fn is_unset_or(value: &Cursor, expected: &str) -> bool {
    !value.exists() || value.text().eq_ignore_ascii_case(expected)
}

/// Reads an address with its prefix length, which follows a `/` or is given separately.
fn read_address(field: &Cursor, separate_length: Option<&str>) -> Option<Field<IpNet>> {
    let text = field.text();
    let (address, written_length) = match text.split_once('/') {
        Some((address, length)) => (address, Some(length)),
        None => (text.as_str(), separate_length),
    };
    let address: IpAddr = address.parse().ok()?;
    let length: Option<u8> = written_length.and_then(|length| length.parse().ok());
    let network = length.and_then(|length| IpNet::new(address, length).ok());
    Some(field.field(network.unwrap_or(address.into())))
}
