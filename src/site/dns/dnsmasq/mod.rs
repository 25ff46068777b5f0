//! What dnsmasq answers.
//!
//! An alias comes first, then the exact names, then `synth-domain`, and last the longest domain of
//! the `address`, `local` and `server` lines.

mod addresses;
mod aliases;
mod dead_lines;
mod index;
mod listening;
mod pointers;
mod synthetic;
#[cfg(test)]
mod tests;

use std::net::IpAddr;
use std::sync::Arc;

use self::index::Index;
use super::{Answer, HostRecord, Lookup, NameService};
use crate::formats::site::dnsmasq::{self, Config, DomainAction, OptionLine};
use crate::formats::site::{Includes, NotLoaded, Remarks, UndecidedLine};
use crate::net::Addresses;
use crate::source::{File, Location};

#[derive(Debug, Default)]
pub struct Dnsmasq {
    pub remarks: Remarks,
    pub config: Config,
    index: Index,
}

impl Dnsmasq {
    pub fn load(files: &[Arc<File>], includes: &mut Includes) -> Result<Self, NotLoaded> {
        let (config, remarks) = dnsmasq::read(files, includes)?;
        Ok(Self {
            remarks,
            index: Index::of(&config),
            config,
        })
    }

    /// The answer for a name that the files lack, and that the line `at` keeps from other servers.
    fn absent<T>(&self, at: &Location) -> Lookup<T> {
        let config = &self.config;
        let mut missing = config.missing_hosts.iter().chain(&config.missing_options);
        if let Some(line) = missing.next() {
            return Lookup::undecided(line);
        }
        let mut lookup = Lookup::new(Answer::Absent, at);
        if config.lacks_system_hosts {
            let why = "the record may be in the /etc/hosts of dnsmasq's host; supply that file as \
                       etc/hosts, or write `no-hosts`";
            if self.seems_to_serve_system_hosts() {
                return Lookup::undecided(&UndecidedLine::new(at, why));
            }
            lookup.doubt = Some(why);
        }
        lookup
    }

    /// Few configurations say `no-hosts`, so its lack alone does not show that the file matters.
    fn seems_to_serve_system_hosts(&self) -> bool {
        let config = &self.config;
        if config.has_unused_hosts_file {
            return true;
        }
        let mut hosts = config.hosts.iter();
        if config.expand_hosts.is_some() && !hosts.any(|host| host.place.is_in_hosts_file()) {
            return true;
        }
        let mut rules = config.domain_rules.iter();
        config.hosts.is_empty() && !rules.any(|rule| matches!(rule.action, DomainAction::Answer(_)))
    }
}

impl NameService for Dnsmasq {
    fn addresses(&self, name: &str, client: &Addresses) -> Lookup<IpAddr> {
        let lookup = self.blame_for_name(name, self.addresses_in_files(name));
        self.as_received(lookup, client)
    }

    fn names(&self, address: IpAddr, client: &Addresses) -> Lookup<String> {
        let lookup = self.blame_for_address(address, self.names_in_files(address));
        self.as_received(lookup, client)
    }

    /// Public files name their nodes with `address` and `dhcp-host` too, so those count.
    fn hosts_in(&self, domain: &str) -> Vec<HostRecord> {
        let mut records = Vec::new();
        let mut add = |name: &str, addresses: &[IpAddr], place: &OptionLine| {
            let Some((label, parent)) = name.split_once('.') else {
                return;
            };
            if parent != domain || label.contains('*') || self.index.aliases.contains_key(name) {
                return;
            }
            records.extend(addresses.iter().map(|&address| HostRecord {
                name: name.to_owned(),
                address,
                at: place.location(name),
            }));
        };
        for host in &self.config.hosts {
            for name in &host.names {
                add(name, &host.addresses, &host.place);
            }
        }
        for rule in &self.config.domain_rules {
            if let DomainAction::Answer(address) = rule.action {
                add(&rule.domain, &[address], &rule.place);
            }
        }
        for lease in &self.config.leases {
            if let Some(name) = index::leased_name(&self.config, lease) {
                add(&name, &lease.addresses, &lease.place);
            }
        }
        records
    }
}

fn found<T: Ord>(mut records: Vec<T>, at: &Location) -> Lookup<T> {
    records.sort();
    records.dedup();
    Lookup::new(Answer::Found(records), at)
}
