//! The PTR records of an address.

use std::net::IpAddr;

use super::addresses::before_lease;
use super::index::positions;
use super::{Dnsmasq, found, synthetic};
use crate::formats::site::dnsmasq::{DomainAction, Lease};
use crate::site::dns::{Answer, Lookup, reverse_name};
use crate::source::Location;

impl Dnsmasq {
    /// What the files say, whether or not dnsmasq starts and the client can reach it.
    pub(super) fn names_in_files(&self, address: IpAddr) -> Lookup<String> {
        let config = &self.config;
        let owner = reverse_name(address);
        let pointers = positions(&self.index.pointers, &owner);
        if let Some(&first) = pointers.first() {
            let targets = pointers.iter().map(|&each| &config.pointers[each].target);
            let at = config.pointers[first].place.location(&owner);
            return found(targets.cloned().collect(), &at);
        }
        if let Some(&position) = self.index.host_at.get(&address) {
            let host = &config.hosts[position];
            let name = &host.names[0];
            return found(vec![name.clone()], &host.place.location(name));
        }
        if let Some(&position) = self.index.lease_at.get(&address) {
            return until_leased(&config.leases[position], address);
        }
        for synth in &config.synth_domains {
            if let Some(name) = synthetic::name_of(synth, address) {
                return found(vec![name], &synth.place.location(&synth.domain));
            }
        }

        let Some(at) = self.line_that_keeps_local(address, &owner) else {
            return Lookup::without_line(Answer::NotCovered);
        };
        // A machine that has a name and no fixed address may get this one.
        let mut leases = config.leases.iter();
        match leases.find(|lease| lease.name.is_some() && lease.addresses.is_empty()) {
            Some(lease) => until_leased(lease, address),
            None => self.absent(&at),
        }
    }

    /// Returns `None` if another server is asked for the PTR record.
    fn line_that_keeps_local(&self, address: IpAddr, owner: &str) -> Option<Location> {
        let mut local_line = None;
        for rule in self.rules_by_length(owner).into_iter().flatten() {
            match rule.action {
                DomainAction::Forward if !rule.domain.is_empty() => return None,
                DomainAction::KeepLocal => local_line = Some(rule.place.location(&rule.domain)),
                _ => {}
            }
        }
        let ranges = self.config.reverse_ranges.iter();
        for range in ranges.filter(|range| range.network.contains(&address)) {
            if range.action == DomainAction::Forward {
                return None;
            }
            local_line = Some(range.place.location(&range.network.to_string()));
        }

        let is_private = match address {
            IpAddr::V4(address) => address.is_private(),
            IpAddr::V6(address) => address.is_unique_local(),
        };
        match &self.config.bogus_priv {
            Some(place) if is_private && local_line.is_none() => Some(place.location("")),
            _ => local_line,
        }
    }
}

fn until_leased(lease: &Lease, address: IpAddr) -> Lookup<String> {
    let at = lease
        .place
        .location(lease.name.as_deref().unwrap_or_default());
    Lookup::undecided(&before_lease(&at, &address.to_string()))
}
