//! Follows the `cname` lines.

use std::net::IpAddr;

use super::addresses::Source;
use super::{Dnsmasq, found};
use crate::diagnostic::prose::quote;
use crate::formats::site::UndecidedLine;
use crate::formats::site::dnsmasq::Alias;
use crate::site::dns::Lookup;

/// No working site has a longer chain of aliases.
const MAX_ALIASES: usize = 64;

impl Dnsmasq {
    /// An alias that starts with `*.` is a wildcard only in an authoritative zone.
    pub fn alias_for(&self, name: &str) -> Option<&Alias> {
        if let Some(alias) = self.alias_named(name) {
            return Some(alias);
        }
        if self.auth_zone_of(name).is_none() || self.index.hosts.contains_key(name) {
            return None;
        }
        let mut dots = name.match_indices('.');
        dots.find_map(|(dot, _)| self.alias_named(&format!("*{}", &name[dot..])))
    }

    pub(super) fn alias_named(&self, name: &str) -> Option<&Alias> {
        let position = *self.index.aliases.get(name)?;
        Some(&self.config.aliases[position])
    }

    /// The last alias of the chain that starts at `first`.
    pub fn last_alias<'a>(&'a self, first: &'a Alias) -> &'a Alias {
        let mut last = first;
        for _ in 0..MAX_ALIASES {
            match self.alias_named(&last.target) {
                Some(next) => last = next,
                None => break,
            }
        }
        last
    }

    /// The `address` line that the target of `alias` has in place of an exact record. dnsmasq does
    /// not follow an alias to it, so the reply has no address.
    pub fn unfollowed_target(&self, alias: &Alias) -> Option<Source<'_>> {
        if self.undecided_name(&alias.target).is_some() {
            return None;
        }
        let first = self.sources(&alias.target).into_iter().next()?;
        first.domain.is_some().then_some(first)
    }

    pub(super) fn follow_alias(&self, name: &str, first: &Alias) -> Lookup<IpAddr> {
        let last = self.last_alias(first);
        let target = &last.target;
        let at = first.place.location(&first.name);
        let sources = self.exact_sources(target);

        let mut lookup = if !sources.is_empty() {
            found(sources.iter().map(|each| each.address).collect(), &at)
        } else if let Some(line) = self.undecided_name(target) {
            Lookup::undecided(&line)
        } else if self.unfollowed_target(last).is_some() || self.keeps_local(target) {
            self.absent(&at)
        } else {
            let why = format!(
                "dnsmasq follows an alias only to a name that it knows, and the files lack {}; \
                 give that a `host-record`, or supply its hosts file",
                quote(target)
            );
            Lookup::undecided(&UndecidedLine::new(&at, why))
        };
        lookup.alias_of = Some(target.clone());
        if first.name != name {
            lookup.wildcard_over = first.name.strip_prefix("*.").map(str::to_owned);
        }
        lookup
    }
}
