//! Finds the lines for a name or an address without a search.

use std::collections::HashMap;
use std::net::IpAddr;

use crate::formats::site::dnsmasq::{Config, Lease};

/// Each value is a position in the list of that kind in [`Config`].
#[derive(Debug, Default)]
pub struct Index {
    pub hosts: HashMap<String, Vec<usize>>,
    /// The first line that has each address, which gives its PTR record.
    pub host_at: HashMap<IpAddr, usize>,
    pub aliases: HashMap<String, usize>,
    pub pointers: HashMap<String, Vec<usize>>,
    /// Only the leases that have a name are in these two.
    pub leases: HashMap<String, usize>,
    pub lease_at: HashMap<IpAddr, usize>,
    pub domain_rules: HashMap<String, Vec<usize>>,
    /// The domain rules that start with `*`, by what follows it.
    pub star_rules: HashMap<String, Vec<usize>>,
}

impl Index {
    pub fn of(config: &Config) -> Self {
        let mut index = Self::default();
        for (position, host) in config.hosts.iter().enumerate() {
            for name in &host.names {
                add(&mut index.hosts, name, position);
            }
            if !host.names.is_empty() {
                for &address in &host.addresses {
                    index.host_at.entry(address).or_insert(position);
                }
            }
        }
        for (position, alias) in config.aliases.iter().enumerate() {
            index.aliases.entry(alias.name.clone()).or_insert(position);
        }
        for (position, pointer) in config.pointers.iter().enumerate() {
            add(&mut index.pointers, &pointer.owner, position);
        }
        for (position, lease) in config.leases.iter().enumerate() {
            let Some(name) = leased_name(config, lease) else {
                continue;
            };
            index.leases.entry(name).or_insert(position);
            for &address in &lease.addresses {
                index.lease_at.entry(address).or_insert(position);
            }
        }
        for (position, rule) in config.domain_rules.iter().enumerate() {
            match rule.domain.strip_prefix('*') {
                Some(ending) => add(&mut index.star_rules, ending, position),
                None => add(&mut index.domain_rules, &rule.domain, position),
            }
        }
        index
    }
}

/// The name that a `dhcp-host` has once its lease is taken.
pub fn leased_name(config: &Config, lease: &Lease) -> Option<String> {
    let name = lease.name.as_ref()?;
    match config.domain_at(lease.addresses.first().copied()) {
        Some(domain) if !name.contains('.') => Some(format!("{name}.{domain}")),
        _ => Some(name.clone()),
    }
}

pub fn positions<'a>(map: &'a HashMap<String, Vec<usize>>, key: &str) -> &'a [usize] {
    map.get(key).map(Vec::as_slice).unwrap_or_default()
}

fn add(map: &mut HashMap<String, Vec<usize>>, key: &str, position: usize) {
    map.entry(key.to_owned()).or_default().push(position);
}
