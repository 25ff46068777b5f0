//! `site`: facts that the installer's files do not hold.

use std::collections::BTreeMap;
use std::net::IpAddr;

use ipnet::IpNet;

use super::replace;
use crate::net::{Addresses, Endpoint, parse_range};
use crate::source::{Cursor, Field};

#[derive(Debug, Clone, Default)]
pub struct Site {
    /// In use already, by name.
    pub networks: BTreeMap<String, Field<IpNet>>,
    pub control_plane_subnet: Option<Field<IpNet>>,
    pub compute_subnet: Option<Field<IpNet>>,
    /// Where the install host and users connect from.
    pub clients: Vec<IpNet>,
    /// Names are never resolved otherwise. A key may start with `*.`.
    addresses: BTreeMap<String, Vec<IpNet>>,
    /// The nodes' addresses, by host name.
    pub hosts: BTreeMap<String, Field<IpAddr>>,
    /// What the nodes call themselves, by host name.
    pub host_names: BTreeMap<String, String>,
    /// Required as well.
    pub endpoints: Vec<Field<Endpoint>>,
}

impl Site {
    pub(super) fn read(&mut self, site: &Cursor) {
        for (name, network) in site.get("networks").entries() {
            self.networks
                .extend(range(&network).map(|network| (name, network)));
        }
        let subnets = site.get("subnets");
        self.control_plane_subnet =
            range(&subnets.get("control-plane")).or(self.control_plane_subnet.take());
        self.compute_subnet = range(&subnets.get("compute")).or(self.compute_subnet.take());
        subnets.close(&[]);
        replace(&mut self.clients, &site.get("clients"), |item| {
            Some(range(item)?.value)
        });
        for (name, list) in site.get("addresses").entries() {
            replace(
                self.addresses.entry(name.to_ascii_lowercase()).or_default(),
                &list,
                |item| Some(range(item)?.value),
            );
        }
        for (name, host) in site.get("hosts").entries() {
            self.host_names.extend(
                host.get("fqdn")
                    .text()
                    .given()
                    .map(|fqdn| (name.clone(), fqdn.value.clone())),
            );
            self.hosts.extend(
                host.get("ip")
                    .parsed("an address", |text| text.parse().ok())
                    .map(|ip| (name, ip)),
            );
            host.close(&[]);
        }
        replace(&mut self.endpoints, &site.get("endpoints"), |item| {
            item.parsed("an http or https URL", Endpoint::parse)
        });
        site.close(&[]);
    }

    pub fn subnets(&self) -> impl Iterator<Item = &Field<IpNet>> {
        self.control_plane_subnet.iter().chain(&self.compute_subnet)
    }

    /// The name's own entry, else that of the closest wildcard.
    pub fn resolve(&self, name: &str) -> Option<Addresses> {
        let wildcards = name
            .match_indices('.')
            .map(|(dot, _)| format!("*{}", &name[dot..]));
        let mut entries = std::iter::once(name.to_owned())
            .chain(wildcards)
            .filter_map(|key| self.addresses.get(&key));
        entries
            .find(|ranges| !ranges.is_empty())
            .map(|ranges| ranges.iter().copied().collect())
    }

    /// Every address that the nodes must reach or be reached from, with what it belongs to.
    pub fn known_addresses(&self) -> impl Iterator<Item = (&str, &IpNet)> {
        let hosts = self
            .addresses
            .iter()
            .flat_map(|(name, ranges)| ranges.iter().map(move |range| (name.as_str(), range)));
        hosts.chain(self.clients.iter().map(|range| ("site.clients", range)))
    }
}

fn range(cursor: &Cursor) -> Option<Field<IpNet>> {
    cursor.parsed("an address or a CIDR", parse_range)
}
