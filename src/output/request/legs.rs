//! Splits a flow into the connections that a firewall sees. A proxy or a load balancer on the way
//! ends one connection and starts another.

use super::ends::{self, End, EndKind, Ends};
use crate::cluster::role::Role;
use crate::flows::{Flow, Need, Peer, Route};
use crate::net::{Addresses, Ports, Protocol};
use crate::site::AnyCluster;
use crate::site::needs::{Front, Service};

/// One connection, from one end straight to another.
#[derive(Debug, Clone)]
pub struct Leg {
    pub from: End,
    pub to: End,
    /// `None` for a protocol that has no ports.
    pub ports: Option<Ports>,
    pub purpose: &'static str,
    pub attributes: Attributes,
}

/// What legs must have in common to share a row.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attributes {
    pub scope: Scope,
    pub need: Need,
    pub is_only_for_install: bool,
    pub protocol: Protocol,
    pub remark: Option<&'static str>,
    /// What denies it in an export.
    pub denied_by: Option<String>,
}

/// Where a connection runs, which decides whose firewall it meets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    ToCluster,
    FromNodes,
    BetweenNodes,
    FromProxy,
    Elsewhere,
    InsideSubnet,
}

const THROUGH_CLOUD_BALANCER: &str = "through a load balancer that the install creates";
const FROM_BALANCER: &str = "the load balancer may connect from other addresses";

pub fn of_flow(flow: &Flow, ends: &Ends) -> Vec<Leg> {
    if matches!(&flow.to, Peer::Host(host) if host.is_loopback()) {
        return Vec::new();
    }
    let mut legs = match flow.entrance {
        Some(service) => through_entrance(flow, service, ends),
        None => vec![Leg::to(ends.of_peer(&flow.to, flow), flow, ends)],
    };
    legs.retain(|leg| !leg.stays_on_one_machine());
    legs
}

/// The same as a cloud's own rules see it. They stand at the nodes, behind the load balancer.
pub fn at_cloud_rules(flow: &Flow, ends: &Ends) -> Vec<Leg> {
    match (&flow.from, &flow.to) {
        (Peer::Clients, Peer::Role(role)) if flow.entrance.is_some() => {
            let mut leg = Leg::to(ends.of_role(*role), flow, ends);
            leg.attributes.remark = Some(THROUGH_CLOUD_BALANCER);
            vec![leg]
        }
        _ => of_flow(flow, ends),
    }
}

fn through_entrance(flow: &Flow, service: Service, ends: &Ends) -> Vec<Leg> {
    let entrance = ends.entrance(service);
    let Peer::Role(role) = flow.to else {
        // The flow goes to one of the routes by its name.
        return vec![Leg::to(
            with_node_addresses(entrance, service, ends),
            flow,
            ends,
        )];
    };
    let direct = Leg::to(ends.of_role(role), flow, ends);
    let is_from_node = direct.from.is_node();

    match front_of(service, &entrance, ends) {
        Front::Machine => vec![direct],
        Front::Cloud if is_from_node => vec![direct],
        Front::Cloud => vec![Leg::to(
            with_node_addresses(entrance, service, ends),
            flow,
            ends,
        )],
        Front::VirtualIps if is_from_node && direct.to.addresses.covers(&entrance.addresses) => {
            vec![direct]
        }
        front => {
            let mut legs = vec![Leg::to(entrance.clone(), flow, ends)];
            if front == Front::Balancer {
                legs.extend(from_balancer(&entrance, service, role, flow, ends));
            }
            // Pods reach the API by its Service, which leads straight to the control plane.
            if is_from_node {
                legs.push(direct);
            }
            legs
        }
    }
}

/// The names of a single node and of a cloud's internal load balancers lead to addresses that are
/// among the nodes' own.
fn with_node_addresses(entrance: End, service: Service, ends: &Ends) -> End {
    let is_among_nodes = ends
        .site
        .ocp4()
        .is_some_and(|cluster| match ends.site.needs.front {
            Front::Machine => true,
            Front::Cloud if service.is_for_routes() => cluster.config.has_internal_ingress(),
            Front::Cloud => cluster.config.has_internal_api(),
            Front::Balancer | Front::VirtualIps => false,
        });
    let addresses = ends.node_addresses();
    if !is_among_nodes || !entrance.addresses.is_empty() || addresses.is_empty() {
        return entrance;
    }
    End {
        addresses,
        not_known: None,
        ..entrance
    }
}

/// What stands in front of `service`. An inventory may have a balancer for the API and none for
/// the routes.
fn front_of(service: Service, entrance: &End, ends: &Ends) -> Front {
    let front = ends.site.needs.front;
    let AnyCluster::Ocp3(install) = ends.site.cluster else {
        return front;
    };
    let has_api_balancer = front == Front::Balancer || install.group("lb").len() > 0;
    let nodes = ends.site.nodes.iter().filter(|node| node.role.is_some());
    let of_nodes = Addresses::of_each(nodes.flat_map(|node| node.addresses.clone()));
    let leads_elsewhere = !of_nodes.covers(&entrance.addresses);
    if leads_elsewhere || (has_api_balancer && !service.is_for_routes()) {
        Front::Balancer
    } else {
        Front::Machine
    }
}

fn from_balancer(
    entrance: &End,
    service: Service,
    role: Role,
    flow: &Flow,
    ends: &Ends,
) -> Vec<Leg> {
    let needs = &ends.site.needs;
    let mut members = vec![role];
    if service.is_for_routes() && ends.site.ocp4().is_some() {
        members.clone_from(&needs.router_roles);
        if needs.routers_may_move {
            members.push(Role::Compute);
        }
    }
    let name = match service {
        Service::Api => "API load balancer",
        Service::InternalApi | Service::Ignition => "internal API load balancer",
        Service::HttpsRoutes | Service::HttpRoutes => "ingress load balancer",
    };
    let balancer = End {
        name: name.to_owned(),
        ..entrance.clone()
    };
    let mut legs = Vec::new();
    for member in members {
        let mut leg = Leg::between(balancer.clone(), ends.of_role(member), flow, ends);
        leg.attributes.remark = Some(FROM_BALANCER);
        legs.push(leg);
    }
    legs
}

impl Leg {
    /// From the sender of `flow`, or from the proxy if that connects on the sender's behalf.
    fn to(receiver: End, flow: &Flow, ends: &Ends) -> Self {
        if flow.route == Route::Direct {
            return Self::between(ends.of_peer(&flow.from, flow), receiver, flow, ends);
        }
        let proxy = match &flow.proxy {
            Some(proxy) => ends.at_site(&proxy.host),
            None => ends::unknown_proxy(),
        };
        let mut leg = Self::between(proxy, receiver, flow, ends);
        leg.attributes.scope = Scope::FromProxy;
        leg
    }

    fn between(from: End, to: End, flow: &Flow, ends: &Ends) -> Self {
        let scope = if ends.share_a_subnet(&from, &to) {
            Scope::InsideSubnet
        } else if from.is_node() && to.is_node() {
            Scope::BetweenNodes
        } else if from.is_node() {
            Scope::FromNodes
        } else if to.is_node() || to.kind == EndKind::Entrance {
            Scope::ToCluster
        } else {
            Scope::Elsewhere
        };
        Self {
            from,
            to,
            ports: flow.ports.clone(),
            purpose: flow.purpose,
            attributes: Attributes {
                scope,
                need: flow.need,
                is_only_for_install: flow.is_only_for_install(),
                protocol: flow.protocol,
                remark: None,
                denied_by: None,
            },
        }
    }

    fn stays_on_one_machine(&self) -> bool {
        let has_one_address = self.from.addresses.size() == 1 && self.from.not_known.is_none();
        has_one_address && self.from.addresses == self.to.addresses
    }
}
