use std::collections::BTreeMap;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::ConfiguredNetwork;
use crate::net::overlap;

pub const CHECK: Check = Check {
    id: "network-overlap",
    summary: "Two of the cluster's networks overlap",
    explanation: "\
No two machine, service or cluster networks may overlap, within a list or across lists. Defaults count: a
`machineNetwork` of `10.0.0.0/8` collides with the default cluster network, `10.128.0.0/14`. Move one of the two;
the cluster and service networks are the easier, as they exist only inside the cluster.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    // The networks so far, none of which overlap, so that only a neighbour in this order can be hit.
    let mut earlier = BTreeMap::<_, ConfiguredNetwork>::new();
    let mut findings = Vec::new();
    for network in cluster.config.networking.sound() {
        let cidr = network.cidr;
        match earlier
            .range(..=cidr.broadcast())
            .next_back()
            .map(|(_, other)| other)
            .filter(|other| overlap(other.cidr, cidr))
        {
            Some(other) => {
                let help = format!(
                    "set `networking.{}` to a range that nothing else uses",
                    network.list
                );
                findings.push(
                    Finding::rejected(&cidr.at, format!("{network} overlaps {other}"), help)
                        .related(&other.cidr.at, other.to_string()),
                );
            }
            None => drop(earlier.insert(cidr.network(), network)),
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn blames_the_later_network_even_if_it_is_a_default() {
        CHECK
            .on("networking: {machineNetwork: [{cidr: 10.0.0.0/8}]}")
            .rejects(
                "networking.clusterNetwork[0].cidr",
                "the default clusterNetwork 10.128.0.0/14 overlaps machineNetwork 10.0.0.0/8",
            );
        CHECK
            .on("networking: {machineNetwork: [{cidr: 172.30.9.0/24}]}")
            .rejects("networking.serviceNetwork[0]", "172.30.9.0/24");
        CHECK
            .on("networking: {machineNetwork: [{cidr: 10.132.0.0/14}, {cidr: 10.124.0.0/14}]}")
            .passes();
    }
}
