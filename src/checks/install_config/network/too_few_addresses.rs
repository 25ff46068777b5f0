use ipnet::IpNet;

use super::host_prefix::agent_validates_subnets;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::net::IpFamily;

pub const CHECK: Check = Check {
    id: "too-few-addresses",
    summary: "A network has no room for all the machines",
    explanation: "\
The installer does not count addresses. The machine network must hold every node, the bootstrap machine and any
virtual IPs. The cluster network must hold one subnet of size `hostPrefix` for every node: a /22 with `hostPrefix: 23`
has room for two. Machines beyond that get no address, or never become ready. From 4.20, an agent-based install
with OVNKubernetes refuses too few subnets.",
    run: Run::InstallConfig(run),
};

/// One virtual IP is for the API, and one is for ingress.
const MAX_VIRTUAL_IPS: usize = 2;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = check_cluster_networks(cluster);
    if let Some(finding) = check_ipv4_machine_networks(cluster) {
        findings.push(finding);
    }
    findings
}

/// Every node needs a subnet in each IP family that the cluster networks have.
fn check_cluster_networks(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let networking = &cluster.config.networking;
    if !cluster.config.knows(&networking.cluster.at.path) {
        return Vec::new();
    }
    let nodes = cluster.config.node_count();
    let mut findings = Vec::new();
    for family in [IpFamily::V4, IpFamily::V6] {
        let mut cidrs = networking.cluster.iter();
        let Some(first) = cidrs.find(|cidr| IpFamily::of(cidr) == family) else {
            continue;
        };
        let Some(subnets) = networking.max_nodes(family) else {
            continue;
        };
        if subnets < nodes {
            let message = format!(
                "the cluster network has room for {subnets} of the {nodes} nodes, so the others \
                 never become ready"
            );
            let help = "use a larger range, or a longer `hostPrefix`";
            findings.push(Finding {
                installer_rejects: agent_validates_subnets(cluster),
                ..Finding::error(&first.at, message, help)
            });
        }
    }
    findings
}

fn check_ipv4_machine_networks(cluster: &Ocp4Cluster) -> Option<Finding> {
    let config = &cluster.config;
    if !config.knows(&config.networking.machine.at.path) {
        return None;
    }
    let networks: Vec<_> = config
        .networking
        .machine
        .iter()
        .filter(|cidr| cidr.addr().is_ipv4())
        .collect();
    let first = networks.first()?;

    let all_virtual_ips = &config.platform.premises.virtual_ips;
    let virtual_ips = all_virtual_ips
        .iter()
        .filter(|ip| networks.iter().any(|cidr| cidr.contains(&ip.value)))
        .take(MAX_VIRTUAL_IPS)
        .count();
    let may_be_in_place = config.bootstrap_in_place.is_some() || !config.knows("bootstrapInPlace");
    let has_no_bootstrap = may_be_in_place || cluster.method().uses_assisted_service();
    let bootstrap_machines = if has_no_bootstrap { 0 } else { 1 };
    let needed = config.node_count() + bootstrap_machines + virtual_ips as u128;

    let usable: u128 = networks.iter().map(|cidr| usable_addresses(cidr)).sum();
    if usable >= needed {
        return None;
    }
    let machines = if cluster.method().uses_assisted_service() {
        "nodes"
    } else {
        "nodes, bootstrap"
    };
    let message = format!(
        "the machine network has {usable} usable addresses, and the {machines} and virtual IPs \
         need {needed}"
    );
    let help = "use a larger range, or fewer replicas";
    Some(Finding::error(&first.at, message, help))
}

/// The size of an IPv4 network, less its network and broadcast addresses.
fn usable_addresses(cidr: &IpNet) -> u128 {
    let size = 1u128 << (32 - cidr.prefix_len());
    // A /31 or /32 names single nodes, and has no network or broadcast address.
    if cidr.prefix_len() > 30 {
        size
    } else {
        size - 2
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn counts_default_replicas_and_bootstrap() {
        CHECK
            .on("networking: {machineNetwork: [{cidr: 10.0.0.0/29}]}")
            .errs("networking.machineNetwork[0]", "6 usable addresses");
        CHECK
            .on("networking: {machineNetwork: [{cidr: 10.0.0.0/28}]}")
            .passes();
        CHECK
            .on("networking: {clusterNetwork: [{cidr: 10.128.0.0/21, hostPrefix: 23}]}")
            .errs("networking.clusterNetwork[0].cidr", "4 of the 6");
    }
}
