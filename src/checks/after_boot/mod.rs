//! What builds an image or passes the hub, and then stops the install once the hosts have booted.

mod cluster_network_count;
mod dropped_setting;
mod host_name_refused;
mod host_outside_machine_network;
mod mac_differs_only_in_case;
mod mac_with_dashes;
mod machine_network_count;
mod no_proxy_repeated_entry;
mod no_proxy_star_refused;
mod ntp_source_refused;
mod pod_subnets;
mod proxied_rendezvous;
mod rendezvous_defaults_to_worker;
mod rendezvous_on_no_host;
mod too_few_hosts;

pub use host_outside_machine_network::has_host_outside;
pub use pod_subnets::is_host_prefix_refused_after_boot;

use crate::checks::field_rules::has_six_pairs;
use crate::cluster::hosts::HostSource;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::prose::quote;
use crate::formats::planned_host::PlannedHost;
use crate::formats::template::holds_placeholder;
use crate::net::IpFamily;
use crate::source::Location;

pub const CHECKS: &[crate::checks::Check] = &[
    rendezvous_on_no_host::CHECK,
    rendezvous_defaults_to_worker::CHECK,
    too_few_hosts::CHECK,
    host_outside_machine_network::CHECK,
    host_name_refused::CHECK,
    mac_differs_only_in_case::CHECK,
    mac_with_dashes::CHECK,
    machine_network_count::CHECK,
    cluster_network_count::CHECK,
    pod_subnets::CHECK,
    proxied_rendezvous::CHECK,
    no_proxy_repeated_entry::CHECK,
    no_proxy_star_refused::CHECK,
    ntp_source_refused::CHECK,
    dropped_setting::CHECK,
];

/// Whether the files show every address that the host will have in `family`. A host that neither
/// has an address nor asks for one has a placeholder or a fault in its place.
fn is_static(host: &PlannedHost, family: IpFamily) -> bool {
    let network = &host.network;
    let has_addressing = network.addresses().next().is_some() || network.uses_dhcp();
    has_addressing && !network.may_be_incomplete_in(family)
}

/// Names a host in a sentence. One that has no name is known by its first card.
fn describe_host(host: &PlannedHost) -> String {
    if !host.name.is_empty() && !holds_placeholder(&host.name) {
        let name = host.name.at.original_text();
        return format!("the host {}", quote(name.as_deref().unwrap_or(&host.name)));
    }
    match host.cards.first() {
        Some(card) if has_six_pairs(&card.mac_address, ':') => {
            format!("the host with the MAC address {}", card.mac_address)
        }
        _ => "a host".to_owned(),
    }
}

/// Where the list is from which an agent-based install takes its hosts. A finding that is related to
/// it is dropped if any host holds a placeholder.
fn host_list(cluster: &Ocp4Cluster) -> Option<&Location> {
    match cluster.host_source {
        HostSource::InstallConfig => Some(&cluster.config.platform.baremetal()?.hosts.at),
        HostSource::AgentConfig => Some(&cluster.agent_config.as_ref()?.hosts.at),
        // Each host is an object of its own, so the first stands for all.
        HostSource::HubObjects => Some(&cluster.hosts.first()?.at),
        HostSource::UnreadFile => None,
    }
}
