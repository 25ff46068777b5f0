//! Addresses of an IP version that the cluster does not have.

use std::net::IpAddr;

use super::addresses::Resolved;
use super::{FaultKind, RecordFault, Records};
use crate::diagnostic::Severity;
use crate::diagnostic::prose::{self, quote};
use crate::formats::install_config::Networking;
use crate::net::IpFamily;
use crate::site::needs::{Front, Service};

impl Records<'_> {
    /// It is true if the cluster's networks are not known. OpenShift 3 has only IPv4.
    pub(super) fn has_family_of(&self, address: IpAddr) -> bool {
        let Some(cluster) = self.site.ocp4() else {
            return address.is_ipv4();
        };
        let family = IpFamily::of(&address.into());
        let lists = cluster.config.networking.lists();
        !cluster.config.knows("networking")
            || lists
                .iter()
                .any(|list| Networking::has_family(list, family))
    }

    pub(super) fn fault_of_family(&self, resolved: &Resolved) -> Option<RecordFault> {
        let entrance = resolved.entrance;
        let mut foreign = resolved.addresses.clone();
        foreign.retain(|&address| !self.has_family_of(address));
        let first = *foreign.first()?;
        let has_no_other = foreign.len() == resolved.addresses.len();
        let is_used_by_nodes = entrance.nodes_ask_site && entrance.service != Service::Api;
        let stops_nodes = has_no_other && is_used_by_nodes;
        // A balancer can take one version from the clients and use the other towards the nodes.
        if !stops_nodes && self.may_be_balanced(first, entrance.port) {
            return None;
        }

        let severity = if stops_nodes {
            Severity::Error
        } else if has_no_other || self.site.needs.front != Front::Balancer {
            Severity::Warning
        } else {
            Severity::Note
        };
        let consequence = if stops_nodes {
            self.consequence(entrance)
        } else {
            "clients that try it fail or wait, unless a load balancer answers there"
        };
        let family = IpFamily::of(&first.into());
        let message = format!(
            "{} leads to {}, and the cluster has no {family} network, so {consequence}",
            quote(resolved.name),
            prose::and(&foreign)
        );
        let record_type = if first.is_ipv4() { "A" } else { "AAAA" };
        let help = if has_no_other {
            self.advice_to_repoint(entrance)
        } else {
            format!("remove the {record_type} record, unless something listens at that address")
        };
        let kind = FaultKind::AddressFamily;
        Some(RecordFault::new(
            kind,
            severity,
            resolved.name,
            message,
            help,
        ))
    }
}
