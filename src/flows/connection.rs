//! A flow with its two ends turned into addresses.

use super::{Balancer, Flow, Network, Peer};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::firewall::{Packets, Query};
use crate::formats::settings::Site;
use crate::net::{Addresses, Host, Names, Services};

const NODE: &str = "the nodes' subnets are not known exactly; export them, or set `site.subnets`";
const CLIENTS: &str = "where clients connect from is not known; set `site.clients`";
const HOST: &str =
    "names are never resolved; put `site: {addresses: {NAME: [ADDRESS]}}` in shiftcheck.yaml";

#[derive(Debug, Clone)]
pub struct End {
    pub addresses: Addresses,
    /// Each address is needed. Otherwise one of them is the real one.
    pub each: bool,
    /// What would tell which.
    pub hint: &'static str,
    pub role: Option<Role>,
    pub host: Option<String>,
    /// A VM that the user of `trace` describes, and that is not one of the cluster's.
    pub vm: Option<Vm>,
    /// Of a node that has registered, each as `key=value`.
    pub labels: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Connection {
    pub from: End,
    pub to: End,
    pub services: Services,
    pub via: Option<Balancer>,
    /// The user has asked about this one connection, and it is not one that the install needs.
    pub is_traced: bool,
    /// It comes from a client, through a balancer that has a public address.
    pub is_via_public_balancer: bool,
}

/// What is known of where things are.
#[derive(Clone, Copy)]
pub struct KnownAddresses<'a> {
    site: &'a Site,
    cluster: Option<(&'a Ocp4Cluster, &'a dyn Network)>,
}

/// What firewall rules can choose a virtual machine by.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Vm {
    pub tags: Vec<String>,
    /// `None` also stands for a default account, whose name holds the infra ID.
    pub account: Option<String>,
}

impl<'a> KnownAddresses<'a> {
    pub fn in_network(cluster: &'a Ocp4Cluster, network: &'a dyn Network) -> Self {
        Self {
            site: cluster.site(),
            cluster: Some((cluster, network)),
        }
    }

    pub fn without_cluster(site: &'a Site) -> Self {
        Self {
            site,
            cluster: None,
        }
    }
}

impl End {
    pub fn each(addresses: Addresses) -> Self {
        Self {
            each: true,
            ..Self::one_of(addresses, "")
        }
    }

    pub fn one_of(addresses: Addresses, hint: &'static str) -> Self {
        Self {
            addresses,
            each: false,
            hint,
            role: None,
            host: None,
            vm: None,
            labels: Vec::new(),
        }
    }

    fn of(peer: &Peer, flow: &Flow, KnownAddresses { site, cluster }: KnownAddresses) -> Self {
        match peer {
            Peer::Role(role) => {
                let addresses = cluster.map_or_else(Addresses::private, |(_, network)| {
                    network.subnets().of(*role).clone()
                });
                Self {
                    role: Some(*role),
                    ..Self::one_of(addresses, NODE)
                }
            }
            Peer::Clients if !site.clients.is_empty() => {
                Self::each(site.clients.iter().copied().collect())
            }
            Peer::Clients => {
                let addresses = match cluster {
                    Some((cluster, network))
                        if cluster
                            .config
                            .is_private(flow.via == Some(Balancer::Ingress)) =>
                    {
                        Addresses::private().or(network.subnets().of(Role::ControlPlane))
                    }
                    Some((_, network)) => network.internet(),
                    None => Addresses::public(),
                };
                Self::one_of(addresses, CLIENTS)
            }
            Peer::Range(range) => Self::each((*range).into()),
            Peer::Host(Host::Address(address)) => {
                Self::each(Addresses::between(*address, *address))
            }
            Peer::Host(Host::Name(name)) => {
                let anywhere = || {
                    if flow.is_public && *peer == flow.to {
                        Addresses::public()
                    } else {
                        Addresses::public().or(&Addresses::private())
                    }
                };
                // The storage account that holds the Ignition file has a random name, which ends in `sa`.
                let host = if flow.first_boot {
                    name.replace("*.blob.", "*sa.blob.")
                } else {
                    name.clone()
                };
                Self {
                    host: Some(host),
                    ..Self::one_of(site.resolve(name).unwrap_or_else(anywhere), HOST)
                }
            }
        }
    }
}

impl Connection {
    pub fn of(flow: &Flow, map: KnownAddresses) -> Self {
        let services = match flow.ports.as_ref().and_then(|ports| ports.single()) {
            Some(port) => Services::carrying(flow.application, flow.protocol, port),
            None => Services::on(flow.protocol, flow.ports.as_ref()),
        };
        let [from, to] = [&flow.from, &flow.to].map(|peer| End::of(peer, flow, map));
        let is_public = |balancer| {
            map.cluster.is_some_and(|(cluster, _)| {
                !cluster.config.is_private(balancer == Balancer::Ingress)
            })
        };
        let is_via_public_balancer = flow.from == Peer::Clients && flow.via.is_some_and(is_public);
        Self {
            from,
            to,
            services,
            via: flow.via,
            is_traced: false,
            is_via_public_balancer,
        }
    }

    /// Between machines that carry no tags.
    pub fn query(&self) -> Query {
        let packets = Packets {
            services: self.services.clone(),
            source: self.from.addresses.clone(),
            destination: self.to.addresses.clone(),
            host: self
                .to
                .host
                .as_deref()
                .map_or_else(Names::nameless, Names::host),
            sender: Names::nameless(),
            target: Names::nameless(),
        };
        Query {
            packets,
            each_source: self.from.each,
            each_destination: self.to.each,
        }
    }
}
