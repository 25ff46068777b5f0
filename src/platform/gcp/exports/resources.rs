//! Networks, subnets, routers, routes and instances.

use std::sync::Arc;

use ipnet::IpNet;

use crate::firewall::{Action, Packets, Place, Rule};
use crate::firewall::{RuleKind, RuleOrigin};
use crate::net::{Names, parse_range};
use crate::platform::gcp::names::{NetworkId, last};
use crate::source::json::Json;
use crate::source::{Field, File, Location};

fn network_of(resource: &Json) -> NetworkId {
    NetworkId::parse(&resource.get("network").string()).or_in(resource.get("project").text())
}

fn region_of(resource: &Json) -> Option<String> {
    resource
        .get("region")
        .text()
        .map(|link| last(link).to_owned())
}

#[derive(Debug)]
pub struct Network {
    pub id: NetworkId,
    /// Network policies are tried before the VPC's rules.
    pub policies_first: bool,
    /// A peer may give it a default route that no list shows.
    pub imports_routes: bool,
}

impl Network {
    pub fn read(network: &Json) -> Self {
        Self {
            id: NetworkId::parse(
                network
                    .get("selfLink")
                    .text()
                    .or(network.get("name").text())
                    .unwrap_or_default(),
            ),
            policies_first: network
                .get("networkFirewallPolicyEnforcementOrder")
                .is("BEFORE_CLASSIC_FIREWALL"),
            imports_routes: network
                .get("peerings")
                .items()
                .iter()
                .any(|peering| peering.get("importCustomRoutes").is_true()),
        }
    }
}

#[derive(Debug)]
pub struct Subnet {
    pub name: String,
    pub network: NetworkId,
    pub region: Option<String>,
    pub range: Option<Field<IpNet>>,
    pub private_google_access: bool,
}

impl Subnet {
    pub fn read(subnet: &Json, file: &Arc<File>) -> Self {
        let range = subnet.get("ipCidrRange");
        Self {
            name: subnet.get("name").string(),
            network: network_of(subnet),
            region: region_of(subnet),
            range: range
                .text()
                .and_then(parse_range)
                .map(|cidr| Field::new(cidr, range.location(file))),
            private_google_access: subnet.get("privateIpGoogleAccess").is_true(),
        }
    }
}

#[derive(Debug)]
pub struct Router {
    pub network: NetworkId,
    pub region: Option<String>,
    /// It may learn a default route that no list shows.
    pub has_bgp_peers: bool,
    /// For each public NAT that serves VMs, its subnets; `None` is all.
    nats: Vec<Option<Vec<String>>>,
}

impl Router {
    pub fn read(router: &Json) -> Self {
        let serves_vms = |nat: &&Json| {
            let kinds = nat.get("endpointTypes");
            !nat.get("type").is("PRIVATE")
                && (kinds.items().is_empty()
                    || kinds.texts().any(|kind| kind == "ENDPOINT_TYPE_VM"))
        };
        let subnets = |nat: &Json| {
            let is_primary = |entry: &&Json| {
                entry
                    .get("sourceIpRangesToNat")
                    .texts()
                    .any(|ranges| ["ALL_IP_RANGES", "PRIMARY_IP_RANGE"].contains(&ranges))
            };
            let listed = nat.get("subnetworks").items().iter().filter(is_primary);
            let is_for_all = nat
                .get("sourceSubnetworkIpRangesToNat")
                .string()
                .starts_with("ALL_SUBNETWORKS");
            (!is_for_all).then(|| {
                listed
                    .map(|entry| last(&entry.get("name").string()).to_owned())
                    .collect()
            })
        };
        Self {
            network: network_of(router),
            region: region_of(router),
            has_bgp_peers: !router.get("bgpPeers").items().is_empty(),
            nats: router
                .get("nats")
                .items()
                .iter()
                .filter(serves_vms)
                .map(subnets)
                .collect(),
        }
    }

    pub fn translates(&self, subnet: &str) -> bool {
        self.nats.iter().any(|subnets| {
            subnets
                .as_ref()
                .is_none_or(|names| names.iter().any(|name| name == subnet))
        })
    }
}

/// A route is matched as a rule is: it allows what it sends to the internet gateway, and hands off the rest.
#[derive(Debug)]
pub struct Route {
    pub network: NetworkId,
    pub tags: Vec<String>,
    pub rule: Arc<Rule>,
}

impl Route {
    pub fn read(route: &Json, block: usize, file: &Arc<File>) -> Option<Self> {
        let range = parse_range(route.get("destRange").text()?)?;
        let priority: u32 = route
            .get("priority")
            .scalar()
            .map_or(Some(1000), |text| text.parse().ok())?;
        let (name, tags) = (
            route.get("name").string(),
            Vec::from_iter(route.get("tags").texts().map(str::to_owned)),
        );
        let target = if tags.is_empty() {
            Names::all()
        } else {
            Names::exactly(&tags)
        };
        let action = if route.has("nextHopGateway") {
            Action::Allow
        } else {
            Action::Opaque
        };
        let place = Place {
            tier: 0,
            rank: u64::from(128 - range.prefix_len()) << 32 | u64::from(priority),
            block,
        };
        let rule = Rule {
            origin: RuleOrigin::new(
                if range.prefix_len() == 0 && range.addr().is_ipv4() {
                    RuleKind::DefaultRoute
                } else {
                    RuleKind::Other
                },
                format!("route to {range}"),
            ),
            at: Some(route.location(file).named(&name)),
            ..Rule::new(
                name,
                action,
                place,
                vec![Packets {
                    destination: range.into(),
                    target,
                    ..Packets::all()
                }],
            )
        };
        Some(Self {
            network: network_of(route),
            tags,
            rule: Arc::new(rule),
        })
    }
}

#[derive(Debug, Clone)]
pub struct Instance {
    pub name: String,
    pub at: Location,
    pub network: Option<NetworkId>,
    pub tags: Vec<String>,
    pub account: Option<String>,
}

impl Instance {
    pub fn read(instance: &Json, file: &Arc<File>) -> Self {
        let name = instance.get("name").string();
        Self {
            at: instance.location(file).named(&name),
            name,
            network: instance
                .get("networkInterfaces")
                .items()
                .iter()
                .find(|nic| nic.has("network"))
                .map(network_of),
            tags: instance
                .get("tags")
                .get("items")
                .texts()
                .map(str::to_owned)
                .collect(),
            account: instance
                .get("serviceAccounts")
                .items()
                .first()
                .map(|account| account.get("email").string()),
        }
    }
}
