//! The addresses and servers that the block of an on-premises platform names.

use std::net::IpAddr;

use ipnet::IpNet;

use super::PlatformKind;
use crate::net::{Endpoint, parse_cidr, parse_range};
use crate::source::{Cursor, Field};

const DEFAULT_PROVISIONING_NETWORK: &str = "172.22.0.0/24";

#[derive(Debug, Default)]
pub struct Premises {
    /// The virtual IPs of the API, followed by those of the routers.
    pub virtual_ips: Vec<Field<IpAddr>>,
    /// The virtual IPs belong to a load balancer of the user's, which may be on any network.
    has_user_managed_balancer: bool,
    /// The nodes' static addresses. Each has the prefix length of its network, or `/32` or `/128`
    /// if the file gives none.
    pub node_addresses: Vec<Field<IpNet>>,
    pub vcenters: Vec<Field<Endpoint>>,
    /// Nutanix's Prism Central and Prism Elements.
    pub prisms: Vec<Field<Endpoint>>,
    /// The management controllers of bare-metal hosts.
    pub bmcs: Vec<Field<Endpoint>>,
    /// The bare-metal provisioning network, unless it is disabled.
    pub provisioning_network: Option<Field<IpNet>>,
}

impl Premises {
    pub(super) fn read(kind: PlatformKind, block: &Cursor) -> Self {
        let balancer_type = block.get("loadBalancer").get("type").text();
        let mut premises = Self {
            has_user_managed_balancer: balancer_type.is("UserManaged"),
            ..Self::default()
        };
        premises.read_virtual_ips(block, "apiVIPs", "apiVIP");
        premises.read_virtual_ips(block, "ingressVIPs", "ingressVIP");
        match kind {
            PlatformKind::VSphere => premises.read_vsphere(block),
            PlatformKind::Nutanix => premises.read_nutanix(block),
            PlatformKind::BareMetal => premises.read_bare_metal(block),
            _ => {}
        }
        premises
    }

    /// The virtual IPs that the nodes hold themselves. With a user's load balancer there are none.
    pub fn virtual_ips_on_nodes(&self) -> &[Field<IpAddr>] {
        if self.has_user_managed_balancer {
            &[]
        } else {
            &self.virtual_ips
        }
    }

    /// The deprecated key, which holds one address, counts only if the list is empty.
    fn read_virtual_ips(
        &mut self,
        block: &Cursor,
        list_key: &'static str,
        deprecated_key: &'static str,
    ) {
        let mut written = block.get(list_key).texts();
        let single = block.get(deprecated_key).text();
        if written.is_empty() {
            written.push(single);
        }
        self.virtual_ips
            .extend(written.into_iter().filter_map(parse_address));
    }

    fn read_vsphere(&mut self, block: &Cursor) {
        let vcenters = block.get("vcenters").items();
        let deprecated_server = block.get("vCenter");
        for vcenter in vcenters {
            self.vcenters.extend(read_server(&vcenter.get("server")));
        }
        self.vcenters.extend(read_server(&deprecated_server));

        for host in block.get("hosts").items() {
            for text in host.get("networkDevice").get("ipAddrs").texts() {
                self.node_addresses.extend(parse_with_prefix(text, None));
            }
        }
    }

    fn read_nutanix(&mut self, block: &Cursor) {
        let mut prisms = vec![block.get("prismCentral")];
        prisms.extend(block.get("prismElements").items());
        for prism in prisms {
            let address = prism.get("endpoint").get("address");
            self.prisms.extend(read_server(&address));
        }
    }

    fn read_bare_metal(&mut self, block: &Cursor) {
        let hosts = block.get("hosts").items();
        for host in &hosts {
            let address = host.get("bmc").get("address");
            self.bmcs.extend(read_server(&address));
        }
        self.provisioning_network = provisioning_network(block);
        for host in &hosts {
            let nmstate = host.get("networkConfig");
            self.node_addresses.extend(static_addresses(&nmstate));
        }
    }
}

fn provisioning_network(block: &Cursor) -> Option<Field<IpNet>> {
    let cidr = block.get("provisioningNetworkCIDR");
    let network = if cidr.exists() {
        cidr.parsed("a CIDR", parse_cidr)?
    } else {
        cidr.field(parse_range(DEFAULT_PROVISIONING_NETWORK)?)
    };
    if block.get("provisioningNetwork").text().is("Disabled") {
        return None;
    }
    Some(network.map(|range| range.trunc()))
}

/// The addresses in a bare-metal host's NMState. Of several interfaces, only those with a default
/// route count, because the others carry storage or other traffic.
fn static_addresses(nmstate: &Cursor) -> Vec<Field<IpNet>> {
    let uplinks = interfaces_with_default_route(nmstate);
    let interfaces = nmstate.get("interfaces").items();
    let mut addresses = Vec::new();
    for interface in &interfaces {
        if interfaces.len() > 1 && !uplinks.contains(&interface.get("name").text()) {
            continue;
        }
        let mut entries = interface.get("ipv4").get("address").items();
        entries.extend(interface.get("ipv6").get("address").items());
        for entry in entries {
            let ip = entry.get("ip").text();
            addresses.extend(parse_with_prefix(ip, entry.get("prefix-length").written()));
        }
    }
    addresses
}

fn interfaces_with_default_route(nmstate: &Cursor) -> Vec<String> {
    let mut names = Vec::new();
    for route in nmstate.get("routes").get("config").items() {
        if route.get("destination").text().ends_with("/0") {
            names.push(route.get("next-hop-interface").text().value);
        }
    }
    names
}

/// Reads an address with its prefix length, which follows a `/` or is given separately.
fn parse_with_prefix(text: Field<String>, separate_length: Option<&str>) -> Option<Field<IpNet>> {
    let written_length = match text.split_once('/') {
        Some((_, length)) => Some(length),
        None => separate_length,
    };
    let length: Option<u8> = written_length.and_then(|length| length.parse().ok());
    let Field { value: address, at } = parse_address(text)?;
    let network = length.and_then(|length| IpNet::new(address, length).ok());
    Some(Field::new(network.unwrap_or(address.into()), at))
}

/// Reads an address, and ignores any prefix length.
fn parse_address(text: Field<String>) -> Option<Field<IpAddr>> {
    let address = text.split('/').next()?.parse().ok()?;
    Some(Field::new(address, text.at))
}

/// Reads a bare host name, or a URL with any scheme, such as a BMC's `redfish://`. An IPMI address
/// is left out, because IPMI is not HTTP.
fn read_server(field: &Cursor) -> Option<Field<Endpoint>> {
    let text = field.text();
    let without_scheme = match text.split_once("://") {
        Some(("ipmi", _)) => return None,
        Some((_, rest)) => rest,
        None => &text,
    };
    let endpoint = Endpoint::parse(without_scheme)?;
    Some(Field::new(endpoint, text.at))
}
