//! The names that a cluster asks its site's DNS for. A line about any other name is not judged.

use std::collections::BTreeMap;

use crate::checks::site::SiteTarget;
use crate::flows::Peer;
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
    let of_nodes = of_nodes.filter_map(|node| target.site.full_name_of(node));
    let of_flows = target.flows.iter().filter_map(|flow| flow.name_looked_up());
    let of_flows = of_flows.map(str::to_owned);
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
