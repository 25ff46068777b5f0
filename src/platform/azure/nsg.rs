//! Turns a network security group's rules into the engine's. An NSG sees a packet's final
//! destination, and knows no host names.

use std::sync::Arc;

use super::exports::security_rule::{NsgDirection, SecurityRule};
use super::platform_addresses::WIRE_SERVER;
use super::rule_traffic::{MatchedPackets, RuleEnd, RuleTraffic};
use super::{AzureResources, ResourceId, RuleAddress};
use crate::cluster::no_proxy::METADATA_ADDRESS;
use crate::diagnostic::prose::quote;
use crate::firewall::{Action, Firewall, Packets, Place, Rule, RuleKind, RuleOrigin, Verdict};
use crate::net::{Addresses, Services};
use crate::source::{Doubts, PartialList};

/// One of the rules that Azure puts in every NSG. Templates and Terraform's output leave them out.
struct DefaultSecurityRule {
    name: &'static str,
    direction: NsgDirection,
    priority: u64,
    action: Action,
    source: &'static str,
    destination: &'static str,
}

const DEFAULT_RULES: &[DefaultSecurityRule] = &[
    DefaultSecurityRule {
        name: "AllowVnetOutBound",
        direction: NsgDirection::Outbound,
        priority: 65000,
        action: Action::Allow,
        source: "VirtualNetwork",
        destination: "VirtualNetwork",
    },
    DefaultSecurityRule {
        name: "AllowInternetOutBound",
        direction: NsgDirection::Outbound,
        priority: 65001,
        action: Action::Allow,
        source: "*",
        destination: "Internet",
    },
    DefaultSecurityRule {
        name: "DenyAllOutBound",
        direction: NsgDirection::Outbound,
        priority: 65500,
        action: Action::Deny,
        source: "*",
        destination: "*",
    },
    DefaultSecurityRule {
        name: "AllowVnetInBound",
        direction: NsgDirection::Inbound,
        priority: 65000,
        action: Action::Allow,
        source: "VirtualNetwork",
        destination: "VirtualNetwork",
    },
    DefaultSecurityRule {
        name: "AllowAzureLoadBalancerInBound",
        direction: NsgDirection::Inbound,
        priority: 65001,
        action: Action::Allow,
        source: "AzureLoadBalancer",
        destination: "*",
    },
    DefaultSecurityRule {
        name: "DenyAllInBound",
        direction: NsgDirection::Inbound,
        priority: 65500,
        action: Action::Deny,
        source: "*",
        destination: "*",
    },
];

impl DefaultSecurityRule {
    fn to_security_rule(&self) -> SecurityRule {
        SecurityRule {
            direction: Some(self.direction),
            priority: Some(self.priority),
            action: self.action,
            services: vec![Services::all()].into(),
            sources: Vec::from_iter(RuleAddress::parse(self.source)).into(),
            destinations: Vec::from_iter(RuleAddress::parse(self.destination)).into(),
            is_conditional: false,
            doubts: Doubts::default(),
        }
    }
}

/// What the tag `VirtualNetwork` stands for on one subnet.
pub struct VirtualNetworkTag {
    pub addresses: Addresses,
    /// The tag includes the prefixes of the subnet's routes, so a default route widens it.
    pub may_be_every_address: bool,
}

/// The rules of an NSG, as they apply on one subnet.
#[derive(Debug, Clone)]
pub struct NsgRules {
    /// The NSG's position among those of the merged exports.
    pub position: Option<usize>,
    pub outbound: Arc<Firewall>,
    pub inbound: Arc<Firewall>,
}

impl NsgRules {
    pub fn new(resources: &AzureResources, id: &ResourceId, tag: &VirtualNetworkTag) -> Self {
        let mut builder = NsgBuilder {
            resources,
            nsg_name: id.name(),
            virtual_network: tag,
            rule_count: 0,
            outbound: Vec::new(),
            inbound: Vec::new(),
        };
        for written in resources.security_rules_of(id) {
            let mut rule = builder.engine_rule(written.id.name(), written);
            rule.at = Some(written.at.clone());
            builder.add(rule, written.direction);
        }
        for default in DEFAULT_RULES {
            let rule = builder.engine_rule(default.name, &default.to_security_rule());
            builder.add(rule, Some(default.direction));
        }
        let mut nsgs = resources.merged.nsgs.iter();
        Self {
            position: nsgs.position(|nsg| nsg.id == *id),
            outbound: Arc::new(Firewall::new(builder.outbound, Verdict::Deny)),
            inbound: Arc::new(Firewall::new(builder.inbound, Verdict::Deny)),
        }
    }
}

struct NsgBuilder<'a> {
    resources: &'a AzureResources,
    nsg_name: &'a str,
    virtual_network: &'a VirtualNetworkTag,
    rule_count: usize,
    outbound: Vec<Arc<Rule>>,
    inbound: Vec<Arc<Rule>>,
}

impl NsgBuilder<'_> {
    /// A rule whose direction is not known may apply in both.
    fn add(&mut self, rule: Rule, direction: Option<NsgDirection>) {
        let rule = Arc::new(rule);
        if direction != Some(NsgDirection::Inbound) {
            self.outbound.push(Arc::clone(&rule));
        }
        if direction != Some(NsgDirection::Outbound) {
            self.inbound.push(rule);
        }
        self.rule_count += 1;
    }

    fn engine_rule(&self, name: &str, written: &SecurityRule) -> Rule {
        let place = Place {
            tier: 0,
            rank: written.priority.unwrap_or(0),
            // Rules that share a priority are in no known order.
            block: self.rule_count,
        };
        let label = match written.priority {
            Some(priority) => format!("NSG {}, priority {priority}", quote(self.nsg_name)),
            None => format!("NSG {}, unknown priority", quote(self.nsg_name)),
        };
        let mut rule = Rule::new(name, written.action, place, Vec::new());
        rule.id = format!("{}/{name}", self.nsg_name);
        rule.origin = RuleOrigin::new(RuleKind::Other, label);

        let mut doubts = written.doubts.clone();
        let traffic = RuleTraffic {
            sources: self.packets_at(&written.sources, RuleEnd::Source, &mut doubts),
            destinations: self.packets_at(&written.destinations, RuleEnd::Destination, &mut doubts),
            services: &written.services,
        };
        if !written.is_conditional {
            rule.must = traffic.certain_packets();
        }
        if written.is_conditional || !doubts.is_empty() {
            rule.may = traffic.possible_packets();
        }
        rule.doubt = doubts.to_string();
        rule
    }

    fn packets_at(
        &self,
        list: &PartialList<RuleAddress>,
        end: RuleEnd,
        doubts: &mut Doubts,
    ) -> MatchedPackets {
        let resolved = PartialList {
            known: list.known.iter().map(|entry| self.resolve(entry)).collect(),
            may_have_more: list.may_have_more,
        };
        let mut packets = MatchedPackets::of_addresses(self.resources, &resolved, end, doubts);

        let has_tag = list
            .known
            .iter()
            .any(|entry| entry.is_tag("VirtualNetwork"));
        if has_tag && self.virtual_network.may_be_every_address {
            let doubt = "with a default route, the tag `VirtualNetwork` can mean every address";
            doubts.add(doubt);
            packets.may.push(Packets::all());
        }
        packets
    }

    /// Replaces a tag that only NSGs know with its addresses.
    fn resolve(&self, address: &RuleAddress) -> RuleAddress {
        let RuleAddress::Tag(tag) = address else {
            return address.clone();
        };
        let wire_server = Addresses::listed(WIRE_SERVER);
        let vnet = &self.virtual_network.addresses;
        let addresses = match tag.to_ascii_lowercase().as_str() {
            // Microsoft's definition includes the address from which the health probes come.
            "virtualnetwork" => vnet.or(&wire_server),
            "internet" => Addresses::public().minus(vnet).minus(&wire_server),
            "azureloadbalancer" | "azureplatformdns" => wire_server,
            "azureplatformimds" => Addresses::listed(METADATA_ADDRESS),
            _ => return address.clone(),
        };
        RuleAddress::Range(addresses)
    }
}
