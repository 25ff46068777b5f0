use ipnet::IpNet;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::{Networking, Plugin};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "host-prefix",
    summary: "`hostPrefix` is missing or does not fit its network",
    explanation: "\
`hostPrefix` is the size of each node's share of the cluster network. An entry that you write gets no default for it.
It may not be shorter than the network's own prefix, must be 64 for IPv6, and from 4.19 must be the same in all IPv4
entries.

The installer sets no upper bound for IPv4, but the network operator refuses anything above 30. From 28 on a node has
at most 16 pod addresses, which gets a warning. The usual value is 23.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let networking = &cluster.config.networking;
    let entries = || networking.cluster.iter().zip(&networking.host_prefixes);
    let first_ipv4 = entries()
        .find(|(cidr, _)| cidr.addr().is_ipv4())
        .map(|(_, prefix)| prefix)
        .filter(|prefix| prefix.value != 0);
    let finding = |(cidr, prefix): (&Field<IpNet>, &Field<i64>)| {
        let (at, ipv4) = (&prefix.at, cidr.addr().is_ipv4());
        let usual = format!(
            "write `hostPrefix: {}`",
            if ipv4 { cidr.prefix_len().max(23) } else { 64 }
        );
        Some(
            match (
                prefix.value,
                first_ipv4.filter(|first| ipv4 && first.value != prefix.value),
            ) {
                (0, _) if networking.plugin.value != Plugin::Ovn => return None,
                (0, _) => Finding::rejected(
                    at,
                    format!("the cluster network {cidr} has no `hostPrefix`, and gets no default"),
                    usual,
                ),
                (length, _) if length < cidr.prefix_len().into() => Finding::rejected(
                    at,
                    format!("a node's /{length} is larger than the whole cluster network {cidr}"),
                    usual,
                ),
                (64, _) if !ipv4 => return None,
                (_, _) if !ipv4 => Finding::rejected(
                    at,
                    "an IPv6 cluster network needs a `hostPrefix` of 64",
                    usual,
                ),
                (_, Some(first)) if cluster.release() >= Release::BASELINE => {
                    let finding = Finding::rejected(
                        at,
                        "all IPv4 cluster networks need the same `hostPrefix`",
                        format!("write `hostPrefix: {first}`"),
                    );
                    finding
                        .related(&first.at, "the first")
                        .since(Release::BASELINE)
                }
                (31.., _) => Finding::error(
                    at,
                    "the network operator will refuse an IPv4 `hostPrefix` above 30",
                    usual,
                ),
                (length @ 28.., _) => Finding::warning(
                    at,
                    format!(
                        "a /{length} leaves each node too few pod addresses for the cluster's own operators"
                    ),
                    usual,
                ),
                _ => return None,
            },
        )
    };
    entries()
        .filter(|(cidr, _)| Networking::is_sound(cidr))
        .filter_map(finding)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    const PATH: &str = "networking.clusterNetwork[0].hostPrefix";

    fn with(entry: &str) -> crate::testing::Given {
        CHECK.on(&format!("networking: {{clusterNetwork: [{{{entry}}}]}}"))
    }

    #[test]
    fn bounds_the_prefix() {
        with("cidr: 10.128.0.0/14, hostPrefix: 31").errs(PATH, "network operator");
        with("cidr: 10.128.0.0/14, hostPrefix: 29").warns(PATH, "too few");
        with("cidr: 'fd01::/48', hostPrefix: 56").rejects(PATH, "64");
        with("cidr: 10.128.0.0/14, hostSubnetLength: 19").rejects(PATH, "/13");
        with("cidr: 10.128.0.0/14, hostSubnetLength: 9").passes();
    }
}
