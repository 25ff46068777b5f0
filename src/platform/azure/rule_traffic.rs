//! Turns the sources, destinations and services of a firewall rule or an NSG rule into packets.

use super::exports::resource::find_by_id;
use super::platform_addresses::{STORAGE_TAG, blob_hosts};
use super::{AzureResources, ResourceId, RuleAddress};
use crate::diagnostic::prose::quote;
use crate::firewall::Packets;
use crate::net::{Addresses, Names, Services};
use crate::source::{Doubts, PartialList};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleEnd {
    Source,
    Destination,
}

impl RuleEnd {
    /// All packets that have one of `addresses` at this end.
    fn packets_at(self, addresses: Addresses) -> Packets {
        let mut packets = Packets::all();
        match self {
            Self::Source => packets.source = addresses,
            Self::Destination => packets.destination = addresses,
        }
        packets
    }
}

pub fn packets_to_hosts(hosts: Names) -> Packets {
    Packets {
        host: hosts,
        destination: Addresses::ipv4(),
        ..Packets::all()
    }
}

/// The packets that a rule matches, or that its sources or its destinations alone match.
#[derive(Default)]
pub struct MatchedPackets {
    /// These are sure to match.
    pub must: Vec<Packets>,
    /// These may match as well.
    pub may: Vec<Packets>,
}

impl MatchedPackets {
    /// Looks up the IP groups and service tags in `list`, and logs a doubt for each unknown one.
    pub fn of_addresses(
        resources: &AzureResources,
        list: &PartialList<RuleAddress>,
        end: RuleEnd,
        doubts: &mut Doubts,
    ) -> Self {
        let mut resolved = ResolvedAddresses {
            may_be_any: list.may_have_more,
            ..ResolvedAddresses::default()
        };
        for address in &list.known {
            match address {
                RuleAddress::Range(range) => resolved.ranges.push(range),
                RuleAddress::NodeLabel(label) => resolved.node_labels.push(label),
                RuleAddress::IpGroup(id) => resolved.add_ip_group(resources, id, doubts),
                // An NSG has resolved these already, and in a firewall rule they match nothing.
                RuleAddress::Tag(tag) if RuleAddress::is_nsg_tag(tag) => {}
                RuleAddress::Tag(tag) => resolved.add_service_tag(resources, tag, doubts),
            }
        }
        resolved.into_packets(end)
    }

    fn must_and_may(&self) -> impl Iterator<Item = &Packets> + Clone {
        self.must.iter().chain(&self.may)
    }
}

/// A rule's sources or its destinations, with the IP groups and service tags looked up.
#[derive(Default)]
struct ResolvedAddresses<'a> {
    ranges: Vec<&'a Addresses>,
    node_labels: Vec<&'a str>,
    has_storage_tag: bool,
    /// The addresses of a service tag are not known.
    may_be_any_public: bool,
    /// An entry could not be read, or the members of an IP group are not known.
    may_be_any: bool,
}

impl<'a> ResolvedAddresses<'a> {
    fn add_ip_group(
        &mut self,
        resources: &'a AzureResources,
        id: &ResourceId,
        doubts: &mut Doubts,
    ) {
        let Some(group) = find_by_id(&resources.merged.ip_groups, id) else {
            self.may_be_any = true;
            doubts.add(format!(
                "the IP group {} was not supplied; export it with `az network ip-group list`",
                quote(id.name())
            ));
            return;
        };
        self.ranges.push(&group.addresses);
        if !group.doubts.is_empty() {
            self.may_be_any = true;
            let doubt = format!("in the IP group {}, {}", quote(id.name()), group.doubts);
            doubts.add(doubt);
        }
    }

    fn add_service_tag(&mut self, resources: &'a AzureResources, tag: &str, doubts: &mut Doubts) {
        self.has_storage_tag |= tag.eq_ignore_ascii_case(STORAGE_TAG);
        if let Some(addresses) = resources.service_tag(tag) {
            self.ranges.push(addresses);
            return;
        }
        self.may_be_any_public = true;
        doubts.add(format!(
            "the addresses of the service tag {} are not known; add `az network list-service-tags \
             --location REGION`",
            quote(tag)
        ));
    }

    fn into_packets(self, end: RuleEnd) -> MatchedPackets {
        let mut matched = MatchedPackets::default();
        if self.has_storage_tag && end == RuleEnd::Destination {
            matched.must.push(packets_to_hosts(blob_hosts()));
        }
        if !self.ranges.is_empty() {
            let addresses = Addresses::union(self.ranges);
            matched.must.push(end.packets_at(addresses));
        }
        if !self.node_labels.is_empty() {
            let mut from_nodes = RuleEnd::Source.packets_at(Addresses::ipv4());
            from_nodes.sender = Names::exactly(self.node_labels);
            matched.must.push(from_nodes);
        }

        if self.may_be_any {
            matched.may.push(Packets::all());
        } else if self.may_be_any_public {
            matched.may.push(end.packets_at(Addresses::public()));
        }
        matched
    }
}

/// A rule matches every combination of its sources, destinations and services.
pub struct RuleTraffic<'a> {
    pub sources: MatchedPackets,
    pub destinations: MatchedPackets,
    pub services: &'a PartialList<Services>,
}

impl RuleTraffic<'_> {
    /// What the rule is sure to match, provided that it applies at all.
    pub fn certain_packets(&self) -> Vec<Packets> {
        let services = Services::union(&self.services.known);
        combine(
            self.sources.must.iter(),
            self.destinations.must.iter(),
            &services,
        )
    }

    /// Everything that the rule could match.
    pub fn possible_packets(&self) -> Vec<Packets> {
        let services = if self.services.may_have_more {
            Services::all()
        } else {
            Services::union(&self.services.known)
        };
        combine(
            self.sources.must_and_may(),
            self.destinations.must_and_may(),
            &services,
        )
    }
}

fn combine<'p>(
    sources: impl Iterator<Item = &'p Packets>,
    destinations: impl Iterator<Item = &'p Packets> + Clone,
    services: &Services,
) -> Vec<Packets> {
    // Nearly every rule has just one combination.
    let mut combinations = Vec::with_capacity(1);
    for from in sources {
        for to in destinations.clone() {
            let packets = Packets {
                services: services.clone(),
                source: from.source.clone(),
                sender: from.sender.clone(),
                destination: to.destination.clone(),
                host: to.host.clone(),
                target: to.target.clone(),
            };
            if !packets.is_empty() {
                combinations.push(packets);
            }
        }
    }
    combinations
}
