//! Where one of the cluster's names leads, and what is known to stand at such an address.

use std::net::IpAddr;

use ipnet::IpNet;

use super::{FaultKind, RecordFault, Records};
use crate::diagnostic::Severity;
use crate::diagnostic::prose::{self, quote};
use crate::net::Addresses;
use crate::site::needs::{Entrance, Front};

/// The name of an entrance, with the addresses that DNS gives it.
pub(super) struct Resolved<'a> {
    pub entrance: &'a Entrance,
    /// As a zone would have it, so it may start with `*.`.
    pub name: &'a str,
    pub addresses: Vec<IpAddr>,
}

impl Resolved<'_> {
    /// `what` completes "NAME leads to ADDRESSES, …".
    pub fn wrong_address(
        &self,
        severity: Severity,
        addresses: &[IpAddr],
        what: &str,
        help: String,
    ) -> RecordFault {
        let name = quote(self.name);
        let message = format!("{name} leads to {}, {what}", prose::and(addresses));
        RecordFault::new(FaultKind::WrongAddress, severity, self.name, message, help)
    }
}

impl Records<'_> {
    pub(super) fn faults_of_addresses(&self, entrance: &Entrance, name: &str) -> Vec<RecordFault> {
        let lookup = self.look_up_record(name);
        let mut resolved = Resolved {
            entrance,
            name,
            addresses: lookup.found().to_vec(),
        };
        let mut faults = Vec::from_iter(self.fault_of_family(&resolved));
        resolved
            .addresses
            .retain(|&address| self.has_family_of(address));
        faults.extend(self.fault_of_target(&resolved));
        for fault in &mut faults {
            fault.line.clone_from(&lookup.at);
        }
        faults
    }

    fn fault_of_target(&self, resolved: &Resolved) -> Option<RecordFault> {
        let entrance = resolved.entrance;
        if resolved.addresses.is_empty() {
            return None;
        }
        if resolved.addresses.iter().all(IpAddr::is_unspecified) {
            let what = format!("which is no machine's, so {}", self.consequence(entrance));
            let help = self.advice_to_repoint(entrance);
            return Some(resolved.wrong_address(Severity::Error, &resolved.addresses, &what, help));
        }
        if self.site.needs.front == Front::Machine && self.site.ocp4().is_some() {
            self.misses_single_node(resolved)
        } else if entrance.virtual_ips.is_empty() {
            self.leads_to_wrong_nodes(resolved)
        } else {
            self.misses_virtual_ip(resolved)
        }
    }

    pub(super) fn advice_to_repoint(&self, entrance: &Entrance) -> String {
        format!("point the record at {}", self.right_target(entrance))
    }

    /// Whether a supplied balancer may take connections to `address` and pass them on. Where it
    /// sends them is judged with the balancer.
    pub(super) fn may_be_balanced(&self, address: IpAddr, port: u16) -> bool {
        let mut balancers = self.site.servers.balancers.iter();
        balancers.any(|balancer| !balancer.members_behind(Some(address), port).is_empty())
    }

    /// Whether a supplied balancer names this very address in a `bind` line.
    pub(super) fn is_bound_by_balancer(&self, address: IpAddr, port: u16) -> bool {
        let balancers = self.site.servers.balancers.iter();
        let mut bound = balancers.flat_map(|balancer| balancer.addresses_on(port));
        bound.any(|bound| bound.value == address)
    }

    /// How bad it is that a name leads to `address` in place of `meant`. NAT or a balancer that we
    /// have not seen may stand in front of the cluster, which is the likelier the further off it is.
    pub(super) fn severity_of_stray(&self, address: IpAddr, meant: IpAddr) -> Severity {
        if self.are_in_one_network(address, meant) {
            Severity::Error
        } else if is_private(meant) && !is_private(address) {
            Severity::Note
        } else {
            Severity::Warning
        }
    }

    pub(super) fn are_in_one_network(&self, first: IpAddr, second: IpAddr) -> bool {
        let usual_length = if first.is_ipv4() { 24 } else { 64 };
        let mut networks = Vec::from_iter(IpNet::new(first, usual_length).ok());
        if let Some(cluster) = self.site.ocp4() {
            let machine_networks = cluster.config.networking.machine.iter();
            let written = machine_networks.filter(|network| !network.at.absent);
            networks.extend(written.map(|network| network.value));
        }
        let holds_both = |network: &IpNet| network.contains(&first) && network.contains(&second);
        networks.iter().any(holds_both)
    }
}

fn is_private(address: IpAddr) -> bool {
    Addresses::private().intersects(&Addresses::of_each([address]))
}
