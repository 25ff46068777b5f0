//! Virtual networks, subnets, route tables and routes.

use ipnet::IpNet;

use super::id::{ResourceId, fields, key_in};
use super::peering::Peering;
use super::policy::Link;
use super::rule_spec::{Address, range};
use crate::net::{Addresses, parse_range};
use crate::source::json::Json;

/// A field that holds one range, or a list of them.
pub fn prefixes(object: &Json, keys: &[&str]) -> Vec<IpNet> {
    let value = object.get(key_in(object, keys));
    value
        .text()
        .into_iter()
        .chain(value.texts())
        .filter_map(parse_range)
        .collect()
}

#[derive(Debug, PartialEq)]
pub struct Vnet {
    /// Its own ranges and its connected peers', to which a system route leads.
    pub ranges: Vec<IpNet>,
    pub peerings: Vec<Peering>,
    pub has_custom_dns: bool,
    /// Its peerings are listed, as they are not in a template or Terraform.
    pub shows_peers: bool,
}

impl Vnet {
    pub fn read(resource: &Json) -> Self {
        let vnet = fields(resource);
        let peerings = Vec::from_iter(
            vnet.get("virtualNetworkPeerings")
                .items()
                .iter()
                .map(Peering::read),
        );
        let mut ranges = prefixes(vnet.get("addressSpace"), &["addressPrefixes"]);
        ranges.extend(prefixes(vnet, &["address_space"]));
        ranges.extend(
            peerings
                .iter()
                .filter(|peering| peering.is_connected())
                .flat_map(|peering| &peering.ranges),
        );
        let servers = [
            vnet.get("dhcpOptions").get("dnsServers"),
            vnet.get("dns_servers"),
        ];
        Self {
            ranges,
            peerings,
            has_custom_dns: servers
                .iter()
                .flat_map(|list| list.items())
                .any(|server| !server.is("168.63.129.16")),
            shows_peers: vnet.has("virtualNetworkPeerings"),
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Subnet {
    pub ranges: Vec<IpNet>,
    pub nsg: Link,
    pub route_table: Link,
    /// Traffic to Azure Storage goes straight there, whatever the routes say.
    pub has_storage_endpoint: bool,
    pub has_nat_gateway: bool,
}

impl Subnet {
    pub fn read(resource: &Json) -> Self {
        let subnet = fields(resource);
        let mut services = subnet
            .get("serviceEndpoints")
            .items()
            .iter()
            .filter_map(|each| each.get("service").text().or(each.text()));
        Self {
            ranges: prefixes(subnet, &["addressPrefixes", "addressPrefix"]),
            nsg: Link::read(subnet, &["networkSecurityGroup", "security_group"]),
            route_table: Link::read(subnet, &["routeTable", "route_table_id"]),
            has_nat_gateway: subnet.has("natGateway"),
            has_storage_endpoint: services.any(|service| {
                service
                    .to_ascii_lowercase()
                    .starts_with("microsoft.storage")
            }),
        }
    }
}

/// A route table or an NSG, whose entries are resources of their own.
#[derive(Debug, PartialEq)]
pub struct Table {
    /// Those that it says it is attached to.
    pub subnets: Vec<ResourceId>,
    pub takes_bgp_routes: bool,
    /// Its list of entries could not be read.
    pub is_unread: bool,
}

impl Table {
    pub fn read(resource: &Json, entries: &Json) -> Self {
        let table = fields(resource);
        Self {
            subnets: table
                .get("subnets")
                .items()
                .iter()
                .filter_map(ResourceId::linked)
                .collect(),
            takes_bgp_routes: !table.get("disableBgpRoutePropagation").is_true()
                && *table.get("bgp_route_propagation_enabled") != Json::Bool(false),
            is_unread: !matches!(entries, Json::Null | Json::List(_)),
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Prefix {
    Range(IpNet),
    Tag(String),
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub enum NextHop {
    /// Its address, if that is known.
    Appliance(Option<Addresses>),
    Direct,
    Dropped,
    /// A gateway, or a type that could not be read.
    Elsewhere,
}

#[derive(Debug, PartialEq)]
pub struct Route {
    pub prefix: Prefix,
    pub next_hop: NextHop,
}

impl Route {
    pub fn read(resource: &Json) -> Self {
        let route = fields(resource);
        let prefix = route.get("addressPrefix").text().unwrap_or_default();
        let prefix = match (parse_range(prefix), Address::parse(prefix)) {
            (Some(range), _) => Prefix::Range(range),
            (None, Some(Address::Tag(tag))) => Prefix::Tag(tag),
            _ => Prefix::Unknown,
        };
        let address = route
            .get(key_in(
                route,
                &["nextHopIpAddress", "next_hop_in_ip_address"],
            ))
            .text()
            .and_then(range);
        let next_hop = match route
            .get("nextHopType")
            .string()
            .to_ascii_lowercase()
            .as_str()
        {
            "virtualappliance" | "virtualapplianceecmp" => NextHop::Appliance(address),
            "internet" | "vnetlocal" => NextHop::Direct,
            "none" => NextHop::Dropped,
            _ => NextHop::Elsewhere,
        };
        Self { prefix, next_hop }
    }
}

impl std::fmt::Display for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.prefix {
            Prefix::Range(range) => write!(f, "for {range}"),
            Prefix::Tag(tag) => write!(f, "for {tag}"),
            Prefix::Unknown => write!(f, "for a prefix that is not known"),
        }?;
        match &self.next_hop {
            NextHop::Appliance(Some(address)) => write!(f, ", to {address}"),
            NextHop::Appliance(None) => write!(f, ", to an appliance"),
            NextHop::Direct => write!(f, ", direct"),
            NextHop::Dropped => write!(f, ", to None"),
            NextHop::Elsewhere => write!(f, ", to a gateway"),
        }
    }
}

impl Route {
    /// Whether it is the route to 0.0.0.0/0.
    pub fn is_default(&self) -> bool {
        matches!(self.prefix, Prefix::Range(range) if range.prefix_len() == 0 && range.addr().is_ipv4())
    }
}
