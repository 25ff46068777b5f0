//! The `bind` lines of a printed haproxy.cfg.

use std::net::{IpAddr, SocketAddr};

use super::front_addresses::{Finder, bound, has_two_of_a_family};
use crate::site::needs::Service;

/// The addresses on which a section listens.
pub enum Binding {
    EveryIpv4,
    /// Every address of both families.
    Every,
    Only(Vec<IpAddr>),
}

impl Binding {
    /// HAProxy does not start if its host lacks an address, so in any doubt it takes them all.
    pub fn of(finder: &Finder, services: &[Service]) -> Self {
        let site = finder.site;
        let mut addresses = Vec::new();
        for entrance in services
            .iter()
            .filter_map(|&each| site.needs.entrance(each))
        {
            let front = finder.addresses_for(entrance);
            let mut of_name = front.addresses.iter();
            let existing = bound(site, entrance.port);
            let is_doubtful = front.addresses.is_empty()
                || front.is_disputed
                || has_two_of_a_family(&front.addresses)
                || of_name.any(|&address| finder.is_at_machine(address))
                || existing.iter().any(IpAddr::is_unspecified);
            if is_doubtful && uses_ipv6(finder) {
                return Self::Every;
            }
            if is_doubtful {
                return Self::EveryIpv4;
            }
            addresses.extend(front.addresses);
        }
        addresses.sort();
        addresses.dedup();
        Self::Only(addresses)
    }

    pub fn lines(&self, port: u16) -> String {
        match self {
            Self::EveryIpv4 => format!("    bind *:{port}\n"),
            Self::Every => format!("    bind :::{port} v4v6\n"),
            Self::Only(addresses) => {
                let sockets = addresses.iter().map(|&each| SocketAddr::new(each, port));
                sockets.map(|each| format!("    bind {each}\n")).collect()
            }
        }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Only(these), Self::Only(those)) => these.iter().any(|each| those.contains(each)),
            _ => true,
        }
    }
}

fn uses_ipv6(finder: &Finder) -> bool {
    let site = finder.site;
    let mut addresses = Vec::new();
    for entrance in &site.needs.entrances {
        addresses.extend(finder.addresses_for(entrance).addresses);
        addresses.extend(site.addresses_at(entrance));
    }
    if let Some(cluster) = site.ocp4() {
        let networks = cluster.config.networking.machine.iter();
        addresses.extend(networks.map(|network| network.addr()));
    }
    addresses.iter().any(IpAddr::is_ipv6)
}
