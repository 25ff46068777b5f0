//! The lines that load, and do not give the record that they were written for.
//!
//! A name that is absent because of such a line counts as broken. So the answer points at the line,
//! and the check that knows the cure reports it in place of the general one.

use std::net::IpAddr;

use super::Dnsmasq;
use super::index::positions;
use crate::diagnostic::prose::quote;
use crate::formats::site::dnsmasq::{OptionLine, Pointer};
use crate::site::dns::{Answer, Lookup};

impl Dnsmasq {
    pub(super) fn blame_for_name(&self, name: &str, lookup: Lookup<IpAddr>) -> Lookup<IpAddr> {
        if lookup.answer != Answer::Absent {
            return lookup;
        }
        let Some((place, cause)) = self.dead_line_for(name) else {
            return lookup;
        };
        Lookup {
            answer: Answer::Broken(format!("{} has no address, because {cause}", quote(name))),
            at: Some(place.location(name)),
            ..lookup
        }
    }

    fn dead_line_for(&self, name: &str) -> Option<(&OptionLine, &'static str)> {
        if let Some(first) = self.alias_for(name) {
            let alias = self.last_alias(first);
            self.unfollowed_target(alias)?;
            let cause = "dnsmasq does not follow a `cname` to an `address` line";
            return Some((&alias.place, cause));
        }
        if let Some(&position) = positions(&self.index.hosts, name).first() {
            let cause = "its `host-record` has no valid IP address";
            return Some((&self.config.hosts[position].place, cause));
        }
        let mut stars = name.match_indices('.').map(|(dot, _)| &name[dot..]);
        let place = stars.find_map(|ending| self.line_named(&format!("*{ending}")))?;
        Some((place, "`*` is not a wildcard in this line"))
    }

    fn line_named(&self, name: &str) -> Option<&OptionLine> {
        let hosts = positions(&self.index.hosts, name).iter();
        let mut hosts = hosts.map(|&position| &self.config.hosts[position]);
        match hosts.find(|host| !host.addresses.is_empty()) {
            Some(host) => Some(&host.place),
            None => self.alias_named(name).map(|alias| &alias.place),
        }
    }

    pub(super) fn blame_for_address(
        &self,
        address: IpAddr,
        lookup: Lookup<String>,
    ) -> Lookup<String> {
        match self.unreversed_pointer(address) {
            Some(pointer) if lookup.answer == Answer::Absent => {
                let why = format!("the `ptr-record` of {address} is not reversed");
                Lookup::new(Answer::Broken(why), &pointer.place.location(&pointer.owner))
            }
            _ => lookup,
        }
    }

    /// The `ptr-record` that starts with `192.168.10.21`, or with `192.168.10.21.in-addr.arpa`.
    pub fn unreversed_pointer(&self, address: IpAddr) -> Option<&Pointer> {
        let owners = [address.to_string(), format!("{address}.in-addr.arpa")];
        let mut found = owners
            .iter()
            .flat_map(|owner| positions(&self.index.pointers, owner));
        found
            .next()
            .map(|&position| &self.config.pointers[position])
    }
}
