//! A VPC firewall rule: how it is read from the API, gcloud or Terraform, and what it matches.

use std::sync::Arc;

use ipnet::IpNet;

use crate::diagnostic::prose::quote;
use crate::firewall::{Action, Packets, Place, Rule, RuleKind, RuleOrigin};
use crate::net::{Addresses, Names, Ports, Protocol, Services, parse_range};
use crate::platform::gcp::direction::TrafficDirection;
use crate::platform::gcp::names::{NetworkId, segment_after};
use crate::source::json::Json;
use crate::source::{Doubts, File, Location, PartialList};

/// The keys that say which machines and addresses a rule applies to.
const SELECTOR_KEYS: &[&str] = &[
    "sourceRanges",
    "sourceTags",
    "sourceServiceAccounts",
    "destinationRanges",
    "targetTags",
    "targetServiceAccounts",
];

#[derive(Debug, Clone)]
pub struct VpcRule {
    pub name: String,
    /// `None` for a rule that is in no file, such as one that the installer will create.
    pub at: Option<Location>,
    pub network: Option<NetworkId>,
    pub direction: Option<TrafficDirection>,
    pub priority: Option<u16>,
    pub disabled: Option<bool>,
    pub action: Action,
    pub services: PartialList<Services>,
    pub source_ranges: PartialList<IpNet>,
    pub destination_ranges: PartialList<IpNet>,
    /// The source tags and source service accounts.
    pub senders: PartialList<String>,
    /// The target tags and target service accounts.
    pub targets: PartialList<String>,
    /// Why a field could not be read. Such a field is `None`, or a list that may have more entries.
    pub doubts: Doubts,
}

/// What to assume about the entries of a list that could not be read.
#[derive(Clone, Copy, PartialEq)]
enum UnreadableEntries {
    MatchNothing,
    MatchEverything,
}

impl UnreadableEntries {
    fn make_match_all<T>(self, list: &PartialList<T>) -> bool {
        self == Self::MatchEverything && list.may_have_more
    }
}

impl VpcRule {
    pub const DEFAULT_PRIORITY: u16 = 1000;

    /// A rule that allows `services` for every VM and every address.
    pub fn allow(
        name: String,
        network: &NetworkId,
        direction: TrafficDirection,
        services: Services,
    ) -> Self {
        Self {
            name,
            at: None,
            network: Some(network.clone()),
            direction: Some(direction),
            priority: Some(Self::DEFAULT_PRIORITY),
            disabled: Some(false),
            action: Action::Allow,
            services: vec![services].into(),
            source_ranges: PartialList::default(),
            destination_ranges: PartialList::default(),
            senders: PartialList::default(),
            targets: PartialList::default(),
            doubts: Doubts::default(),
        }
    }

    pub fn read(json: &Json, name: &str, file: &Arc<File>) -> Self {
        let mut doubts = Doubts::default();

        let allowed = read_services(json, "allowed", "allow", &mut doubts);
        let denied = read_services(json, "denied", "deny", &mut doubts);
        let action = action_of(&allowed, &denied, &mut doubts);
        let mut services = allowed.join(denied);
        if services.is_unset() {
            services.may_have_more = true;
        }

        let source_tags = read_names(json, "sourceTags", &mut doubts);
        let source_accounts = read_names(json, "sourceServiceAccounts", &mut doubts);
        let target_tags = read_names(json, "targetTags", &mut doubts);
        let target_accounts = read_names(json, "targetServiceAccounts", &mut doubts);

        let default_priority = Some(Self::DEFAULT_PRIORITY);
        let mut rule = Self {
            name: name.to_owned(),
            at: Some(json.location(file).named(name)),
            network: read_network(json, &mut doubts),
            direction: TrafficDirection::read(json, &mut doubts),
            priority: doubts.one(json, "priority", default_priority, |text| text.parse().ok()),
            disabled: doubts.one(json, "disabled", Some(false), |text| text.parse().ok()),
            action,
            services,
            source_ranges: doubts.list(json, "sourceRanges", parse_range),
            destination_ranges: doubts.list(json, "destinationRanges", parse_range),
            senders: source_tags.join(source_accounts),
            targets: target_tags.join(target_accounts),
            doubts,
        };
        rule.note_unknown_selectors(json);
        rule
    }

    /// A key such as `sourceRange` was meant to limit the rule. If it were ignored, the rule would
    /// seem to match everything. Only the start of a key is compared, as the rest may have a typo.
    fn note_unknown_selectors(&mut self, json: &Json) {
        for (key, value) in json.entries() {
            let is_source = ["sour", "srcI", "src_"]
                .iter()
                .any(|start| key.starts_with(start));
            let may_have_more = if is_source {
                &mut self.source_ranges.may_have_more
            } else if key.starts_with("dest") {
                &mut self.destination_ranges.may_have_more
            } else if key.starts_with("targ") {
                &mut self.targets.may_have_more
            } else {
                continue;
            };
            if value.is_null() || is_known_selector(json, value) {
                continue;
            }
            *may_have_more = true;
            let doubt = format!("the key {} is not known", quote(key));
            self.doubts.add(doubt);
        }
    }

    /// The network tags among its sources and targets.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        let names = self.targets.known.iter().chain(&self.senders.known);
        let is_service_account = |name: &str| name.contains('@');
        names
            .map(String::as_str)
            .filter(move |name| !is_service_account(name))
    }

    /// Each rule needs its own `block`, because GCP tries the rules of one priority and action in
    /// no particular order.
    pub fn to_engine_rule(&self, tier: u32, block: usize) -> Rule {
        // A rule whose priority is not known may come before all others.
        let rank = rank_of(self.priority.unwrap_or(0), self.action);
        let place = Place { tier, rank, block };

        let mut rule = Rule::new(&self.name, self.action, place, Vec::new());
        rule.id = self.resource_path();
        rule.origin = self.origin();
        rule.at = self.at.clone();
        rule.disabled = self.disabled == Some(true);
        if self.is_certain_to_apply() {
            rule.must = self.matched_packets(UnreadableEntries::MatchNothing);
        }
        if !self.doubts.is_empty() {
            rule.may = self.matched_packets(UnreadableEntries::MatchEverything);
            rule.doubt = self.doubts.to_string();
        }
        rule
    }

    fn is_certain_to_apply(&self) -> bool {
        self.network.is_some()
            && self.direction.is_some()
            && self.priority.is_some()
            && self.disabled.is_some()
    }

    /// This is just the name if the project is not known.
    fn resource_path(&self) -> String {
        let network = self.network.as_ref();
        match network.and_then(|network| network.project.as_ref()) {
            Some(project) => format!("projects/{project}/global/firewalls/{}", self.name),
            None => self.name.clone(),
        }
    }

    fn origin(&self) -> RuleOrigin {
        let priority = self.priority.map(u64::from);
        let label = match priority {
            Some(priority) => format!("priority {priority}"),
            None => "priority not known".to_owned(),
        };
        RuleOrigin::new(RuleKind::DenyWinsTie { priority }, label)
    }

    /// A packet matches if it comes from one of the source ranges, or from one of the senders.
    fn matched_packets(&self, unreadable: UnreadableEntries) -> Vec<Packets> {
        let any_address = self.address_family();

        let services = if unreadable.make_match_all(&self.services) {
            Services::all()
        } else {
            Services::union(&self.services.known)
        };
        let source = if self.source_ranges.is_unset() && self.senders.is_unset() {
            any_address.clone()
        } else {
            addresses_in(&self.source_ranges, unreadable)
        };
        let destination = if self.destination_ranges.is_unset() {
            any_address.clone()
        } else {
            addresses_in(&self.destination_ranges, unreadable)
        };
        let target = if self.targets.is_unset() {
            Names::all()
        } else {
            names_in(&self.targets, unreadable)
        };

        let from_ranges = Packets {
            services,
            source,
            destination,
            target,
            ..Packets::all()
        };
        let from_senders = Packets {
            source: any_address,
            sender: names_in(&self.senders, unreadable),
            ..from_ranges.clone()
        };
        let mut matched = vec![from_ranges, from_senders];
        matched.retain(|packets| !packets.is_empty());
        matched
    }

    /// A rule is for either IPv4 or IPv6. It is for IPv4 unless it has an IPv6 range.
    fn address_family(&self) -> Addresses {
        let sources = self.source_ranges.known.iter();
        let mut ranges = sources.chain(&self.destination_ranges.known);
        if ranges.any(|range| range.addr().is_ipv6()) {
            Addresses::ipv6()
        } else {
            Addresses::ipv4()
        }
    }
}

/// Each priority gets two of the engine's ranks, so that a deny comes before an allow.
fn rank_of(priority: u16, action: Action) -> u64 {
    u64::from(priority) * 2 + u64::from(action == Action::Allow)
}

pub fn priority_of_rank(rank: u64) -> Option<u16> {
    u16::try_from(rank / 2).ok()
}

fn addresses_in(ranges: &PartialList<IpNet>, unreadable: UnreadableEntries) -> Addresses {
    if unreadable.make_match_all(ranges) {
        Addresses::all()
    } else {
        ranges.known.iter().copied().collect()
    }
}

fn names_in(names: &PartialList<String>, unreadable: UnreadableEntries) -> Names {
    if unreadable.make_match_all(names) {
        Names::all()
    } else {
        Names::exactly(&names.known)
    }
}

/// `Json::get` accepts several spellings of a key, so this asks whether it leads to `value`.
fn is_known_selector(rule: &Json, value: &Json) -> bool {
    SELECTOR_KEYS
        .iter()
        .any(|key| std::ptr::eq(rule.get(key), value))
}

fn action_of(
    allowed: &PartialList<Services>,
    denied: &PartialList<Services>,
    doubts: &mut Doubts,
) -> Action {
    if allowed.is_unset() == denied.is_unset() {
        let doubt = "it is not clear whether it allows or denies";
        doubts.add(doubt);
        Action::Opaque
    } else if denied.is_unset() {
        Action::Allow
    } else {
        Action::Deny
    }
}

/// If the network is a bare name, it is in the rule's own project.
fn read_network(rule: &Json, doubts: &mut Doubts) -> Option<NetworkId> {
    let network = doubts.one(rule, "network", None, |url| Some(NetworkId::parse(url)))?;
    let rule_url = rule.get("selfLink").text().unwrap_or_default();
    let project = rule.get("project").text();
    Some(network.with_default_project(project.or(segment_after(rule_url, "projects"))))
}

/// Reads a list of network tags or service accounts.
fn read_names(rule: &Json, key: &str, doubts: &mut Doubts) -> PartialList<String> {
    doubts.list(rule, key, |text| match text {
        "" => None,
        name => Some(name.to_owned()),
    })
}

fn read_services(
    rule: &Json,
    api_key: &str,
    terraform_key: &str,
    doubts: &mut Doubts,
) -> PartialList<Services> {
    let key = if rule.has(api_key) {
        api_key
    } else {
        terraform_key
    };
    doubts.each(rule, key, read_service)
}

/// The value of `IPProtocol`.
enum IpProtocol {
    All,
    One(Protocol),
}

impl IpProtocol {
    fn parse(text: &str) -> Option<Self> {
        if text.eq_ignore_ascii_case("all") {
            return Some(Self::All);
        }
        text.parse().ok().map(Self::One)
    }
}

/// Reads one entry of `allowed`, of `denied`, or of a policy rule's `layer4Configs`.
pub fn read_service(doubts: &mut Doubts, entry: &Json) -> Option<Services> {
    let protocol_key = if entry.has("protocol") {
        "protocol"
    } else {
        "IPProtocol"
    };
    let protocol = doubts.one(entry, protocol_key, None, IpProtocol::parse)?;
    let ports = doubts.list(entry, "ports", |text| text.parse::<Ports>().ok());
    if ports.may_have_more {
        return None;
    }

    let IpProtocol::One(protocol) = protocol else {
        return Some(Services::all());
    };
    if ports.known.is_empty() {
        return Some(Services::on(protocol, None));
    }
    let on_ports = |ports| Services::on(protocol, Some(ports));
    let services: Vec<Services> = ports.known.iter().map(on_ports).collect();
    Some(Services::union(&services))
}
