//! The rules of a network security group.

use super::address::RuleAddress;
use super::fields::{may_have_entries, properties};
use super::services::{RulePorts, RuleProtocol};
use crate::firewall::Action;
use crate::net::{Protocol, Services};
use crate::source::json::Json;
use crate::source::{Doubts, PartialList};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NsgDirection {
    Inbound,
    Outbound,
}

impl NsgDirection {
    pub fn arm_name(self) -> &'static str {
        match self {
            Self::Inbound => "Inbound",
            Self::Outbound => "Outbound",
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct SecurityRule {
    /// `None` if it could not be read.
    pub direction: Option<NsgDirection>,
    /// `None` if it could not be read.
    pub priority: Option<u64>,
    pub action: Action,
    pub services: PartialList<Services>,
    pub sources: PartialList<RuleAddress>,
    pub destinations: PartialList<RuleAddress>,
    /// The rule may not apply at all. That depends on the source port, on a template's condition,
    /// or on something that could not be read.
    pub is_conditional: bool,
    /// Why it is not certain what the rule matches.
    pub doubts: Doubts,
}

/// The keys of a field that holds one value under one key, or a list under another.
struct OneOrMany {
    one: &'static str,
    many: &'static str,
}

/// The keys of a rule's sources, or of its destinations.
struct AddressKeys {
    prefixes: OneOrMany,
    /// ARM's key and Terraform's.
    application_security_groups: &'static [&'static str],
}

const SOURCE_PORTS: OneOrMany = OneOrMany {
    one: "sourcePortRange",
    many: "sourcePortRanges",
};
const DESTINATION_PORTS: OneOrMany = OneOrMany {
    one: "destinationPortRange",
    many: "destinationPortRanges",
};
const SOURCES: AddressKeys = AddressKeys {
    prefixes: OneOrMany {
        one: "sourceAddressPrefix",
        many: "sourceAddressPrefixes",
    },
    application_security_groups: &[
        "sourceApplicationSecurityGroups",
        "sourceApplicationSecurityGroupIds",
    ],
};
const DESTINATIONS: AddressKeys = AddressKeys {
    prefixes: OneOrMany {
        one: "destinationAddressPrefix",
        many: "destinationAddressPrefixes",
    },
    application_security_groups: &[
        "destinationApplicationSecurityGroups",
        "destinationApplicationSecurityGroupIds",
    ],
};

impl SecurityRule {
    pub fn read(resource: &Json) -> Self {
        let rule = properties(resource);
        let mut doubts = Doubts::default();
        let direction = doubts.one(rule, "direction", None, parse_direction);
        let action = doubts.one(rule, "access", None, parse_access);
        let priority = doubts.one(rule, "priority", None, |text| text.parse().ok());
        let protocol = doubts.one(rule, "protocol", None, RuleProtocol::parse_for_nsg);
        let source_ports = SOURCE_PORTS.read(rule, &mut doubts, RulePorts::parse);
        if !source_ports.is_unset() && !covers_every_source_port(&source_ports.known) {
            doubts.add("it depends on the source port");
        }
        // A doubt about the fields below only widens what the rule may match.
        let is_conditional = !doubts.is_empty() || resource.has("condition");

        let protocol = protocol.unwrap_or(RuleProtocol::Any);
        let ports = DESTINATION_PORTS.read(rule, &mut doubts, RulePorts::parse);
        let services = PartialList {
            known: ports.known.iter().map(|range| protocol.on(range)).collect(),
            may_have_more: ports.may_have_more,
        };
        let sources = SOURCES.read(rule, &mut doubts);
        let destinations = DESTINATIONS.read(rule, &mut doubts);

        Self {
            direction,
            priority,
            action: action.unwrap_or(Action::Opaque),
            services,
            sources,
            destinations,
            is_conditional,
            doubts,
        }
    }

    pub fn is_outbound_deny(&self) -> bool {
        self.action == Action::Deny && self.direction == Some(NsgDirection::Outbound)
    }

    pub fn has_destination_tag(&self, tag: &str) -> bool {
        let mut destinations = self.destinations.known.iter();
        destinations.any(|destination| destination.is_tag(tag))
    }
}

fn parse_direction(text: &str) -> Option<NsgDirection> {
    match text.to_ascii_lowercase().as_str() {
        "inbound" => Some(NsgDirection::Inbound),
        "outbound" => Some(NsgDirection::Outbound),
        _ => None,
    }
}

fn parse_access(text: &str) -> Option<Action> {
    match text.to_ascii_lowercase().as_str() {
        "allow" => Some(Action::Allow),
        "deny" => Some(Action::Deny),
        _ => None,
    }
}

/// No connection comes from port 0, so `1-65535` covers every source port too.
fn covers_every_source_port(ranges: &[RulePorts]) -> bool {
    let tcp = RuleProtocol::Only(Protocol::TCP);
    let mut covered = vec![tcp.on(&RulePorts::Only(0.into()))];
    covered.extend(ranges.iter().map(|range| tcp.on(range)));
    Services::union(&covered).covers(&tcp.on(&RulePorts::Any))
}

impl OneOrMany {
    fn read<T>(
        &self,
        rule: &Json,
        doubts: &mut Doubts,
        parse: fn(&str) -> Option<T>,
    ) -> PartialList<T> {
        let mut list = doubts.list(rule, self.many, parse);
        let single = rule.get(self.one);
        if single.is_null() || single.is("") {
            return list;
        }
        match doubts.parsed(self.one, single, parse) {
            Some(value) => list.known.push(value),
            None => list.may_have_more = true,
        }
        list
    }
}

impl AddressKeys {
    fn read(&self, rule: &Json, doubts: &mut Doubts) -> PartialList<RuleAddress> {
        let mut addresses = self.prefixes.read(rule, doubts, RuleAddress::parse);
        let mut group_keys = self.application_security_groups.iter();
        if group_keys.any(|key| may_have_entries(rule.get(key))) {
            let doubt = "no export lists the members of an application security group";
            doubts.add(doubt);
            addresses.may_have_more = true;
        }
        addresses
    }
}
