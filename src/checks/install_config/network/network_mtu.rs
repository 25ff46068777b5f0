use std::ops::RangeInclusive;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{PlatformKind, Plugin};

pub const CHECK: Check = Check {
    id: "network-mtu",
    summary: "`clusterNetworkMTU` cannot be used as set",
    explanation: "\
`networking.clusterNetworkMTU` (from 4.15) is for aws with OVNKubernetes only, and lies between 1000 and 8901. Elsewhere, set the
MTU in a manifest for the network operator.",
    run: Run::InstallConfig(run),
};

const VALID_MTUS: RangeInclusive<i64> = 1000..=8901;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(mtu) = &config.networking.mtu else {
        return Vec::new();
    };
    let plugin = &config.networking.plugin;
    let is_other_plugin = plugin.value != Plugin::Ovn && !config.is_unread(&plugin.at);
    let is_other_platform = config
        .known_platform()
        .is_some_and(|kind| kind != PlatformKind::Aws);
    if is_other_platform || is_other_plugin {
        return vec![Finding::rejected(
            &mtu.at,
            "`clusterNetworkMTU` is only for aws with OVNKubernetes",
            "remove it, and set the MTU in a manifest for the network operator",
        )];
    }
    if !VALID_MTUS.contains(&mtu.value) {
        return vec![Finding::rejected(
            &mtu.at,
            format!("an MTU of {mtu} is out of range"),
            "write a value from 1000 to 8901",
        )];
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn on_aws_with_mtu(mtu: u32) -> Given {
        CHECK.on(&format!(
            "platform: {{aws: {{}}}}\nnetworking: {{clusterNetworkMTU: {mtu}}}"
        ))
    }

    #[test]
    fn the_mtu_must_be_in_range_on_aws() {
        on_aws_with_mtu(8902).rejects("networking.clusterNetworkMTU", "out of range");
        on_aws_with_mtu(8901).passes();
    }
}
