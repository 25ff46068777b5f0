//! What a `Run::Nmstate` check looks at.

use crate::checks::install_config::addresses::static_hosts;
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::formats::host_network::HostNetwork;
use crate::project::HostsWithoutCluster;

/// The NMState of some hosts, which need not belong to a cluster.
pub struct NmstateTarget<'a> {
    pub cluster: Option<&'a Ocp4Cluster>,
    pub method: Method,
    pub networks: Vec<&'a HostNetwork>,
    /// Those whose parts can be compared with each other.
    pub known_networks: Vec<&'a HostNetwork>,
}

impl<'a> NmstateTarget<'a> {
    pub fn of_cluster(cluster: &'a Ocp4Cluster) -> Self {
        Self {
            cluster: Some(cluster),
            method: cluster.method(),
            networks: static_hosts::networks(cluster),
            known_networks: static_hosts::known_networks(cluster),
        }
    }

    pub fn without_cluster(hosts: &'a HostsWithoutCluster) -> Self {
        let networks = Vec::from_iter(&hosts.content.networks);
        let unread_paths = &hosts.content.unread_paths;
        let mut known_networks = networks.clone();
        known_networks.retain(|it| it.is_readable() && !unread_paths.overlaps(&it.at.path));
        Self {
            cluster: None,
            method: hosts.method,
            networks,
            known_networks,
        }
    }
}
