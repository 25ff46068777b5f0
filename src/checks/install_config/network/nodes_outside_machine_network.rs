use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, prose};
use crate::net::Addresses;

pub const CHECK: Check = Check {
    id: "nodes-outside-machine-network",
    summary: "Nodes or virtual IPs lie outside `machineNetwork`",
    explanation: "\
The cluster takes `machineNetwork` for the place where its nodes are: it goes into NO_PROXY and into the firewall
rules that the installer makes. This compares it with the virtual IPs and static addresses in the platform block, and
with `site.subnets` and `site.hosts` in shiftcheck.yaml. The usual cause is the default, 10.0.0.0/16, left in place.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let machine = &cluster.config.networking.machine;
    let covered: Addresses = machine.iter().map(|cidr| cidr.value).collect();
    let outside: Vec<_> = cluster
        .node_addresses()
        .into_iter()
        .filter(|range| !covered.covers(&range.value.into()))
        .collect();
    let (Some(first), Some(network)) = (outside.first(), machine.first()) else {
        return Vec::new();
    };
    let message = format!(
        "the {}machine network {} does not hold {}, where the cluster's machines are",
        if network.at.absent { "default " } else { "" },
        prose::and(machine.iter()),
        prose::and(
            outside
                .iter()
                .map(|range| crate::net::shortest(range.value))
        ),
    );
    vec![
        Finding::warning(
            &network.at,
            message,
            "list the nodes' real subnets under `networking.machineNetwork`",
        )
        .related(&first.at, "outside it"),
    ]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn compares_every_known_address() {
        CHECK
            .on("platform: {vsphere: {apiVIP: 192.168.1.5}}")
            .warns(
                "networking.machineNetwork[0]",
                "default machine network 10.0.0.0/16 does not hold 192.168.1.5",
            );
        CHECK
            .on("")
            .with("site: {subnets: {compute: 10.0.0.0/15}}")
            .warns("networking.machineNetwork[0]", "10.0.0.0/15");
        CHECK
            .on("platform: {vsphere: {apiVIPs: [192.168.1.5], loadBalancer: {type: UserManaged}}}")
            .passes();
    }
}
