//! One cluster at its site.

use std::net::IpAddr;

use super::SiteServers;
use super::dns::{Answer, Lookup, NameService};
use super::needs::{Entrance, SiteNeeds};
use super::nodes::{self, Node};
use crate::cluster::ocp3::AnsibleInstall;
use crate::cluster::ocp4::Ocp4Cluster;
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
}

impl<'a> ClusterSite<'a> {
    pub fn of_install_config(cluster: &'a Ocp4Cluster) -> Self {
        let needs = SiteNeeds::of_install_config(cluster);
        Self {
            cluster: Planned::Ocp4(cluster),
            servers: &cluster.servers,
            settings: cluster.site(),
            nodes: nodes::of_install_config(cluster, &needs),
            needs,
        }
    }

    pub fn of_inventory(install: &'a AnsibleInstall) -> Self {
        Self {
            cluster: Planned::Ocp3(install),
            servers: &install.servers,
            settings: &install.settings.site,
            needs: SiteNeeds::of_inventory(install),
            nodes: nodes::of_inventory(install),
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
        let mut nodes = self.nodes.iter();
        nodes.find(|node| node.addresses.contains(&address))
    }

    /// The addresses from which a machine of `role` may connect. Installs on the user's own
    /// infrastructure often leave `machineNetwork` at its default, and then the known nodes say more.
    pub fn addresses_of(&self, role: Role) -> Addresses {
        let of_nodes = self.nodes.iter().flat_map(|node| &node.addresses);
        let of_nodes = Addresses::of_each(of_nodes.copied());
        if let Some(cluster) = self.ocp4() {
            let subnet = cluster.subnets(None, None).of(role).clone();
            if of_nodes.is_empty() || subnet.intersects(&of_nodes) {
                return subnet;
            }
        }
        if of_nodes.is_empty() {
            Addresses::private()
        } else {
            of_nodes
        }
    }

    /// Whether a file says where the nodes are. Otherwise [`Self::addresses_of`] is a guess.
    pub fn knows_where_nodes_are(&self) -> bool {
        let has_machine_network = self.ocp4().is_some_and(|cluster| {
            let mut networks = cluster.config.networking.machine.iter();
            networks.any(|network| !network.at.absent) && cluster.config.knows("networking")
        });
        has_machine_network
            || self.settings.subnets().next().is_some()
            || self.nodes.iter().any(|node| !node.addresses.is_empty())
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
        let client = self.addresses_of(Role::ControlPlane);
        let lookup = self.servers.dns.addresses(name, &client);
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
