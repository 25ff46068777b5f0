//! What one firewall rule says, from a policy, a classic firewall or Terraform.

use super::id::{ResourceId, key_in, spelled};
use crate::net::{Addresses, Application, Ports, Protocol, Services, parse_range};
use crate::source::json::Json;
use crate::source::{Doubts, Listed};

/// In the order in which Azure tries them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RuleType {
    Nat,
    Network,
    Application,
}

impl RuleType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Nat => "NAT",
            Self::Network => "network",
            Self::Application => "application",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Address {
    Range(Addresses),
    /// A service tag, such as `Storage.EastUS`.
    Tag(String),
    Group(ResourceId),
    /// The nodes that carry this `key=value`.
    Label(String),
}

impl Address {
    /// Whether only NSGs know this tag.
    pub fn is_nsg_tag(tag: &str) -> bool {
        ["Internet", "VirtualNetwork", "AzureLoadBalancer"]
            .iter()
            .any(|own| own.eq_ignore_ascii_case(tag))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let is_tag = text.starts_with(|c: char| c.is_ascii_alphabetic())
            && text.split('.').count() <= 2
            && text
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        range(text)
            .map(Self::Range)
            .or_else(|| is_tag.then(|| Self::Tag(text.to_owned())))
    }
}

/// `*`, an address, a CIDR, or `first-last`.
pub fn range(text: &str) -> Option<Addresses> {
    match text.split_once('-') {
        _ if text == "*" => Some(Addresses::ipv4()),
        Some((first, last)) => Some(Addresses::between(
            first.trim().parse().ok()?,
            last.trim().parse().ok()?,
        ))
        .filter(|range| !range.is_empty()),
        None => parse_range(text).map(Addresses::from),
    }
}

/// `Some(None)` is every port.
pub fn ports(text: &str) -> Option<Option<Ports>> {
    if text == "*" {
        Some(None)
    } else {
        text.parse().ok().map(Some)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct RuleSpec {
    /// `None` for a rule of which nothing is known.
    pub kind: Option<RuleType>,
    pub services: Listed<Services>,
    pub sources: Listed<Address>,
    pub destinations: Listed<Address>,
    pub hosts: Listed<String>,
    pub urls: Listed<String>,
    pub has_fqdn_tags: bool,
    pub has_categories: bool,
    pub terminates_tls: bool,
    /// The fields that could not be read.
    pub doubts: Doubts,
}

impl RuleSpec {
    pub fn unknown(doubts: Doubts) -> Self {
        Self {
            doubts,
            ..Self::default()
        }
    }

    /// `kind` is that of its collection, in the forms whose rules do not state one.
    pub fn read(rule: &Json, kind: Option<RuleType>) -> Self {
        let mut doubts = Doubts::default();
        let kinds = [
            ("NetworkRule", RuleType::Network),
            ("ApplicationRule", RuleType::Application),
            ("NatRule", RuleType::Nat),
        ];
        let parse = |text: &str| {
            kinds
                .into_iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(text))
                .map(|(_, kind)| kind)
        };
        let kind = match kind.or_else(|| doubts.one(rule, "ruleType", None, parse)) {
            None => return Self::unknown(doubts),
            // It is for inbound traffic, and opens no egress.
            Some(RuleType::Nat) => {
                return Self {
                    kind: Some(RuleType::Nat),
                    ..Self::default()
                };
            }
            Some(kind) => kind,
        };
        let mut addresses = |ranges: &str, groups: &str, parse: fn(&str) -> Option<Address>| {
            let group = |doubts: &mut Doubts, link: &Json| {
                spelled(link)
                    .map(|id| Address::Group(ResourceId::parse(id)))
                    .or_else(|| doubts.parsed(groups, link, |_| None))
            };
            doubts
                .list(rule, ranges, parse)
                .join(doubts.each(rule, groups, group))
        };
        let mut sources = addresses("sourceAddresses", "sourceIpGroups", |text| {
            range(text).map(Address::Range)
        });
        let mut destinations = addresses(
            "destinationAddresses",
            "destinationIpGroups",
            Address::parse,
        );
        let is_set = |key: &str| {
            matches!(rule.get(key), Json::Unknown(_)) || !rule.get(key).items().is_empty()
        };
        for key in [
            "sourceKubeSelectorGroups",
            "sourceGeoLocations",
            "destinationGeoLocations",
        ]
        .into_iter()
        .filter(|key| is_set(key))
        {
            if key.starts_with("source") {
                &mut sources
            } else {
                &mut destinations
            }
            .open = true;
            doubts
                .0
                .push(format!("`{key}` cannot be worked out from the rules"));
        }
        let mut texts =
            |keys: &[&str]| doubts.list(rule, key_in(rule, keys), |text| Some(text.to_owned()));
        let (hosts, urls) = (
            texts(&["targetFqdns", "destinationFqdns"]),
            texts(&["targetUrls", "destinationUrls"]),
        );
        Self {
            kind: Some(kind),
            services: if kind == RuleType::Network {
                network_services(rule, &mut doubts)
            } else {
                application_services(rule, &mut doubts)
            },
            sources,
            destinations,
            hosts,
            urls,
            has_fqdn_tags: is_set("fqdnTags") || is_set("destinationFqdnTags"),
            has_categories: is_set("webCategories"),
            terminates_tls: rule.get("terminateTLS").is_true(),
            doubts,
        }
    }

    /// Why Azure cannot match `host` as a rule of this kind has it.
    pub fn host_fault(&self, host: &str) -> Option<&'static str> {
        match self.kind {
            _ if host.contains('/') => Some("has a scheme or a path"),
            Some(RuleType::Network) if host.contains('*') => {
                Some("has a wildcard, which network rules do not support")
            }
            _ if host.strip_prefix('*').unwrap_or(host).contains('*') => {
                Some("has a `*` that is not at its start")
            }
            _ if host.is_empty() || host.contains([':', ' ', ',']) => Some("is not one host name"),
            _ => None,
        }
    }
}

fn network_services(rule: &Json, doubts: &mut Doubts) -> Listed<Services> {
    let parse = |text: &str| {
        if text.eq_ignore_ascii_case("any") {
            Some(None)
        } else {
            text.parse::<Protocol>().ok().map(Some)
        }
    };
    let (protocols, ports) = (
        doubts.list(rule, key_in(rule, &["ipProtocols", "protocols"]), parse),
        doubts.list(rule, "destinationPorts", ports),
    );
    let distinct = std::collections::BTreeSet::from_iter(protocols.known);
    let each = distinct.into_iter().flat_map(|protocol| {
        ports
            .known
            .iter()
            .map(move |ports| service(protocol, ports.as_ref()))
    });
    Listed {
        known: vec![Services::union(&Vec::from_iter(each))],
        open: protocols.open || ports.open,
    }
}

/// `None` stands for any.
pub fn service(protocol: Option<Protocol>, ports: Option<&Ports>) -> Services {
    match (protocol, ports) {
        (None, None) => Services::all(),
        (None, ports) => Services::on(Protocol::TCP, ports).or(&Services::on(Protocol::UDP, ports)),
        (Some(protocol), ports) => Services::on(protocol, ports.filter(|_| protocol.has_ports())),
    }
}

fn application_services(rule: &Json, doubts: &mut Doubts) -> Listed<Services> {
    let kinds = [
        ("Http", Application::Http),
        ("Https", Application::Https),
        ("Mssql", Application::Mssql),
    ];
    let parse = |text: &str| {
        kinds
            .into_iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(text))
            .map(|(_, kind)| kind)
    };
    let pairs = doubts.each(
        rule,
        key_in(rule, &["protocols", "protocol"]),
        |doubts, pair| {
            let application =
                doubts.one(pair, key_in(pair, &["protocolType", "type"]), None, parse)?;
            Some(Services::carrying(
                application,
                Protocol::TCP,
                doubts.one(pair, "port", None, |text| text.parse().ok())?,
            ))
        },
    );
    Listed {
        known: vec![Services::union(&pairs.known)],
        ..pairs
    }
}
