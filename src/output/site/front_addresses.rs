//! The addresses to which the cluster's own names must lead.
//!
//! The virtual IPs come first, then `site.addresses`, then a single node's own address, and last
//! what the existing DNS and balancer files agree on.

use std::net::IpAddr;

use super::machines::{Machine, inventory_balancer};
use super::names::in_dns_files;
use crate::cluster::role::Role;
use crate::site::ClusterSite;
use crate::site::needs::{Entrance, Front, Service};

/// Where one name leads.
#[derive(Default)]
pub struct FrontAddresses {
    /// It is empty if they are not known.
    pub addresses: Vec<IpAddr>,
    /// The DNS files and the balancer's differ, so the balancer may not hold these.
    pub is_disputed: bool,
}

pub struct Finder<'a> {
    pub site: &'a ClusterSite<'a>,
    pub machines: &'a [Machine],
}

impl Finder<'_> {
    pub fn addresses_for(&self, entrance: &Entrance) -> FrontAddresses {
        let own = self.of_own_name(entrance);
        if !own.addresses.is_empty() {
            return own;
        }
        for other in &self.site.needs.entrances {
            if self.may_share_address(entrance, other) {
                let shared = self.of_own_name(other);
                if !shared.addresses.is_empty() && self.all_fit(&shared.addresses, entrance) {
                    return shared;
                }
            }
        }
        // With no balancer in front, an inventory's routes lead straight to its routers.
        if self.site.ocp4().is_none() && entrance.service.is_for_routes() {
            let routers = self.machines.iter().filter(|each| each.runs_router);
            return certain(routers.flat_map(|each| each.addresses.clone()).collect());
        }
        FrontAddresses::default()
    }

    fn may_share_address(&self, entrance: &Entrance, other: &Entrance) -> bool {
        if entrance.service.is_for_routes() == other.service.is_for_routes() {
            return true;
        }
        match self.site.needs.front {
            Front::Machine => self.site.ocp4().is_some(),
            // One balancer that takes both ports on every address serves both at any of them.
            Front::Balancer => self.site.servers.balancers.iter().any(|balancer| {
                let ports = [entrance.port, other.port];
                ports.iter().all(|&port| {
                    let addresses = balancer.addresses_on(port);
                    addresses.iter().any(|address| address.is_unspecified())
                })
            }),
            Front::Cloud | Front::VirtualIps => false,
        }
    }

    fn of_own_name(&self, entrance: &Entrance) -> FrontAddresses {
        if !entrance.virtual_ips.is_empty() {
            return certain(entrance.virtual_ips.iter().map(|ip| ip.value).collect());
        }
        let stated = self.site.settings.single_addresses(&entrance.name);
        if !stated.is_empty() && self.all_fit(&stated, entrance) {
            return certain(stated);
        }
        if let Some(machine) = self.machine_in_front(entrance) {
            return certain(machine.addresses.clone());
        }

        let owner = match &self.site.needs.routes_domain {
            Some(domain) if entrance.service.is_for_routes() => domain,
            _ => &entrance.name,
        };
        let mut in_dns = in_dns_files(self.site, &entrance.name, owner);
        in_dns.retain(|&address| self.fits(address, entrance));
        if self.site.needs.front != Front::Balancer {
            return certain(in_dns);
        }
        self.agreed_with_balancer(in_dns, entrance)
    }

    /// A single node, an inventory's `lb` host, or its only master.
    fn machine_in_front(&self, entrance: &Entrance) -> Option<&Machine> {
        let is_inventory = self.site.ocp4().is_none();
        if self.site.needs.front != Front::Machine
            || (is_inventory && entrance.service.is_for_routes())
        {
            return None;
        }
        let mut machines = self.machines.iter();
        let machine = match (inventory_balancer(self.site), self.machines) {
            (Some(name), _) => machines.find(|each| each.name.as_ref() == Some(&name)),
            (None, [only]) => Some(only),
            (None, _) => machines.find(|each| each.role == Some(Role::ControlPlane)),
        };
        machine.filter(|machine| !machine.addresses.is_empty())
    }

    fn agreed_with_balancer(&self, in_dns: Vec<IpAddr>, entrance: &Entrance) -> FrontAddresses {
        // `api-int` has two ports, and its address must serve both.
        let entrances = self.site.needs.entrances.iter();
        let of_name = entrances.filter(|other| other.name == entrance.name);
        let by_port: Vec<_> = of_name.map(|each| bound(self.site, each.port)).collect();
        let is_served = |address: &IpAddr| {
            let mut in_use = by_port.iter().filter(|binds| !binds.is_empty());
            in_use.all(|binds| binds.iter().any(|&bind| takes(bind, *address)))
        };

        let mut addresses = in_dns.clone();
        addresses.retain(|address| is_served(address) || self.is_at_machine(*address));
        if addresses.is_empty() {
            addresses = by_port.concat();
            addresses.retain(|address| !address.is_unspecified() && !address.is_loopback());
            addresses.retain(|address| is_served(address) && self.fits(*address, entrance));
            addresses.sort();
            addresses.dedup();
            // The balancer may serve several clusters, each at its own address.
            if addresses.is_empty() || has_two_of_a_family(&addresses) {
                addresses.clone_from(&in_dns);
            }
        }
        FrontAddresses {
            is_disputed: !in_dns.is_empty() && addresses != in_dns,
            addresses,
        }
    }

    fn all_fit(&self, addresses: &[IpAddr], entrance: &Entrance) -> bool {
        addresses.iter().all(|&each| self.fits(each, entrance))
    }

    /// Where a balancer or a virtual IP must stand, a node's own address is a fault.
    fn fits(&self, address: IpAddr, entrance: &Entrance) -> bool {
        let mut nodes = self.machines.iter().filter(|each| each.role.is_some());
        let Some(node) = nodes.find(|each| each.addresses.contains(&address)) else {
            return true;
        };
        if self.site.ocp4().is_none() && entrance.service.is_for_routes() {
            return node.runs_router || !self.machines.iter().any(|each| each.runs_router);
        }
        self.site.needs.front == Front::Machine
    }

    pub fn is_at_machine(&self, address: IpAddr) -> bool {
        let mut nodes = self.machines.iter().filter(|each| each.role.is_some());
        nodes.any(|each| each.addresses.contains(&address))
    }

    /// Why the name of `entrance`, which is written as `name`, gets no address.
    pub fn why_unknown(&self, entrance: &Entrance, name: &str) -> String {
        let what = match (self.site.needs.front, entrance.service) {
            (Front::VirtualIps, _) => "its virtual IP",
            (Front::Machine, _) if self.site.ocp4().is_some() => "the node's",
            (_, Service::HttpsRoutes | Service::HttpRoutes) => "that of the routers' load balancer",
            (Front::Machine, _) => "the master's, or that of the `lb` host",
            _ => "that of the API's load balancer",
        };
        let mut given = self.site.settings.single_addresses(&entrance.name);
        given.extend(self.site.look_up(&entrance.name).found());
        match given.iter().find(|&&address| !self.fits(address, entrance)) {
            Some(address) => {
                format!(
                    "the address of {name} must be {what}, and the files give {address}, a node's"
                )
            }
            None => format!("the address of {name}, which is {what}, is not known"),
        }
    }
}

/// The addresses of the existing `bind` lines for `port`.
pub fn bound(site: &ClusterSite, port: u16) -> Vec<IpAddr> {
    let balancers = site.servers.balancers.iter();
    let binds = balancers.flat_map(|balancer| balancer.addresses_on(port));
    binds.map(|bind| bind.value).collect()
}

/// `::` usually takes IPv4 too.
fn takes(bind: IpAddr, address: IpAddr) -> bool {
    bind == address || (bind.is_unspecified() && (bind.is_ipv6() || address.is_ipv4()))
}

pub fn has_two_of_a_family(addresses: &[IpAddr]) -> bool {
    let ipv4_count = addresses.iter().filter(|each| each.is_ipv4()).count();
    ipv4_count > 1 || addresses.len() - ipv4_count > 1
}

fn certain(addresses: Vec<IpAddr>) -> FrontAddresses {
    FrontAddresses {
        addresses,
        is_disputed: false,
    }
}
