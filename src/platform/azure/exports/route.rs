//! User-defined routes.

use std::fmt;

use ipnet::IpNet;

use super::address::{RuleAddress, parse_addresses};
use super::fields::{get_any, properties};
use crate::net::{Addresses, parse_range};
use crate::source::json::Json;

#[derive(Debug, PartialEq)]
pub struct UserRoute {
    pub prefix: RoutePrefix,
    pub next_hop: NextHop,
}

#[derive(Debug, PartialEq)]
pub enum RoutePrefix {
    Range(IpNet),
    ServiceTag(String),
    Unknown,
}

#[derive(Debug, Clone, PartialEq)]
pub enum NextHop {
    /// A firewall or another virtual appliance, with its address if that is known.
    Appliance(Option<Addresses>),
    /// The internet or the VNet, with nothing in between.
    Direct,
    /// The next hop type is `None`.
    Dropped,
    /// A gateway, or a type that could not be read. No export shows what happens there.
    Unknown,
}

impl UserRoute {
    pub fn read(resource: &Json) -> Self {
        let route = properties(resource);
        Self {
            prefix: parse_prefix(route.get("addressPrefix").text().unwrap_or_default()),
            next_hop: read_next_hop(route),
        }
    }

    /// Whether it is the route to 0.0.0.0/0.
    pub fn is_default(&self) -> bool {
        matches!(self.prefix, RoutePrefix::Range(IpNet::V4(range)) if range.prefix_len() == 0)
    }

    /// Whether its prefix is anything but a range that is known to leave some addresses out.
    pub fn may_cover_every_address(&self) -> bool {
        match self.prefix {
            RoutePrefix::Range(range) => range.prefix_len() == 0,
            RoutePrefix::ServiceTag(_) | RoutePrefix::Unknown => true,
        }
    }

    pub fn service_tag(&self) -> Option<&str> {
        match &self.prefix {
            RoutePrefix::ServiceTag(tag) => Some(tag),
            RoutePrefix::Range(_) | RoutePrefix::Unknown => None,
        }
    }
}

fn parse_prefix(text: &str) -> RoutePrefix {
    if let Some(range) = parse_range(text) {
        return RoutePrefix::Range(range);
    }
    match RuleAddress::parse(text) {
        Some(RuleAddress::Tag(tag)) => RoutePrefix::ServiceTag(tag),
        _ => RoutePrefix::Unknown,
    }
}

fn read_next_hop(route: &Json) -> NextHop {
    let hop_type = route.get("nextHopType").string().to_ascii_lowercase();
    match hop_type.as_str() {
        "virtualappliance" | "virtualapplianceecmp" => {
            let address = get_any(route, &["nextHopIpAddress", "next_hop_in_ip_address"]);
            NextHop::Appliance(address.text().and_then(parse_addresses))
        }
        "internet" | "vnetlocal" => NextHop::Direct,
        "none" => NextHop::Dropped,
        _ => NextHop::Unknown,
    }
}

impl fmt::Display for UserRoute {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.prefix {
            RoutePrefix::Range(range) => write!(f, "for {range}")?,
            RoutePrefix::ServiceTag(tag) => write!(f, "for {tag}")?,
            RoutePrefix::Unknown => write!(f, "for an unknown prefix")?,
        }
        match &self.next_hop {
            NextHop::Appliance(Some(address)) => write!(f, ", to {address}"),
            NextHop::Appliance(None) => write!(f, ", to an appliance"),
            NextHop::Direct => write!(f, ", direct"),
            NextHop::Dropped => write!(f, ", to None"),
            NextHop::Unknown => write!(f, ", to a gateway"),
        }
    }
}
