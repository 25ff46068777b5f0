//! The machines of an OpenShift 4 cluster.
//!
//! An install-config for platform `none` lists no machine. So they are also taken from `site.hosts`,
//! from the records in the cluster's domain, and from the load balancer's members.

use std::collections::HashMap;
use std::net::IpAddr;

use super::{Node, NodeOrigin, is_node_name, own_addresses, planned_hosts, role_suggested_by};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::net::{Host, first_label};
use crate::site::SiteServers;
use crate::site::dns::NameService;
use crate::site::needs::{Front, Service, SiteNeeds};
use crate::source::Field;

/// The machines so far. One that is found again is only completed.
#[derive(Default)]
struct NodeList {
    nodes: Vec<Node>,
    by_address: HashMap<IpAddr, usize>,
    /// The key is a name's first label, so that `master-0` finds `master-0.prod.corp.example`.
    by_label: HashMap<String, usize>,
}

pub fn of_install_config(cluster: &Ocp4Cluster, needs: &SiteNeeds) -> Vec<Node> {
    let mut list = NodeList::default();
    for node in planned_hosts::nodes(cluster, needs) {
        list.add(node);
    }
    list.add_site_hosts(cluster);
    if needs.front != Front::Cloud {
        list.add_records(&cluster.servers, needs);
    }
    if needs.front == Front::Balancer {
        list.add_members(cluster, needs);
    }
    for node in &mut list.nodes {
        node.runs_router = node.role.map(|role| needs.router_roles.contains(&role));
    }
    list.nodes
}

impl NodeList {
    fn add_site_hosts(&mut self, cluster: &Ocp4Cluster) {
        let site = cluster.site();
        for (key, address) in &site.hosts {
            let name = site.host_names.get(key).unwrap_or(key);
            let role = site.host_roles.get(key).copied();
            let mut node = Node::new(NodeOrigin::Settings, &address.at, Some(name), role);
            node.role = node.role.or_else(|| role_suggested_by(key));
            self.add(node.at_addresses(vec![address.value]));
        }
    }

    /// The domain may also hold a registry or a bastion, so only a name that tells a role counts.
    fn add_records(&mut self, servers: &SiteServers, needs: &SiteNeeds) {
        let Some(domain) = &needs.cluster_domain else {
            return;
        };
        for record in servers.dns.hosts_in(domain) {
            if is_node_name(&record.name) || self.by_label.contains_key(first_label(&record.name)) {
                let node = Node::new(NodeOrigin::Dns, &record.at, Some(&record.name), None);
                self.add(node.at_addresses(vec![record.address]));
            }
        }
    }

    /// The name on a `server` line is only a label, so it tells the role where nothing else does.
    /// Once other files list all machines of a role, a further member may be a mistyped address.
    fn add_members(&mut self, cluster: &Ocp4Cluster, needs: &SiteNeeds) {
        let mut complete_roles = Vec::from(Role::ALL);
        complete_roles.retain(|&role| lists_all_of(&self.nodes, role, cluster, needs));
        for service in [Service::InternalApi, Service::HttpsRoutes] {
            for (label, host) in members_behind(cluster, needs, service) {
                let mut node = member_as_node(&host, &cluster.servers);
                node.role = node.role.or_else(|| role_suggested_by(&label));
                let is_surplus = match node.role {
                    Some(role) => complete_roles.contains(&role),
                    None => complete_roles.len() == Role::ALL.len(),
                };
                if !is_surplus || self.position_of(&node).is_some() {
                    self.add(node);
                }
            }
        }
    }

    fn add(&mut self, node: Node) {
        let label = node.name.as_deref().map(first_label).map(str::to_owned);
        let position = match self.position_of(&node) {
            Some(position) => position,
            None => {
                self.nodes.push(node.clone().at_addresses(Vec::new()));
                self.nodes.len() - 1
            }
        };
        let known = &mut self.nodes[position];
        known.role = known.role.or(node.role);
        known.name = known.name.take().or(node.name);
        for address in node.addresses {
            // What an earlier source says of one family stands. A check may compare the two.
            let has_family = |other: &IpAddr| other.is_ipv4() == address.is_ipv4();
            if !known.addresses.iter().any(has_family) {
                known.addresses.push(address);
                self.by_address.entry(address).or_insert(position);
            }
        }
        if let Some(label) = label {
            self.by_label.entry(label).or_insert(position);
        }
    }

    fn position_of(&self, node: &Node) -> Option<usize> {
        let label = node.name.as_deref().map(first_label);
        let by_label = label.and_then(|label| self.by_label.get(label));
        let mut addresses = node.addresses.iter();
        let by_address = addresses.find_map(|address| self.by_address.get(address));
        by_label.or(by_address).copied()
    }
}

/// How many machines of `role` the cluster will have, whether or not any file names them.
pub fn planned_count(role: Role, cluster: &Ocp4Cluster, needs: &SiteNeeds) -> usize {
    let count = match role {
        Role::Bootstrap => needs.has_bootstrap.into(),
        Role::ControlPlane => cluster.config.control_plane.size(),
        Role::Compute => cluster.config.compute.iter().map(|pool| pool.size()).sum(),
    };
    count.try_into().unwrap_or(usize::MAX)
}

/// Whether files other than the balancer's give the address of every machine of `role`. With
/// `replicas: 0`, users often bring workers that the install-config does not count.
pub fn lists_all_of(nodes: &[Node], role: Role, cluster: &Ocp4Cluster, needs: &SiteNeeds) -> bool {
    let listed = nodes.iter().filter(|node| {
        node.role == Some(role) && node.origin != NodeOrigin::Balancer && !node.addresses.is_empty()
    });
    listed.count() >= planned_count(role, cluster, needs).max(1)
}

/// One balancer may serve several clusters, so its address is used if DNS gives it.
fn members_behind(
    cluster: &Ocp4Cluster,
    needs: &SiteNeeds,
    service: Service,
) -> Vec<(String, Field<Host>)> {
    let Some(entrance) = needs.entrance(service) else {
        return Vec::new();
    };
    let address = cluster.addresses_in_dns(&entrance.name).first().copied();
    let balancers = cluster.servers.balancers.iter();
    balancers
        .flat_map(|balancer| balancer.members_for(&entrance.name, address, entrance.port))
        .collect()
}

fn member_as_node(host: &Field<Host>, servers: &SiteServers) -> Node {
    match &host.value {
        Host::Address(address) => {
            Node::new(NodeOrigin::Balancer, &host.at, None, None).at_addresses(vec![*address])
        }
        Host::Name(name) => {
            let node = Node::new(NodeOrigin::Balancer, &host.at, Some(name), None);
            node.at_addresses(own_addresses(name, servers))
        }
    }
}
