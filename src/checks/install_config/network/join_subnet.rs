use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{Networking, Plugin};
use crate::net::overlap;

pub const CHECK: Check = Check {
    id: "join-subnet",
    summary: "The OVN join subnet is misplaced or too small",
    explanation: "\
`ovnKubernetesConfig.ipv4.internalJoinSubnet` needs the OVNKubernetes plugin, and may overlap none of the cluster's
networks. It must hold three addresses more than the number of nodes that the cluster networks have room for, not the
number that you start with. With the default networks a /22 is the least.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let networking = &cluster.config.networking;
    let Some(join) = networking
        .join_subnet
        .as_ref()
        .filter(|join| Networking::is_sound(join))
    else {
        return Vec::new();
    };
    let size = 1u128 << (join.max_prefix_len() - join.prefix_len()).min(127);
    let finding = if networking.plugin.value != Plugin::Ovn {
        Finding::rejected(
            &join.at,
            "a join subnet needs `networkType: OVNKubernetes`",
            "remove `ovnKubernetesConfig`",
        )
    } else if let Some(other) = networking.sound().find(|other| overlap(other.cidr, join)) {
        Finding::rejected(
            &join.at,
            format!("the join subnet {join} overlaps {other}"),
            "choose a range that nothing else uses",
        )
        .related(&other.cidr.at, other.to_string())
    } else if let Some(nodes) = networking
        .node_subnets(true)
        .filter(|nodes| size <= nodes + 3)
    {
        let length = 32u32.saturating_sub((nodes + 4).next_power_of_two().ilog2());
        let message = format!(
            "the join subnet {join} is too small for the {nodes} nodes that the cluster network has room for"
        );
        Finding::rejected(
            &join.at,
            message,
            format!("use a /{length} or a larger range"),
        )
    } else {
        return Vec::new();
    };
    vec![finding]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn must_be_free_and_large_enough() {
        let path = "networking.ovnKubernetesConfig.ipv4.internalJoinSubnet";
        let with = |cidr| {
            CHECK.on(&format!(
                "networking: {{ovnKubernetesConfig: {{ipv4: {{internalJoinSubnet: {cidr}}}}}}}"
            ))
        };
        with("10.0.0.0/20").rejects(path, "the default machineNetwork");
        with("100.70.0.0/23").rejects(path, "use a /22");
        with("100.70.0.0/22").passes();
    }
}
