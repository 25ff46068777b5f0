//! Plans the new entries for one direction of one ACL: few of them, each with a free number.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::changes::{Changes, NewEntry};
use super::needs::DeniedTraffic;
use super::opening::Opening;
use crate::firewall::Action;
use crate::net::Addresses;
use crate::platform::aws::resources::acl::{AclEntry, Direction, NetworkAcl};
use crate::platform::aws::vpc::Vpc;

/// How many entries an ACL may have in each direction, unless the account has asked for more.
pub const DEFAULT_QUOTA: usize = 20;
/// It leaves room for later entries in between.
const NUMBER_STEP: u16 = 10;

/// One direction of one ACL.
pub struct AclSide<'a> {
    pub vpc: &'a Vpc,
    pub acl: &'a NetworkAcl,
    pub direction: Direction,
    /// What has been proposed for other clusters.
    pub earlier: &'a Changes,
}

/// What may be opened beyond the flows' needs, to make two entries into one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Widening {
    /// The addresses of the VPC that are in no subnet.
    UnusedAddresses,
    /// Any private addresses between two ranges.
    PrivateAddresses,
    /// Also the ports between two spans, for a private range.
    Ports,
}

impl AclSide<'_> {
    /// Traffic gets no entry if no number is free ahead of the deny that stops it.
    pub fn plan(&self, denied: &DeniedTraffic) -> Vec<NewEntry> {
        let taken = self.taken_numbers();
        let mut openings = Opening::all_for(denied);
        openings.retain(|opening| {
            !self.was_proposed(opening) && free_number(&taken, opening.denied_at).is_some()
        });

        let room = DEFAULT_QUOTA.saturating_sub(self.entry_count());
        let mut entries = Vec::new();
        for widening in [
            Widening::UnusedAddresses,
            Widening::PrivateAddresses,
            Widening::Ports,
        ] {
            openings = self.merged(openings, widening);
            entries = self.numbered(&openings);
            if entries.len() == openings.len() && entries.len() <= room {
                break;
            }
        }
        entries
    }

    /// How many entries count towards the quota already. Those for IPv6 have their own.
    pub fn entry_count(&self) -> usize {
        self.exported_entries().count() + self.earlier_entries().count()
    }

    fn exported_entries(&self) -> impl Iterator<Item = &AclEntry> {
        let entries = self.acl.entries.iter();
        entries.filter(|entry| entry.direction == self.direction)
    }

    fn earlier_entries(&self) -> impl Iterator<Item = &NewEntry> {
        let entries = self.earlier.entries.iter();
        entries.filter(|entry| entry.acl_id == self.acl.id && entry.direction == self.direction)
    }

    fn was_proposed(&self, opening: &Opening) -> bool {
        self.earlier_entries()
            .any(|entry| entry.number < opening.denied_at && entry.opening.covers(opening))
    }

    fn taken_numbers(&self) -> BTreeSet<u16> {
        let mut taken = BTreeSet::new();
        taken.extend(self.exported_entries().map(|entry| entry.number));
        taken.extend(self.earlier_entries().map(|entry| entry.number));
        for &(direction, number) in &self.acl.ipv6_numbers {
            if direction == self.direction {
                taken.insert(number);
            }
        }
        taken
    }

    /// Joins neighbours, first by their ranges and then by their ports, until none can be joined.
    fn merged(&self, mut openings: Vec<Opening>, widening: Widening) -> Vec<Opening> {
        let other_subnets = self.addresses_of_other_subnets();
        loop {
            let count = openings.len();
            openings = without_covered(openings);

            openings.sort_by_key(|each| (each.denied_at, each.service, each.range));
            join_neighbours(&mut openings, |a, b| {
                let joined = Addresses::from(a.range_with(b));
                let added = joined.minus(&a.range.into()).minus(&b.range.into());
                let may_be_added = match widening {
                    Widening::UnusedAddresses => {
                        self.vpc.addresses.covers(&added) && !other_subnets.intersects(&added)
                    }
                    Widening::PrivateAddresses | Widening::Ports => self.is_private(&added),
                };
                a.service == b.service && may_be_added
            });

            openings.sort_by_key(|each| (each.denied_at, each.range, each.service));
            join_neighbours(&mut openings, |a, b| {
                let ports_touch = b.service.first_port <= a.service.last_port.saturating_add(1);
                let may_add_ports = widening == Widening::Ports && self.is_private(&a.range.into());
                a.range == b.range && (ports_touch || may_add_ports)
            });

            if openings.len() == count {
                return openings;
            }
        }
    }

    /// An ACL that has one subnet never sees that subnet's addresses at the other end.
    fn addresses_of_other_subnets(&self) -> Addresses {
        let subnets = self.vpc.resources.subnets.iter();
        subnets
            .filter(|subnet| self.acl.subnet_ids != [subnet.id.as_str()])
            .filter_map(|subnet| subnet.range)
            .collect()
    }

    fn is_private(&self, addresses: &Addresses) -> bool {
        Addresses::private()
            .or(&self.vpc.addresses)
            .covers(addresses)
    }

    /// The openings must be in the order of their denies, as the earliest has the fewest numbers.
    fn numbered(&self, openings: &[Opening]) -> Vec<NewEntry> {
        let mut taken = self.taken_numbers();
        let mut entries = Vec::new();
        for opening in openings {
            let Some(number) = free_number(&taken, opening.denied_at) else {
                continue;
            };
            taken.insert(number);
            entries.push(NewEntry {
                acl_id: self.acl.id.clone(),
                acl_variable: None,
                direction: self.direction,
                number,
                overridden: self.denies_overridden_by(opening, number),
                opening: opening.clone(),
            });
        }
        entries.sort_by_key(|entry| entry.number);
        entries
    }

    fn denies_overridden_by(&self, opening: &Opening, number: u16) -> Vec<u16> {
        let mut numbers = Vec::new();
        for entry in self.exported_entries() {
            if entry.action == Action::Deny
                && entry.number > number
                && entry.addresses.intersects(&opening.range.into())
                && entry.services.intersects(&opening.service.services())
            {
                numbers.push(entry.number);
            }
        }
        numbers
    }
}

/// A number between the deny and the entry before it, so that the earlier denies keep their effect.
/// If there is none, it is the nearest free one.
fn free_number(taken: &BTreeSet<u16>, denied_at: u16) -> Option<u16> {
    let previous = taken.range(..denied_at).next_back().copied().unwrap_or(0);
    let round_number = (previous / NUMBER_STEP + 1) * NUMBER_STEP;
    if round_number < denied_at {
        return Some(round_number);
    }
    (1..denied_at).rfind(|number| !taken.contains(number))
}

fn without_covered(mut openings: Vec<Opening>) -> Vec<Opening> {
    // In this order, an opening can be made needless only by one that comes before it.
    openings.sort_by_key(|each| {
        let port_count = each.service.last_port - each.service.first_port;
        (each.denied_at, each.range.prefix_len(), Reverse(port_count))
    });
    let mut kept: Vec<Opening> = Vec::new();
    for opening in openings {
        match kept.iter_mut().find(|wider| wider.covers(&opening)) {
            Some(wider) => wider.absorb(&opening),
            None => kept.push(opening),
        }
    }
    kept
}

/// Openings that different entries deny stay apart, so that each overrides as little as it can.
fn join_neighbours(openings: &mut Vec<Opening>, may_join: impl Fn(&Opening, &Opening) -> bool) {
    openings.dedup_by(|next, previous| {
        let is_joined = previous.denied_at == next.denied_at
            && previous.service.protocol == next.service.protocol
            && may_join(previous, next);
        if is_joined {
            previous.absorb(next);
        }
        is_joined
    });
}
