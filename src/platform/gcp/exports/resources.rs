//! The resources other than firewall rules: networks, subnets, routers, routes and instances.

use std::sync::Arc;

use ipnet::IpNet;

use crate::firewall::{Action, Packets, Place, Rule, RuleKind, RuleOrigin};
use crate::net::{Names, parse_range};
use crate::platform::gcp::names::{NetworkId, last_segment};
use crate::source::json::Json;
use crate::source::{Field, File, Location};

const DEFAULT_ROUTE_PRIORITY: u32 = 1000;

#[derive(Debug)]
pub struct VpcNetwork {
    pub id: NetworkId,
    /// GCP tries this network's policies before its VPC rules.
    pub policies_come_first: bool,
    /// A peered network may give it a default route that no list of routes shows.
    pub imports_routes: bool,
}

impl VpcNetwork {
    pub fn read(network: &Json) -> Self {
        let url = network.get("selfLink").text();
        let url_or_name = url.or(network.get("name").text()).unwrap_or_default();
        let order = network.get("networkFirewallPolicyEnforcementOrder");
        let mut peerings = network.get("peerings").items().iter();
        Self {
            id: NetworkId::parse(url_or_name),
            policies_come_first: order.is("BEFORE_CLASSIC_FIREWALL"),
            imports_routes: peerings.any(|peering| peering.get("importCustomRoutes").is_true()),
        }
    }
}

#[derive(Debug)]
pub struct Subnetwork {
    pub name: String,
    pub network: NetworkId,
    pub region: Option<String>,
    /// The primary range, or `None` if it could not be read.
    pub range: Option<Field<IpNet>>,
    pub has_private_google_access: bool,
}

impl Subnetwork {
    pub fn read(subnet: &Json, file: &Arc<File>) -> Self {
        let range = subnet.get("ipCidrRange");
        let cidr = range.text().and_then(parse_range);
        Self {
            name: subnet.get("name").string(),
            network: network_of(subnet),
            region: region_of(subnet),
            range: cidr.map(|cidr| Field::new(cidr, range.location(file))),
            has_private_google_access: subnet.get("privateIpGoogleAccess").is_true(),
        }
    }
}

#[derive(Debug)]
pub struct CloudRouter {
    pub name: String,
    pub network: NetworkId,
    pub region: Option<String>,
    /// It may learn a default route that no list of routes shows.
    pub has_bgp_peers: bool,
    /// One entry for each Cloud NAT that takes VMs to the internet.
    nats: Vec<NatSubnets>,
}

/// The subnets whose primary range a Cloud NAT translates.
#[derive(Debug, PartialEq)]
enum NatSubnets {
    All,
    Only(Vec<String>),
}

impl CloudRouter {
    pub fn read(router: &Json) -> Self {
        let mut nats = Vec::new();
        for nat in router.get("nats").items() {
            if is_public_nat_for_vms(nat) {
                nats.push(NatSubnets::read(nat));
            }
        }
        Self {
            name: router.get("name").string(),
            network: network_of(router),
            region: region_of(router),
            has_bgp_peers: !router.get("bgpPeers").items().is_empty(),
            nats,
        }
    }

    pub fn has_same_nats_as(&self, other: &Self) -> bool {
        self.nats == other.nats
    }

    pub fn has_nat_for(&self, subnet_name: &str) -> bool {
        self.nats.iter().any(|subnets| match subnets {
            NatSubnets::All => true,
            NatSubnets::Only(names) => names.iter().any(|name| name == subnet_name),
        })
    }
}

fn is_public_nat_for_vms(nat: &Json) -> bool {
    let endpoint_types = nat.get("endpointTypes");
    let serves_vms = endpoint_types.items().is_empty()
        || endpoint_types
            .texts()
            .any(|text| text == "ENDPOINT_TYPE_VM");
    serves_vms && !nat.get("type").is("PRIVATE")
}

impl NatSubnets {
    fn read(nat: &Json) -> Self {
        let mode = nat.get("sourceSubnetworkIpRangesToNat").string();
        if mode.starts_with("ALL_SUBNETWORKS") {
            return Self::All;
        }

        let mut names = Vec::new();
        for subnet in nat.get("subnetworks").items() {
            let mut ranges = subnet.get("sourceIpRangesToNat").texts();
            if ranges.any(|range| matches!(range, "ALL_IP_RANGES" | "PRIMARY_IP_RANGE")) {
                let url = subnet.get("name").string();
                names.push(last_segment(&url).to_owned());
            }
        }
        Self::Only(names)
    }
}

#[derive(Debug)]
pub struct VpcRoute {
    pub name: String,
    pub network: NetworkId,
    /// If there are any, the route applies only to VMs that have one of these network tags.
    pub tags: Vec<String>,
    /// The route as a firewall rule. It allows what goes to the internet gateway, and hands off
    /// what goes to any other next hop.
    pub rule: Arc<Rule>,
}

impl VpcRoute {
    /// `index` is the route's position in its file. Returns `None` if the route's range or priority
    /// cannot be read.
    pub fn read(route: &Json, index: usize, file: &Arc<File>) -> Option<Self> {
        let range = parse_range(route.get("destRange").text()?)?;
        let priority = match route.get("priority").scalar() {
            Some(text) => text.parse().ok()?,
            None => DEFAULT_ROUTE_PRIORITY,
        };
        let name = route.get("name").string();
        let tags: Vec<String> = route.get("tags").texts().map(str::to_owned).collect();

        let mut packets = Packets::all();
        packets.destination = range.into();
        if !tags.is_empty() {
            packets.target = Names::exactly(&tags);
        }
        let action = if route.has("nextHopGateway") {
            Action::Allow
        } else {
            Action::Opaque
        };
        let kind = if range.prefix_len() == 0 && range.addr().is_ipv4() {
            RuleKind::DefaultRoute
        } else {
            RuleKind::Other
        };
        let place = Place {
            tier: 0,
            rank: route_rank(range, priority),
            block: index,
        };

        let rule = Rule {
            origin: RuleOrigin::new(kind, format!("route to {range}")),
            at: Some(route.location(file).named(&name)),
            ..Rule::new(name, action, place, vec![packets])
        };
        Some(Self {
            name: route.get("name").string(),
            network: network_of(route),
            tags,
            rule: Arc::new(rule),
        })
    }
}

/// The route with the longest prefix wins. The priority decides only between equal prefixes.
fn route_rank(range: IpNet, priority: u32) -> u64 {
    const LONGEST_PREFIX: u8 = 128;
    let breadth = u64::from(LONGEST_PREFIX - range.prefix_len());
    (breadth << u32::BITS) | u64::from(priority)
}

#[derive(Debug, Clone)]
pub struct VmInstance {
    pub name: String,
    pub at: Location,
    /// The network of the first interface that names one.
    pub network: Option<NetworkId>,
    pub tags: Vec<String>,
    pub service_account: Option<String>,
}

impl VmInstance {
    pub fn read(instance: &Json, file: &Arc<File>) -> Self {
        let name = instance.get("name").string();
        let mut interfaces = instance.get("networkInterfaces").items().iter();
        let tags = instance.get("tags").get("items").texts();
        let account = instance.get("serviceAccounts").items().first();
        Self {
            at: instance.location(file).named(&name),
            name,
            network: interfaces.find(|nic| nic.has("network")).map(network_of),
            tags: tags.map(str::to_owned).collect(),
            service_account: account.map(|account| account.get("email").string()),
        }
    }
}

fn network_of(resource: &Json) -> NetworkId {
    let project = resource.get("project").text();
    NetworkId::parse(&resource.get("network").string()).with_default_project(project)
}

fn region_of(resource: &Json) -> Option<String> {
    let url = resource.get("region").text()?;
    Some(last_segment(url).to_owned())
}
