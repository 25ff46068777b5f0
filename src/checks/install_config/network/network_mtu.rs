use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{PlatformKind, Plugin};

pub const CHECK: Check = Check {
    id: "network-mtu",
    summary: "`clusterNetworkMTU` cannot be used as set",
    explanation: "\
`networking.clusterNetworkMTU` is for aws with OVNKubernetes only, and lies between 1000 and 8901. Elsewhere, set the
MTU in a manifest for the network operator.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(mtu) = &config.networking.mtu else {
        return Vec::new();
    };
    if !config.platform.is(PlatformKind::Aws) || config.networking.plugin.value != Plugin::Ovn {
        vec![Finding::rejected(
            &mtu.at,
            "`clusterNetworkMTU` is only for aws with OVNKubernetes",
            "remove it, and set the MTU in a manifest for the network operator",
        )]
    } else if !(1000..=8901).contains(&mtu.value) {
        vec![Finding::rejected(
            &mtu.at,
            format!("an MTU of {mtu} is out of range"),
            "write a value from 1000 to 8901",
        )]
    } else {
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn has_a_range_on_aws() {
        let aws = |mtu| {
            CHECK.on(&format!(
                "platform: {{aws: {{}}}}\nnetworking: {{clusterNetworkMTU: {mtu}}}"
            ))
        };
        aws(8902).rejects("networking.clusterNetworkMTU", "out of range");
        aws(8901).passes();
    }
}
