//! Works out which packets a policy rule matches.
//!
//! Some conditions, such as an address group, refer to things that no export shows. So a rule has
//! packets that it is certain to match, and a wider set that it possibly matches.

use super::vpc_rule::read_service;
use crate::diagnostic::prose::quote;
use crate::firewall::Packets;
use crate::flows::ANY_VM;
use crate::net::{Addresses, Names, Services, parse_range};
use crate::platform::gcp::addresses;
use crate::source::json::Json;
use crate::source::{Doubts, PartialList};

/// The reasons why it is not certain what a rule matches.
#[derive(Default)]
pub struct PolicyDoubts {
    /// Fields whose values could not be read.
    pub unreadable: Doubts,
    /// Conditions that were read, but depend on something that is not in the export.
    pub undecidable: Doubts,
}

impl PolicyDoubts {
    fn is_empty(&self) -> bool {
        self.unreadable.is_empty() && self.undecidable.is_empty()
    }

    pub fn describe(&self) -> String {
        let mut doubts = self.undecidable.clone();
        doubts.add_all(&self.unreadable);
        doubts.to_string()
    }
}

/// The least and the most that a rule, or one of its conditions, matches.
#[derive(Default)]
pub struct MatchBounds<T> {
    pub certain: T,
    pub possible: T,
}

/// `doubts` must already hold any doubts about the rule's other fields.
pub fn read(rule: &Json, doubts: &mut PolicyDoubts) -> MatchBounds<Vec<Packets>> {
    // Terraform writes the `match` block as a list of one.
    let conditions = rule.get("match");
    let conditions = conditions.items().first().unwrap_or(conditions);

    let services = read_services(conditions, &mut doubts.unreadable);
    // A doubt up to here is about the whole rule. Later ones are about one of its alternatives.
    let is_certain_to_apply = doubts.is_empty();
    let sources = read_end(PacketEnd::Source, conditions, doubts);
    let destinations = read_end(PacketEnd::Destination, conditions, doubts);
    let targets = read_targets(rule, doubts);

    let known_services = Services::union(&services.known);
    let mut packets = MatchBounds::default();
    if is_certain_to_apply {
        let services = known_services.clone();
        packets.certain = combine(
            &sources.certain,
            &destinations.certain,
            services,
            targets.certain,
        );
    }
    if !doubts.is_empty() {
        let services = if services.may_have_more {
            Services::all()
        } else {
            known_services
        };
        packets.possible = combine(
            &sources.possible,
            &destinations.possible,
            services,
            targets.possible,
        );
    }
    packets
}

/// The packets from any of `sources` to any of `destinations`.
fn combine(
    sources: &[Packets],
    destinations: &[Packets],
    services: Services,
    target: Names,
) -> Vec<Packets> {
    let services_and_target = Packets {
        services,
        target,
        ..Packets::all()
    };
    let mut combinations = Vec::new();
    for packets in intersections(sources, destinations) {
        let packets = packets.and(&services_and_target);
        if !packets.is_empty() {
            combinations.push(packets);
        }
    }
    combinations
}

/// The packets that are both in one of `left` and in one of `right`.
fn intersections(left: &[Packets], right: &[Packets]) -> Vec<Packets> {
    let mut intersections = Vec::new();
    for packets in left {
        intersections.extend(right.iter().map(|other| packets.and(other)));
    }
    intersections
}

fn read_services(conditions: &Json, unreadable: &mut Doubts) -> PartialList<Services> {
    let key = plural_or_singular(conditions, "layer4Configs");
    let mut services = unreadable.each(conditions, key, read_service);
    if services.is_unset() {
        services.may_have_more = true;
        unreadable.add("it names no protocol");
    }
    services
}

/// The VMs that the rule applies to.
fn read_targets(rule: &Json, doubts: &mut PolicyDoubts) -> MatchBounds<Names> {
    let accounts = read_texts(rule, "targetServiceAccounts", doubts);
    let secure_tags = rule.get(plural_or_singular(rule, "targetSecureTags"));

    // Such a rule applies to load balancers, and never to a VM.
    if rule.get("targetType").is("INTERNAL_MANAGED_LB") {
        return MatchBounds::default();
    }

    let mut targets = MatchBounds {
        certain: Names::exactly(&accounts.known),
        possible: Names::all(),
    };
    if has_effective_entry(secure_tags) {
        let doubt = "it targets secure tags, and the exports do not show which VMs have them";
        doubts.undecidable.add(doubt);
    } else if accounts.is_unset() && secure_tags.items().is_empty() {
        targets.certain = Names::all();
    } else if !accounts.may_have_more {
        targets.possible = targets.certain.clone();
    }
    targets
}

/// Most conditions exist for both ends of a packet, as `srcIpRanges` and `destIpRanges` do.
#[derive(Clone, Copy, PartialEq)]
enum PacketEnd {
    Source,
    Destination,
}

impl PacketEnd {
    fn key(self, condition: &str) -> String {
        match self {
            Self::Source => format!("src{condition}"),
            Self::Destination => format!("dest{condition}"),
        }
    }

    fn get<'j, 'a>(self, conditions: &'j Json<'a>, condition: &str) -> &'j Json<'a> {
        conditions.get(plural_or_singular(conditions, &self.key(condition)))
    }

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

/// One end matches if any of its conditions does. Its network context must match as well.
fn read_end(
    end: PacketEnd,
    conditions: &Json,
    doubts: &mut PolicyDoubts,
) -> MatchBounds<Vec<Packets>> {
    let mut matched = read_alternatives(end, conditions, doubts);

    // `NetworkType` is another name for the same field.
    let context_name = end.get(conditions, "NetworkContext").text();
    let context_name = context_name.or(end.get(conditions, "NetworkType").text());
    let context_name = context_name.unwrap_or_default();
    let context = match network_context(end, context_name) {
        ContextPackets::Exactly(packets) => packets,
        ContextPackets::AtMost(packets) => {
            let doubt = format!("it depends on the network context {}", quote(context_name));
            doubts.undecidable.add(doubt);
            matched.certain.clear();
            packets
        }
    };

    MatchBounds {
        certain: intersections(&matched.certain, &context),
        possible: intersections(&matched.possible, &context),
    }
}

fn read_alternatives(
    end: PacketEnd,
    conditions: &Json,
    doubts: &mut PolicyDoubts,
) -> MatchBounds<Vec<Packets>> {
    let ranges = doubts
        .unreadable
        .list(conditions, &end.key("IpRanges"), parse_range);
    let hosts = read_texts(conditions, &end.key("Fqdns"), doubts);
    let mut has_condition = !ranges.is_unset() || !hosts.is_unset();

    let mut certain = vec![end.packets_at(ranges.known.iter().copied().collect())];
    let mut possible = Vec::new();
    if ranges.may_have_more || hosts.may_have_more {
        possible.push(Packets::all());
    }

    if !hosts.known.is_empty() {
        let doubt = "it matches host names, whose addresses are not known";
        doubts.undecidable.add(doubt);
        if end == PacketEnd::Destination {
            certain.push(packets_to_hosts(Names::matching(&hosts.known)));
            // Any public address may turn out to be one of these hosts.
            possible.push(Packets {
                host: Names::nameless(),
                ..end.packets_at(Addresses::public())
            });
        } else {
            possible.push(Packets::all());
        }
    }

    for group in GroupCondition::ALL {
        let entries = end.get(conditions, group.key());
        if has_effective_entry(entries) {
            let noun = group.noun();
            let doubt = format!("it matches {noun}, whose members are not in the exports");
            doubts.undecidable.add(doubt);
            possible.push(group.widest_match(end));
            has_condition = true;
        } else if !entries.items().is_empty() {
            has_condition = true;
        }
    }

    if !has_condition {
        certain = vec![Packets::all()];
    }
    possible.extend(certain.iter().cloned());
    MatchBounds { certain, possible }
}

/// A condition that names groups of machines or addresses, whose members no export shows.
#[derive(Clone, Copy)]
enum GroupCondition {
    SecureTags,
    AddressGroups,
    Countries,
    ThreatLists,
}

impl GroupCondition {
    const ALL: [Self; 4] = [
        Self::SecureTags,
        Self::AddressGroups,
        Self::Countries,
        Self::ThreatLists,
    ];

    /// The key without `src` or `dest`.
    fn key(self) -> &'static str {
        match self {
            Self::SecureTags => "SecureTags",
            Self::AddressGroups => "AddressGroups",
            Self::Countries => "RegionCodes",
            Self::ThreatLists => "ThreatIntelligences",
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::SecureTags => "secure tags",
            Self::AddressGroups => "address groups",
            Self::Countries => "countries",
            Self::ThreatLists => "Google's threat lists",
        }
    }

    fn widest_match(self, end: PacketEnd) -> Packets {
        match self {
            Self::SecureTags => packets_from_any_vm(),
            Self::AddressGroups => Packets::all(),
            Self::Countries | Self::ThreatLists => end.packets_at(Addresses::public()),
        }
    }
}

/// The packets that a network context matches.
enum ContextPackets {
    Exactly(Vec<Packets>),
    AtMost(Vec<Packets>),
}

/// Google's health checks and APIs do not count as the internet.
fn network_context(end: PacketEnd, name: &str) -> ContextPackets {
    match name {
        "" | "UNSPECIFIED" => ContextPackets::Exactly(vec![Packets::all()]),
        "INTERNET" => ContextPackets::Exactly(vec![Packets {
            host: Names::all().minus(&google_api_hosts(end)),
            ..end.packets_at(addresses::internet())
        }]),
        "NON_INTERNET" => ContextPackets::Exactly(vec![
            end.packets_at(Addresses::all().minus(&addresses::internet())),
            packets_to_hosts(google_api_hosts(end)),
        ]),
        "INTRA_VPC" if end == PacketEnd::Source => {
            ContextPackets::Exactly(vec![packets_from_any_vm()])
        }
        "INTRA_VPC" | "VPC_NETWORKS" => {
            let not_public = Addresses::all().minus(&Addresses::public());
            ContextPackets::AtMost(vec![end.packets_at(not_public)])
        }
        _ => ContextPackets::AtMost(vec![Packets::all()]),
    }
}

/// Only a packet's destination has a host name.
fn google_api_hosts(end: PacketEnd) -> Names {
    match end {
        PacketEnd::Source => Names::default(),
        PacketEnd::Destination => Names::matching(["*.googleapis.com"]),
    }
}

fn packets_from_any_vm() -> Packets {
    Packets {
        sender: Names::exactly([ANY_VM]),
        ..Packets::all()
    }
}

fn packets_to_hosts(host: Names) -> Packets {
    Packets {
        host,
        ..Packets::all()
    }
}

fn read_texts(object: &Json, key: &str, doubts: &mut PolicyDoubts) -> PartialList<String> {
    let unreadable = &mut doubts.unreadable;
    unreadable.list(object, key, |text| Some(text.to_owned()))
}

/// Terraform's `*_with_rules` resources name their blocks in the singular. This returns whichever
/// key `object` uses.
fn plural_or_singular<'k>(object: &Json, plural: &'k str) -> &'k str {
    match plural.strip_suffix('s') {
        Some(singular) if object.has(singular) => singular,
        _ => plural,
    }
}

/// GCP ignores a secure tag whose state is `INEFFECTIVE`. A list that is known only after
/// `terraform apply` may hold anything.
fn has_effective_entry(list: &Json) -> bool {
    let is_effective = |entry: &Json| !entry.get("state").is("INEFFECTIVE");
    matches!(list, Json::Unknown(_)) || list.items().iter().any(is_effective)
}
