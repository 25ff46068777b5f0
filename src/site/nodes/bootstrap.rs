//! Whether the site has set a machine aside for the bootstrap.

use super::role_suggested_by;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::site::balancer::ports;
use crate::site::dns::NameService;

/// Whether `site.hosts`, the cluster's DNS records or a balancer's members have such a machine.
pub fn names_bootstrap_machine(cluster: &Ocp4Cluster) -> bool {
    let site = cluster.site();
    if site
        .host_roles
        .values()
        .any(|&role| role == Role::Bootstrap)
    {
        return true;
    }
    let mut names = Vec::from_iter(site.hosts.keys().cloned());
    let records = cluster
        .servers
        .dns
        .hosts_in(&cluster.config.cluster_domain());
    names.extend(records.into_iter().map(|record| record.name));
    for balancer in &cluster.servers.balancers {
        let members = balancer.members_behind(None, ports::IGNITION);
        names.extend(members.into_iter().map(|(label, _)| label));
    }
    let mut roles = names.iter().map(|name| role_suggested_by(name));
    roles.any(|role| role == Some(Role::Bootstrap))
}
