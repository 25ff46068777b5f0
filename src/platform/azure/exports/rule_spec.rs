//! What one firewall rule says, whether it is from a policy, from classic rules or from Terraform.

use super::address::{RuleAddress, parse_addresses};
use super::fields::{key_in_use, may_have_entries, partial_text};
use super::id::ResourceId;
use super::services;
use crate::net::Services;
use crate::source::json::Json;
use crate::source::{Doubts, PartialList};

/// These fields choose addresses in ways that no export shows.
const OPAQUE_SOURCE_KEYS: &[&str] = &["sourceKubeSelectorGroups", "sourceGeoLocations"];
const OPAQUE_DESTINATION_KEYS: &[&str] = &["destinationGeoLocations"];

/// In the order in which Azure tries them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RuleType {
    Nat,
    Network,
    Application,
}

impl RuleType {
    fn parse(text: &str) -> Option<Self> {
        [Self::Network, Self::Application, Self::Nat]
            .into_iter()
            .find(|rule_type| rule_type.arm_name().eq_ignore_ascii_case(text))
    }

    /// The value of `ruleType`.
    pub fn arm_name(self) -> &'static str {
        match self {
            Self::Nat => "NatRule",
            Self::Network => "NetworkRule",
            Self::Application => "ApplicationRule",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Nat => "NAT",
            Self::Network => "network",
            Self::Application => "application",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct RuleSpec {
    /// `None` for a rule of which nothing is known.
    pub rule_type: Option<RuleType>,
    pub services: PartialList<Services>,
    pub sources: PartialList<RuleAddress>,
    pub destinations: PartialList<RuleAddress>,
    pub hosts: PartialList<String>,
    pub urls: PartialList<String>,
    pub has_fqdn_tags: bool,
    pub has_web_categories: bool,
    pub terminates_tls: bool,
    /// Why some of the fields could not be read.
    pub doubts: Doubts,
}

impl RuleSpec {
    pub fn unknown(doubts: Doubts) -> Self {
        Self {
            doubts,
            ..Self::default()
        }
    }

    /// `implied_type` is the collection's, in the formats in which a rule does not state its type.
    pub fn read(rule: &Json, implied_type: Option<RuleType>) -> Self {
        let mut doubts = Doubts::default();
        let rule_type =
            implied_type.or_else(|| doubts.one(rule, "ruleType", None, RuleType::parse));
        // A NAT rule is for inbound traffic and opens no egress, so its fields do not matter.
        if matches!(rule_type, None | Some(RuleType::Nat)) {
            return Self {
                rule_type,
                ..Self::unknown(doubts)
            };
        }

        let mut sources = read_sources(rule, &mut doubts);
        let mut destinations = read_destinations(rule, &mut doubts);
        sources.may_have_more |= uses_opaque_field(rule, OPAQUE_SOURCE_KEYS, &mut doubts);
        destinations.may_have_more |= uses_opaque_field(rule, OPAQUE_DESTINATION_KEYS, &mut doubts);
        let hosts = read_texts(rule, &["targetFqdns", "destinationFqdns"], &mut doubts);
        let urls = read_texts(rule, &["targetUrls", "destinationUrls"], &mut doubts);
        let services = if rule_type == Some(RuleType::Network) {
            services::of_network_rule(rule, &mut doubts)
        } else {
            services::of_application_rule(rule, &mut doubts)
        };

        Self {
            rule_type,
            services,
            sources,
            destinations,
            hosts,
            urls,
            has_fqdn_tags: may_have_entries(rule.get("fqdnTags"))
                || may_have_entries(rule.get("destinationFqdnTags")),
            has_web_categories: may_have_entries(rule.get("webCategories")),
            terminates_tls: rule.get("terminateTLS").is_true(),
            doubts,
        }
    }

    pub fn is_network_rule(&self) -> bool {
        self.rule_type == Some(RuleType::Network)
    }

    pub fn is_application_rule(&self) -> bool {
        self.rule_type == Some(RuleType::Application)
    }

    /// The rule's hosts, less those that Azure cannot match.
    pub fn valid_hosts(&self) -> impl Iterator<Item = &String> {
        let hosts = self.hosts.known.iter();
        hosts.filter(|host| FqdnFault::find(host, self.rule_type).is_none())
    }
}

fn read_sources(rule: &Json, doubts: &mut Doubts) -> PartialList<RuleAddress> {
    // A source cannot be a service tag.
    let parse = |text: &str| parse_addresses(text).map(RuleAddress::Range);
    let ranges = doubts.list(rule, "sourceAddresses", parse);
    ranges.join(read_ip_groups(rule, "sourceIpGroups", doubts))
}

fn read_destinations(rule: &Json, doubts: &mut Doubts) -> PartialList<RuleAddress> {
    let ranges_and_tags = doubts.list(rule, "destinationAddresses", RuleAddress::parse);
    ranges_and_tags.join(read_ip_groups(rule, "destinationIpGroups", doubts))
}

fn read_ip_groups(rule: &Json, key: &str, doubts: &mut Doubts) -> PartialList<RuleAddress> {
    doubts.each(rule, key, |doubts, entry| match partial_text(entry) {
        Some(id) => Some(RuleAddress::IpGroup(ResourceId::parse(id))),
        // This logs why the entry is not an id.
        None => doubts.parsed(key, entry, |_| None),
    })
}

fn read_texts(rule: &Json, keys: &[&str], doubts: &mut Doubts) -> PartialList<String> {
    doubts.list(rule, key_in_use(rule, keys), |text| Some(text.to_owned()))
}

/// Logs a doubt for each of `keys` that the rule uses.
fn uses_opaque_field(rule: &Json, keys: &[&str], doubts: &mut Doubts) -> bool {
    let mut is_any_used = false;
    for key in keys {
        if may_have_entries(rule.get(key)) {
            let doubt = format!("no export shows which addresses `{key}` matches");
            doubts.add(doubt);
            is_any_used = true;
        }
    }
    is_any_used
}

/// Why Azure cannot match a host name as a rule has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FqdnFault {
    SchemeOrPath,
    WildcardInNetworkRule,
    MisplacedWildcard,
    NotOneName,
}

impl FqdnFault {
    pub fn find(host: &str, rule_type: Option<RuleType>) -> Option<Self> {
        let after_wildcard = host.strip_prefix('*').unwrap_or(host);
        if host.contains('/') {
            Some(Self::SchemeOrPath)
        } else if rule_type == Some(RuleType::Network) && host.contains('*') {
            Some(Self::WildcardInNetworkRule)
        } else if after_wildcard.contains('*') {
            Some(Self::MisplacedWildcard)
        } else if host.is_empty() || host.contains([':', ' ', ',']) {
            Some(Self::NotOneName)
        } else {
            None
        }
    }
}
