//! A VPC rule that is being proposed.

use std::collections::BTreeSet;

use super::narrow::Narrowing;
use crate::net::{Addresses, Services};
use crate::platform::gcp::{Direction, NetworkId, VpcRule};

#[derive(Debug, Clone)]
pub struct Draft {
    pub name: String,
    pub direction: Direction,
    pub priority: u16,
    pub services: Services,
    /// Empty for every VM, in which case `local` narrows it.
    pub targets: BTreeSet<String>,
    pub local: Addresses,
    /// The other end: sources for ingress, destinations for egress.
    pub remote: Addresses,
    pub senders: BTreeSet<String>,
    /// The id and purpose of each flow that it opens.
    pub flows: Vec<(&'static str, &'static str)>,
    /// Each way in which it opens more than those need.
    pub excess: BTreeSet<String>,
    pub is_temporary: bool,
    /// The part of `remote` that is admitted because some of the cluster's VMs have no tag.
    pub node_range: Addresses,
    pub narrowing: Narrowing,
}

#[derive(Clone, Copy, PartialEq)]
enum Along {
    Peers,
    Targets,
    Services,
}

impl Draft {
    /// The source ranges and the destination ranges.
    pub fn ranges(&self) -> [&Addresses; 2] {
        if self.direction == Direction::Ingress {
            [&self.remote, &self.local]
        } else {
            [&self.local, &self.remote]
        }
    }

    pub fn to_rule(&self, network: &NetworkId) -> VpcRule {
        let [source_ranges, destination_ranges] = self.ranges().map(|ranges| ranges.cidrs().into());
        let [senders, targets] =
            [&self.senders, &self.targets].map(|tags| Vec::from_iter(tags.clone()).into());
        let rule = VpcRule::allow(
            self.name.clone(),
            network,
            self.direction,
            self.services.clone(),
        );
        VpcRule {
            priority: Some(self.priority),
            source_ranges,
            destination_ranges,
            senders,
            targets,
            ..rule
        }
    }

    pub fn purpose(&self) -> String {
        Vec::from_iter(self.flows.iter().map(|(_, purpose)| *purpose)).join("; ")
    }

    /// Two rules that differ in one respect only are one rule, which opens no more than they do.
    fn joins(&self, other: &Self, along: Along) -> bool {
        let kind = |draft: &Self| {
            (
                draft.direction,
                draft.targets.is_empty(),
                draft.remote.intersects(&Addresses::ipv6()),
            )
        };
        kind(self) == kind(other)
            && self.local == other.local
            && self.is_temporary == other.is_temporary
            && (along == Along::Peers
                || (&self.remote, &self.senders) == (&other.remote, &other.senders))
            && (along == Along::Targets || self.targets == other.targets)
            && (along == Along::Services || self.services == other.services)
    }

    pub fn absorb(&mut self, other: Self) {
        self.priority = self.priority.min(other.priority);
        self.services = self.services.or(&other.services);
        self.remote = self.remote.or(&other.remote);
        self.targets.extend(other.targets);
        self.node_range = self.node_range.or(&other.node_range);
        self.senders.extend(other.senders);
        self.excess.extend(other.excess);
        let flows = other
            .flows
            .into_iter()
            .filter(|(_, purpose)| self.flows.iter().all(|(_, own)| own != purpose));
        self.flows.extend(Vec::from_iter(flows));
        // Every VM is among those addresses already.
        if self.remote == Addresses::ipv4() {
            self.senders.clear();
        }
    }
}

pub fn merge(mut drafts: Vec<Draft>) -> Vec<Draft> {
    for along in [Along::Peers, Along::Targets, Along::Services] {
        drafts = drafts
            .into_iter()
            .fold(Vec::<Draft>::new(), |mut merged, draft| {
                match merged.iter_mut().find(|other| other.joins(&draft, along)) {
                    Some(other) => other.absorb(draft),
                    None => merged.push(draft),
                }
                merged
            });
    }
    drafts
}
