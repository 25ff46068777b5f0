//! One cluster at its site.

use std::collections::HashMap;
use std::net::IpAddr;

use ipnet::IpNet;

use super::SiteServers;
use super::dns::{Answer, Lookup, NameService};
use super::needs::{Entrance, SiteNeeds};
use super::nodes::{self, Node};
use crate::cluster::ocp3::AnsibleInstall;
use crate::cluster::ocp4::{Ocp4Cluster, Subnets};
use crate::cluster::role::Role;
use crate::formats::settings::Site;
use crate::net::Addresses;

/// A cluster of either generation.
#[derive(Clone, Copy)]
pub enum Planned<'a> {
    Ocp4(&'a Ocp4Cluster),
    Ocp3(&'a AnsibleInstall),
}

/// What a cluster needs of its site, beside what the site's files provide.
pub struct ClusterSite<'a> {
    pub cluster: Planned<'a>,
    pub servers: &'a SiteServers,
    /// The `site` block of shiftcheck.yaml.
    pub settings: &'a Site,
    pub needs: SiteNeeds,
    pub nodes: Vec<Node>,
    /// Every flow asks for these, so they are worked out once.
    subnets: Subnets,
    node_by_address: HashMap<IpAddr, usize>,
    knows_where_nodes_are: bool,
}

impl<'a> ClusterSite<'a> {
    pub fn of_install_config(cluster: &'a Ocp4Cluster) -> Self {
        let needs = SiteNeeds::of_install_config(cluster);
        let nodes = nodes::of_install_config(cluster, &needs);
        let node_by_address = positions_by_address(&nodes);
        let of_nodes = Addresses::of_each(node_by_address.keys().copied());

        let mut subnets = cluster.subnets(None, None);
        // Installs on the user's own infrastructure often leave `machineNetwork` at its default.
        let holds_a_node = |role: &Role| subnets.of(*role).intersects(&of_nodes);
        if !of_nodes.is_empty() && !Role::ALL.iter().any(holds_a_node) {
            subnets = Subnets::shared(of_nodes);
        }
        Self {
            cluster: Planned::Ocp4(cluster),
            servers: &cluster.servers,
            settings: cluster.site(),
            knows_where_nodes_are: cluster.states_node_network() || !node_by_address.is_empty(),
            needs,
            nodes,
            subnets,
            node_by_address,
        }
    }

    pub fn of_inventory(install: &'a AnsibleInstall) -> Self {
        let nodes = nodes::of_inventory(install);
        let node_by_address = positions_by_address(&nodes);
        let stated = install.settings.site.subnets().map(|subnet| subnet.value);
        let of_nodes = node_by_address.keys().copied().map(IpNet::from);
        let mut addresses: Addresses = stated.chain(of_nodes).collect();
        let knows_where_nodes_are = !addresses.is_empty();
        if !knows_where_nodes_are {
            addresses = Addresses::private();
        }
        Self {
            cluster: Planned::Ocp3(install),
            servers: &install.servers,
            settings: &install.settings.site,
            needs: SiteNeeds::of_inventory(install),
            nodes,
            subnets: Subnets::shared(addresses),
            node_by_address,
            knows_where_nodes_are,
        }
    }

    pub fn ocp4(&self) -> Option<&'a Ocp4Cluster> {
        match self.cluster {
            Planned::Ocp4(cluster) => Some(cluster),
            Planned::Ocp3(_) => None,
        }
    }

    pub fn nodes_of(&self, role: Role) -> impl Iterator<Item = &Node> {
        let nodes = self.nodes.iter();
        nodes.filter(move |node| node.role == Some(role))
    }

    pub fn node_at(&self, address: IpAddr) -> Option<&Node> {
        self.nodes.get(*self.node_by_address.get(&address)?)
    }

    /// The addresses from which a machine of `role` may connect.
    pub fn addresses_of(&self, role: Role) -> Addresses {
        self.subnets.of(role).clone()
    }

    /// Whether a file says where the nodes are. Otherwise [`Self::addresses_of`] is a guess.
    pub fn knows_where_nodes_are(&self) -> bool {
        self.knows_where_nodes_are
    }

    /// The addresses from which the nodes ask a name server. A guess must not get them refused.
    pub fn dns_client(&self) -> Addresses {
        if self.knows_where_nodes_are {
            self.addresses_of(Role::ControlPlane)
        } else {
            Addresses::private()
        }
    }

    /// Where the install host and the users connect from. Unless `site.clients` says otherwise,
    /// they are taken to be beside the nodes.
    pub fn client_addresses(&self) -> Addresses {
        if self.settings.clients.is_empty() {
            return self.addresses_of(Role::ControlPlane);
        }
        self.settings.clients.iter().copied().collect()
    }

    /// What the nodes get for `name`. `site.addresses` answers where the DNS files cannot.
    pub fn look_up(&self, name: &str) -> Lookup<IpAddr> {
        let lookup = self.servers.dns.addresses(name, &self.dns_client());
        let is_open = matches!(lookup.answer, Answer::NotCovered | Answer::Unknown(_));
        let stated = self.settings.single_addresses(name);
        if is_open && !stated.is_empty() {
            return Lookup::without_line(Answer::Found(stated));
        }
        lookup
    }

    /// The addresses to which connections to `entrance` go. It is empty if they are not known.
    pub fn addresses_at(&self, entrance: &Entrance) -> Vec<IpAddr> {
        let lookup = self.look_up(&entrance.name);
        if entrance.needs_record() && !lookup.found().is_empty() {
            return lookup.found().to_vec();
        }
        entrance.virtual_ips.iter().map(|ip| ip.value).collect()
    }
}

/// If two nodes have one address, the first counts.
fn positions_by_address(nodes: &[Node]) -> HashMap<IpAddr, usize> {
    let mut positions = HashMap::new();
    for (position, node) in nodes.iter().enumerate() {
        for &address in &node.addresses {
            positions.entry(address).or_insert(position);
        }
    }
    positions
}
