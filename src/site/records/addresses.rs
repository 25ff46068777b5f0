//! Where one of the cluster's names leads, and what is known to stand at such an address.

use std::net::IpAddr;

use super::{FaultKind, NeededName, RecordFault, Records};
use crate::diagnostic::Severity;
use crate::diagnostic::prose::{self, quote};
use crate::net::is_private;
use crate::site::needs::{Entrance, Front};

/// What a loopback address means to whoever gets it as an answer.
const ONLY_ITSELF: &str = "where each machine reaches only itself";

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
            let what = format!("which no machine has, so {}", self.consequence(entrance));
            let help = self.advice_to_repoint(entrance);
            return Some(resolved.wrong_address(Severity::Error, &resolved.addresses, &what, help));
        }
        if self.site.are_local_to_sender(&resolved.addresses) {
            let what = format!("{ONLY_ITSELF}, so {}", self.consequence(entrance));
            let help = self.advice_to_repoint(entrance);
            // The install host may run the balancer, or a tunnel to it.
            let severity = if entrance.nodes_ask_site {
                Severity::Error
            } else {
                Severity::Warning
            };
            return Some(resolved.wrong_address(severity, &resolved.addresses, &what, help));
        }
        if self.site.needs.front == Front::Machine && self.site.ocp4().is_some() {
            self.misses_single_node(resolved)
        } else if entrance.virtual_ips.is_empty() {
            self.leads_to_wrong_nodes(resolved)
        } else {
            self.misses_virtual_ip(resolved)
        }
    }

    /// For the name of a server outside the cluster.
    pub fn fault_if_loopback(&self, needed: &NeededName) -> Option<RecordFault> {
        let lookup = self.look_up(&needed.name);
        if !self.site.are_local_to_sender(lookup.found()) {
            return None;
        }
        let message = format!(
            "{} leads to {}, {ONLY_ITSELF}, so {}",
            quote(&needed.name),
            prose::and(lookup.found()),
            needed.consequence
        );
        let help = "point the record at the address that the server has on the network";
        let fault = RecordFault::new(needed.kind, needed.severity, &needed.name, message, help);
        Some(fault.at(lookup.at.as_ref()))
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

    /// How bad it is that a name leads to `address` in place of `meant`. NAT or a balancer that we
    /// have not seen may stand in front of the cluster, which is the likelier the further off it is.
    pub(super) fn severity_of_stray(&self, address: IpAddr, meant: IpAddr) -> Severity {
        if self.site.are_in_one_network(address, meant) {
            Severity::Error
        } else if is_private(meant) && !is_private(address) {
            Severity::Note
        } else {
            Severity::Warning
        }
    }
}
