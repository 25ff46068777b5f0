//! The names that a cluster asks its site's DNS for. A line about any other name is not judged.

use std::collections::BTreeMap;

use crate::checks::site::SiteTarget;
use crate::flows::{Flow, Peer, Route};
use crate::net::Host;
use crate::site::ClusterSite;
use crate::site::needs::Front;
use crate::site::nodes::Node;

/// Why a name matters, from the strongest reason to the weakest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// The nodes reach the cluster by it.
    EntranceForNodes,
    /// Only the install host and the users ask the site for it.
    EntranceForClients,
    /// It is a node's, or that of a host to which the nodes connect.
    Host,
}

pub fn of(target: &SiteTarget) -> BTreeMap<String, Use> {
    let mut names = BTreeMap::new();
    for entrance in &target.site.needs.entrances {
        if entrance.nodes_ask_site {
            names.insert(entrance.name.clone(), Use::EntranceForNodes);
        } else if entrance.needs_record() {
            names.insert(entrance.name.clone(), Use::EntranceForClients);
        }
    }
    // The operators test further routes than the one that stands for them all.
    for flow in &target.flows {
        let entrance = flow
            .entrance
            .and_then(|service| target.site.needs.entrance(service));
        if let Some(&used_as) = entrance.and_then(|entrance| names.get(&entrance.name))
            && let Peer::Host(Host::Name(name)) = &flow.to
        {
            names.entry(name.clone()).or_insert(used_as);
        }
    }
    let of_nodes = nodes_with_records(target.site).iter();
    let of_nodes = of_nodes.filter_map(|node| full_name(node, target.site));
    let of_flows = target.flows.iter().filter_map(|flow| first_host(flow));
    for name in of_nodes.chain(of_flows) {
        names.entry(name).or_insert(Use::Host);
    }
    names
}

/// On a cloud and with virtual IPs, the nodes' names are not the site's to answer.
pub fn nodes_with_records<'a>(site: &'a ClusterSite) -> &'a [Node] {
    match site.needs.front {
        Front::Cloud | Front::VirtualIps => &[],
        Front::Balancer | Front::Machine => &site.nodes,
    }
}

fn full_name(node: &Node, site: &ClusterSite) -> Option<String> {
    let name = node.name.as_ref()?;
    match &site.needs.cluster_domain {
        Some(domain) if !name.contains('.') => Some(format!("{name}.{domain}")),
        _ => Some(name.clone()),
    }
}

/// The name that the sender of `flow` looks up, unless that is one of the cluster's own.
fn first_host(flow: &Flow) -> Option<String> {
    let host = match &flow.to {
        _ if flow.route == Route::Proxy => &flow.proxy.as_ref()?.host,
        Peer::Host(host) if flow.entrance.is_none() && flow.via.is_none() => host,
        _ => return None,
    };
    match host {
        Host::Name(name) if host.wildcard_domain().is_none() => Some(name.clone()),
        _ => None,
    }
}
