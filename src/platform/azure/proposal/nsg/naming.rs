//! Names an NSG rule after its two ends, as one rule may open many flows.

use std::collections::BTreeSet;

use super::opening::{NsgEnd, Opening};
use crate::cluster::role::Role;
use crate::flows::{Balancer, Flow, Peer};
use crate::platform::azure::exports::security_rule::NsgDirection;

/// What a rule's name calls the sender or the receiver of one flow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EndName {
    ControlPlane,
    Compute,
    /// The nodes that serve the cluster's own routes.
    Routers,
    Clients,
    /// A server goes by the id of the flows to it, such as `proxy` or `mirror`.
    Server(&'static str),
}

impl EndName {
    /// `peer` is the sender or the receiver of `flow`.
    pub fn of(peer: &Peer, flow: &Flow) -> Self {
        match peer {
            Peer::Role(Role::Bootstrap | Role::ControlPlane) => Self::ControlPlane,
            Peer::Role(Role::Compute) => Self::Compute,
            Peer::Host(_) if flow.via == Some(Balancer::Ingress) => Self::Routers,
            Peer::Clients => Self::Clients,
            Peer::Range(_) | Peer::Host(_) | Peer::UnknownNameServers => Self::Server(flow.id),
        }
    }

    fn is_node(self) -> bool {
        matches!(self, Self::ControlPlane | Self::Compute | Self::Routers)
    }

    fn word(self) -> &'static str {
        match self {
            Self::ControlPlane => "control-plane",
            Self::Compute => "compute",
            Self::Routers => "routers",
            Self::Clients => "clients",
            Self::Server(id) => id,
        }
    }
}

/// The words are short enough for the name to stay within Azure's 80 characters.
pub fn name_for(opening: &Opening, cluster_name: &str) -> String {
    let direction = match opening.direction {
        NsgDirection::Inbound => "in",
        NsgDirection::Outbound => "out",
    };
    let from = word_for(&opening.source, &opening.senders);
    let to = word_for(&opening.destination, &opening.receivers);
    let protocol = opening.protocol;
    format!("openshift-{cluster_name}-{direction}-{protocol}-{from}-to-{to}")
}

fn word_for(end: &NsgEnd, names: &BTreeSet<EndName>) -> &'static str {
    let names: Vec<EndName> = names.iter().copied().collect();
    match (end, names.as_slice()) {
        (NsgEnd::Internet, _) => "internet",
        (NsgEnd::LoadBalancerProbes, _) => "probes",
        (_, [only]) => only.word(),
        _ if names.iter().all(|name| name.is_node()) => "nodes",
        _ if names.iter().any(|name| name.is_node()) => "nodes-and-more",
        _ => "hosts",
    }
}
