//! The cluster's machines, as far as any file shows them.
//!
//! An install-config for platform `none` lists no machine. So they are also taken from `site.hosts`,
//! from the records in the cluster's domain, and from the load balancer's members.

use std::collections::HashMap;
use std::net::IpAddr;

use super::SiteServers;
use super::dns::NameService;
use super::needs::{Front, Service, SiteNeeds};
use crate::cluster::ocp3::{AnsibleInstall, Machine};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::formats::install_config::host_network::HostNetwork;
use crate::net::{Addresses, Host};
use crate::source::{Field, Location};

/// The words by which people name the machines of each role.
const ROLE_WORDS: [(Role, &[&str]); 3] = [
    (Role::Bootstrap, &["bootstrap"]),
    (
        Role::ControlPlane,
        &["master", "control", "controlplane", "cp"],
    ),
    (Role::Compute, &["worker", "compute", "infra"]),
];

#[derive(Debug, Clone)]
pub struct Node {
    /// Its host name in lower case, which may lack a domain. For a machine that is known only as a
    /// balancer's member with an address, it is `None`.
    pub name: Option<String>,
    pub addresses: Vec<IpAddr>,
    /// `None` if neither a file nor the machine's name shows it.
    pub role: Option<Role>,
    /// The role comes from a name such as `worker-0`, and no file states it.
    pub is_role_guessed: bool,
    /// `None` if it is not known.
    pub runs_router: Option<bool>,
    pub origin: NodeOrigin,
    pub at: Location,
}

/// Where a machine was first found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NodeOrigin {
    /// The install-config or the inventory lists it.
    Installer,
    /// `site.hosts` lists it.
    Settings,
    /// It has a record in the cluster's domain, with a name that tells its role.
    Dns,
    /// It is a member of the load balancer.
    Balancer,
}

/// The machines so far. One that is found again is only completed.
#[derive(Default)]
struct NodeList {
    nodes: Vec<Node>,
    by_address: HashMap<IpAddr, usize>,
    /// The key is a name's first label, so that `master-0` finds `master-0.prod.corp.example`.
    by_label: HashMap<String, usize>,
}

impl Node {
    fn new(origin: NodeOrigin, at: &Location, name: Option<&str>, role: Option<Role>) -> Self {
        Self {
            name: name.map(str::to_ascii_lowercase),
            addresses: Vec::new(),
            role: role.or_else(|| role_suggested_by(name?)),
            is_role_guessed: role.is_none(),
            runs_router: None,
            origin,
            at: at.clone(),
        }
    }

    fn at_addresses(self, addresses: Vec<IpAddr>) -> Self {
        Self { addresses, ..self }
    }

    /// What a message calls it: its name, or else its address.
    pub fn label(&self) -> String {
        let address = self.addresses.first().map(IpAddr::to_string);
        self.name.clone().or(address).unwrap_or_default()
    }
}

/// The role that a name such as `okd4-control-plane-1` or `master0.corp.example` stands for.
pub fn role_suggested_by(name: &str) -> Option<Role> {
    let label = first_label(name).to_ascii_lowercase();
    let words: Vec<_> = label.split(|c: char| !c.is_ascii_alphabetic()).collect();
    let mut roles = ROLE_WORDS.iter();
    let (role, _) = roles.find(|(_, known)| words.iter().any(|word| known.contains(word)))?;
    Some(*role)
}

fn first_label(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

pub(super) fn of_install_config(cluster: &Ocp4Cluster, needs: &SiteNeeds) -> Vec<Node> {
    let mut list = NodeList::default();
    list.add_platform_hosts(cluster);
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
    fn add_platform_hosts(&mut self, cluster: &Ocp4Cluster) {
        let platform = &cluster.config.platform;
        if let Some(baremetal) = platform.baremetal() {
            for host in baremetal.hosts.iter() {
                let name = host.name.if_set().map(|name| name.as_str());
                self.add_platform_host(&host.at, name, &host.role, &host.network);
            }
        }
        if let Some(hosts) = platform.vsphere().and_then(|block| block.hosts.as_ref()) {
            for host in hosts.iter() {
                self.add_platform_host(&host.at, None, &host.role, &host.network);
            }
        }
    }

    fn add_platform_host(
        &mut self,
        at: &Location,
        name: Option<&str>,
        role: &str,
        network: &HostNetwork,
    ) {
        let node = Node::new(NodeOrigin::Installer, at, name, Role::from_any_name(role));
        let addresses = network.uplink_addresses().map(|address| address.addr());
        self.add(node.at_addresses(addresses.collect()));
    }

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
            let node = Node::new(NodeOrigin::Dns, &record.at, Some(&record.name), None);
            if node.role.is_some() || self.by_label.contains_key(first_label(&record.name)) {
                self.add(node.at_addresses(vec![record.address]));
            }
        }
    }

    /// The name on a `server` line is only a label, so it tells the role where nothing else does.
    fn add_members(&mut self, cluster: &Ocp4Cluster, needs: &SiteNeeds) {
        for service in [Service::InternalApi, Service::HttpsRoutes] {
            for (label, host) in members_behind(cluster, needs, service) {
                let mut node = member_as_node(&host, &cluster.servers);
                node.role = node.role.or_else(|| role_suggested_by(&label));
                self.add(node);
            }
        }
    }

    fn add(&mut self, node: Node) {
        let label = node.name.as_deref().map(first_label).map(str::to_owned);
        let position = match self.position_of(&node, label.as_deref()) {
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

    fn position_of(&self, node: &Node, label: Option<&str>) -> Option<usize> {
        let by_label = label.and_then(|label| self.by_label.get(label));
        let mut addresses = node.addresses.iter();
        let by_address = addresses.find_map(|address| self.by_address.get(address));
        by_label.or(by_address).copied()
    }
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
    let lookup = cluster
        .servers
        .dns
        .addresses(&entrance.name, &cluster.machine_addresses());
    let address = lookup.found().first().copied();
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
            let lookup = servers.dns.addresses(name, &Addresses::private());
            let node = Node::new(NodeOrigin::Balancer, &host.at, Some(name), None);
            node.at_addresses(lookup.found().to_vec())
        }
    }
}

pub(super) fn of_inventory(install: &AnsibleInstall) -> Vec<Node> {
    let has_infra_nodes = install.group("nodes").any(is_infra_node);
    let mut nodes = Vec::new();
    for machine in install.machines() {
        let Some(name) = machine.name_if_listed() else {
            continue;
        };
        let role = if machine.is_master() {
            Some(Role::ControlPlane)
        } else {
            machine.is_node().then_some(Role::Compute)
        };
        let has_own_selector = machine.has_value("openshift_hosted_router_selector")
            || machine.has_value("openshift_router_selector");
        let mut node = Node {
            name: None,
            addresses: Vec::from_iter(machine.address()),
            role,
            is_role_guessed: false,
            runs_router: (has_infra_nodes && !has_own_selector).then(|| is_infra_node(machine)),
            origin: NodeOrigin::Installer,
            at: machine.location(),
        };
        match Host::new(&name) {
            Host::Name(name) => node.name = Some(name),
            Host::Address(address) => node.addresses = vec![address],
        }
        if let Some(name) = &node.name
            && node.addresses.is_empty()
        {
            let lookup = install.servers.dns.addresses(name, &Addresses::private());
            if lookup.wildcard_over.is_none() {
                node.addresses = lookup.found().to_vec();
            }
        }
        nodes.push(node);
    }
    nodes
}

/// By default the routers run on the nodes that have the label of an infrastructure node.
fn is_infra_node(machine: Machine) -> bool {
    let variables = ["openshift_node_group_name", "openshift_node_labels"];
    let mut values = variables.iter().filter_map(|name| machine.text(name));
    values.any(|value| value.contains("infra") || value.contains("all-in-one"))
}
