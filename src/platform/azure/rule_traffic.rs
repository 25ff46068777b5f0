//! Turns the sources, destinations and services of a firewall rule or an NSG rule into packets.

use super::exports::ip_group::IpGroup;
use super::exports::resource::find_by_id;
use super::platform_addresses::{STORAGE_TAG, blob_hosts};
use super::{AzureResources, ResourceId, RuleAddress};
use crate::diagnostic::prose::quote;
use crate::firewall::Packets;
use crate::net::{Addresses, Names, Services};
use crate::source::{Doubts, Listed};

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
        list: &Listed<RuleAddress>,
        end: RuleEnd,
        doubts: &mut Doubts,
    ) -> Self {
        let mut matched = Self::default();
        let mut ranges = Vec::new();
        let mut labels = Vec::new();
        let mut may_be_any_address = list.open;
        for address in &list.known {
            match address {
                RuleAddress::Range(range) => ranges.push(range),
                RuleAddress::NodeLabel(label) => labels.push(label),
                RuleAddress::IpGroup(id) => {
                    let group = find_by_id(&resources.merged.ip_groups, id);
                    let group = group.map(|group| &group.value);
                    if let Some(group) = group {
                        ranges.push(&group.addresses);
                    }
                    if let Some(doubt) = doubt_about_ip_group(id, group) {
                        doubts.0.push(doubt);
                        may_be_any_address = true;
                    }
                }
                // An NSG has resolved these already, and in a firewall rule they match nothing.
                RuleAddress::Tag(tag) if RuleAddress::is_nsg_tag(tag) => {}
                RuleAddress::Tag(tag) => {
                    if end == RuleEnd::Destination && address.is_tag(STORAGE_TAG) {
                        matched.must.push(packets_to_hosts(blob_hosts()));
                    }
                    if let Some(addresses) = resources.service_tag(tag) {
                        ranges.push(addresses);
                    } else {
                        doubts.0.push(doubt_about_service_tag(tag));
                        matched.may = vec![end.packets_at(Addresses::public())];
                    }
                }
            }
        }

        if !ranges.is_empty() {
            matched.must.push(end.packets_at(Addresses::union(ranges)));
        }
        if !labels.is_empty() {
            let mut from_nodes = RuleEnd::Source.packets_at(Addresses::ipv4());
            from_nodes.sender = Names::exactly(labels);
            matched.must.push(from_nodes);
        }
        if may_be_any_address {
            matched.may = vec![Packets::all()];
        }
        matched
    }

    fn must_and_may(&self) -> impl Iterator<Item = &Packets> + Clone {
        self.must.iter().chain(&self.may)
    }
}

fn doubt_about_ip_group(id: &ResourceId, group: Option<&IpGroup>) -> Option<String> {
    match group {
        Some(group) if group.doubts.is_empty() => None,
        Some(group) => Some(format!(
            "in the IP group {}, {}",
            quote(id.name()),
            group.doubts
        )),
        None => Some(format!(
            "the IP group {} was not supplied; export it with `az network ip-group list`",
            quote(id.name())
        )),
    }
}

fn doubt_about_service_tag(tag: &str) -> String {
    format!(
        "the addresses of the service tag {} are not known; add `az network list-service-tags \
         --location REGION`",
        quote(tag)
    )
}

/// A rule matches every combination of its sources, destinations and services.
pub struct RuleTraffic<'a> {
    pub sources: MatchedPackets,
    pub destinations: MatchedPackets,
    pub services: &'a Listed<Services>,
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
        let services = if self.services.open {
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
