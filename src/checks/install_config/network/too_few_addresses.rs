use ipnet::IpNet;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "too-few-addresses",
    summary: "A network has no room for all the machines",
    explanation: "\
The installer does not count addresses. The machine network must hold every node, the bootstrap machine and any
virtual IPs. The cluster network must hold one subnet of size `hostPrefix` for every node: a /22 with `hostPrefix: 23`
has room for two. Machines beyond that get no address, or never become ready.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let (config, networking) = (&cluster.config, &cluster.config.networking);
    let (nodes, mut findings) = (config.node_count(), Vec::new());
    for ipv4 in [true, false] {
        let first = networking
            .cluster
            .iter()
            .find(|cidr| cidr.addr().is_ipv4() == ipv4);
        if let Some((first, room)) = first
            .zip(networking.node_subnets(ipv4))
            .filter(|&(_, room)| room < nodes)
        {
            let message = format!(
                "the cluster network has room for {room} of the {nodes} nodes, so the others never become ready"
            );
            findings.push(Finding::error(
                &first.at,
                message,
                "use a larger range, or a longer `hostPrefix`",
            ));
        }
    }

    let machine: Vec<_> = networking
        .machine
        .iter()
        .filter(|cidr| cidr.addr().is_ipv4())
        .collect();
    // A list of single addresses names the nodes, and has no network or broadcast address to set aside.
    let usable = |cidr: &&Field<IpNet>| {
        if cidr.prefix_len() > 30 {
            1 << (32 - cidr.prefix_len())
        } else {
            (1u128 << (32 - cidr.prefix_len())) - 2
        }
    };
    let virtual_ips = config
        .platform
        .premises
        .virtual_ips
        .iter()
        .filter(|ip| machine.iter().any(|cidr| cidr.contains(&ip.value)))
        .take(2)
        .count();
    let bootstrap = u128::from(!config.bootstrap_in_place);
    let (room, needed) = (
        machine.iter().map(usable).sum::<u128>(),
        nodes + bootstrap + virtual_ips as u128,
    );
    if let Some(first) = machine.first().filter(|_| room < needed) {
        let message = format!(
            "the machine network has {room} usable addresses, and the nodes, bootstrap and virtual IPs need {needed}"
        );
        findings.push(Finding::error(
            &first.at,
            message,
            "use a larger range, or fewer replicas",
        ));
    }
    findings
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
