//! Network security groups. They see a packet's final destination, and know no host names.

use std::collections::HashSet;
use std::sync::Arc;

use super::exports::id::{Resource, ResourceId, fields};
use super::exports::rule_spec::{Address, ports, service};
use super::lower::Reach;
use super::resources::AzureResources;
use crate::diagnostic::prose::quote;
use crate::firewall::{Action, Firewall, Packets, Place, Rule, Verdict};
use crate::firewall::{RuleKind, RuleOrigin};
use crate::net::{Addresses, Ports, Protocol, Services};
use crate::source::json::Json;
use crate::source::{Doubts, Listed};

/// The first priority of Azure's own rules, which templates and Terraform leave out.
const DEFAULTS: u64 = 65000;
const HOST: &str = "168.63.129.16";
const METADATA: &str = "169.254.169.254";
pub const PLATFORM_TAGS: [(&str, &str); 2] =
    [("AzurePlatformDNS", HOST), ("AzurePlatformIMDS", METADATA)];

#[derive(Debug, PartialEq)]
pub struct SecurityRule {
    is_inbound: Option<bool>,
    priority: Option<u64>,
    action: Action,
    services: Listed<Services>,
    sources: Listed<Address>,
    destinations: Listed<Address>,
    /// It depends on the source port, or on something that could not be read.
    is_conditional: bool,
    pub doubts: Doubts,
}

impl SecurityRule {
    pub(super) fn read(resource: &Json) -> Self {
        let (rule, mut doubts) = (fields(resource), Doubts::default());
        let mut choice = |key, yes: &str, no: &str| {
            doubts
                .one(rule, key, None, |text| {
                    [no, yes]
                        .iter()
                        .position(|word| word.eq_ignore_ascii_case(text))
                })
                .map(|i| i == 1)
        };
        let (is_inbound, allows) = (
            choice("direction", "Inbound", "Outbound"),
            choice("access", "Allow", "Deny"),
        );
        let priority = doubts.one(rule, "priority", None, |text| text.parse().ok());
        let protocol = doubts.one(rule, "protocol", None, |text| {
            if text == "*" {
                Some(None)
            } else {
                text.parse::<Protocol>().ok().map(Some)
            }
        });
        let source_ports = either(rule, "sourcePortRange", "s", &mut doubts, ports);
        if !source_ports.is_unset() && !is_any_source_port(&source_ports.known) {
            doubts.0.push("it depends on the source port".to_owned());
        }
        let is_conditional = !doubts.is_empty() || resource.has("condition");

        let destination_ports = either(rule, "destinationPortRange", "s", &mut doubts, ports);
        let services = destination_ports
            .known
            .iter()
            .map(|ports| service(protocol.flatten(), ports.as_ref()));
        let services = Listed {
            known: services.collect(),
            open: destination_ports.open,
        };
        let [sources, destinations] = ["source", "destination"].map(|side| {
            let mut listed = either(
                rule,
                &format!("{side}AddressPrefix"),
                "es",
                &mut doubts,
                Address::parse,
            );
            let groups = ["s", "Ids"]
                .map(|ending| rule.get(&format!("{side}ApplicationSecurityGroup{ending}")));
            if groups
                .iter()
                .any(|groups| matches!(groups, Json::Unknown(_)) || !groups.items().is_empty())
            {
                listed.open = true;
                doubts.0.push(
                    "the members of an application security group are in no export".to_owned(),
                );
            }
            listed
        });
        let action = allows.map_or(Action::Opaque, |allows| {
            if allows { Action::Allow } else { Action::Deny }
        });
        Self {
            is_inbound,
            priority,
            action,
            services,
            sources,
            destinations,
            is_conditional,
            doubts,
        }
    }

    fn default(is_inbound: bool, priority: u64, action: Action, ends: [&str; 2]) -> Self {
        let [sources, destinations] = ends.map(|end| Vec::from_iter(Address::parse(end)).into());
        let (is_inbound, priority, services) = (
            Some(is_inbound),
            Some(priority),
            vec![Services::all()].into(),
        );
        Self {
            is_inbound,
            priority,
            action,
            services,
            sources,
            destinations,
            is_conditional: false,
            doubts: Doubts::default(),
        }
    }
}

/// `None` stands for `*`. No connection comes from port 0, so `1-65535` is any port too.
fn is_any_source_port(ranges: &[Option<Ports>]) -> bool {
    let on_tcp = |ports: Option<&Ports>| Services::on(Protocol::TCP, ports);
    let listed = Services::union(&Vec::from_iter(
        ranges.iter().map(|ports| on_tcp(ports.as_ref())),
    ));
    listed.or(&on_tcp(Some(&0.into()))).covers(&on_tcp(None))
}

/// A field that is either one value, or under its plural a list.
fn either<T>(
    rule: &Json,
    key: &str,
    plural: &str,
    doubts: &mut Doubts,
    parse: impl Fn(&str) -> Option<T>,
) -> Listed<T> {
    let listed = doubts.list(rule, &format!("{key}{plural}"), &parse);
    if !rule.has(key) || rule.get(key).is("") {
        return listed;
    }
    let single = doubts.one(rule, key, None, parse);
    listed.join(Listed {
        open: single.is_none(),
        known: Vec::from_iter(single),
    })
}

/// What the tag `VirtualNetwork` stands for on one subnet.
pub(super) struct VirtualNetwork {
    pub addresses: Addresses,
    /// The tag takes in the prefixes of user routes, so with a default route it can mean everything.
    pub has_default_route: bool,
}

/// The outbound and the inbound rules of the NSG `id`.
pub(super) fn lower(
    resources: &AzureResources,
    id: &ResourceId,
    network: &VirtualNetwork,
) -> [Arc<Firewall>; 2] {
    let defaults = [
        (
            "AllowVnetOutBound",
            false,
            0,
            Action::Allow,
            ["VirtualNetwork"; 2],
        ),
        (
            "AllowInternetOutBound",
            false,
            1,
            Action::Allow,
            ["*", "Internet"],
        ),
        ("DenyAllOutBound", false, 500, Action::Deny, ["*"; 2]),
        (
            "AllowVnetInBound",
            true,
            0,
            Action::Allow,
            ["VirtualNetwork"; 2],
        ),
        (
            "AllowAzureLoadBalancerInBound",
            true,
            1,
            Action::Allow,
            ["AzureLoadBalancer", "*"],
        ),
        ("DenyAllInBound", true, 500, Action::Deny, ["*"; 2]),
    ];
    let defaults = defaults.map(|(name, is_inbound, offset, action, ends)| {
        (
            name,
            SecurityRule::default(is_inbound, DEFAULTS + offset, action, ends),
        )
    });
    let own = resources
        .security_rules
        .iter()
        .filter(|rule| rule.id.parent().is_some_and(|parent| parent.may_be(id)));
    let own =
        own.map(|rule: &Arc<Resource<SecurityRule>>| (rule.id.name(), Some(&rule.at), &rule.value));
    let all = own
        .chain(defaults.iter().map(|(name, rule)| (*name, None, rule)))
        .enumerate();

    let lowered = all.map(|(block, (name, at, rule))| {
        let mut doubts = rule.doubts.clone();
        let [sources, destinations] = [(&rule.sources, true), (&rule.destinations, false)]
            .map(|(list, is_source)| reach(resources, list, is_source, network, &mut doubts));
        let services = Services::union(&rule.services.known);
        let (must, may) = sources.toward(
            &destinations,
            &services,
            rule.services.open,
            !rule.is_conditional,
            &doubts,
        );
        let place = Place {
            tier: 0,
            rank: rule.priority.unwrap_or(0),
            block,
        };
        let label = format!(
            "NSG {}, priority {}",
            quote(id.name()),
            rule.priority
                .map_or("not known".to_owned(), |priority| priority.to_string())
        );
        let lowered = Rule {
            id: format!("{}/{name}", id.name()),
            origin: RuleOrigin::new(RuleKind::Other, label),
            at: at.cloned(),
            may,
            doubt: doubts.to_string(),
            ..Rule::new(name, rule.action, place, must)
        };
        (rule.is_inbound, Arc::new(lowered))
    });
    let lowered: Vec<_> = lowered.collect();
    [false, true].map(|is_inbound| {
        let own = lowered
            .iter()
            .filter(|(own, _)| own.is_none_or(|own| own == is_inbound))
            .map(|(_, rule)| Arc::clone(rule));
        Arc::new(Firewall::new(own, Verdict::Deny))
    })
}

fn reach(
    resources: &AzureResources,
    list: &Listed<Address>,
    is_source: bool,
    network: &VirtualNetwork,
    doubts: &mut Doubts,
) -> Reach {
    let range = |addresses| Address::Range(addresses);
    let is_network = |address: &Address| matches!(address, Address::Tag(tag) if tag.eq_ignore_ascii_case("VirtualNetwork"));
    let known = list.known.iter().map(|address| match address {
        // Microsoft's definition of the tag includes the host's own address, from which the probes come.
        _ if is_network(address) => range(network.addresses.or(&Addresses::listed(HOST))),
        Address::Tag(tag) => match tag.to_ascii_lowercase().as_str() {
            "internet" => range(
                Addresses::public()
                    .minus(&network.addresses)
                    .minus(&Addresses::listed(HOST)),
            ),
            "azureloadbalancer" | "azureplatformdns" => range(Addresses::listed(HOST)),
            "azureplatformimds" => range(Addresses::listed(METADATA)),
            _ => address.clone(),
        },
        _ => address.clone(),
    });
    let mut reach = Reach::of(
        resources,
        &Listed {
            known: known.collect(),
            open: list.open,
        },
        is_source,
        doubts,
    );
    if network.has_default_route && list.known.iter().any(is_network) {
        doubts.0.push(
            "with a default route, the tag `VirtualNetwork` can mean every address".to_owned(),
        );
        reach.may.push(Packets::all());
    }
    reach
}

/// Whether a connection from `addresses` is a load balancer's probe.
pub fn is_probe(addresses: &Addresses) -> bool {
    Addresses::listed(HOST).covers(addresses)
}

/// The tag of an address that the host serves itself.
pub fn platform_tag(addresses: &Addresses) -> Option<&'static str> {
    PLATFORM_TAGS
        .into_iter()
        .find(|(_, address)| Addresses::listed(address).covers(addresses))
        .map(|(tag, _)| tag)
}

impl SecurityRule {
    pub fn is_outbound_deny(&self) -> bool {
        self.action == Action::Deny && self.is_inbound == Some(false)
    }

    pub fn names(&self, tag: &str) -> bool {
        self.destinations
            .known
            .iter()
            .any(|address| matches!(address, Address::Tag(own) if own.eq_ignore_ascii_case(tag)))
    }
}

impl AzureResources {
    /// The ids of the NSG rules that have `tag` among their destinations.
    pub fn rules_naming(&self, tag: &str) -> HashSet<String> {
        self.security_rules
            .iter()
            .filter(|own| own.names(tag))
            .map(|own| own.id.names.join("/"))
            .collect()
    }
}
