use ipnet::IpNet;

use crate::checks::{Check, Run};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::{Networking, Plugin};
use crate::net::IpFamily;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "pod-subnets",
    summary: "The assisted service finds the nodes' pod subnets too small or too few",
    explanation: "\
The assisted service wants an IPv4 `hostPrefix` of at most 25. It also wants room in the cluster network for one subnet of that size
for each host, and for at least four. A single node needs only one. Otherwise the install waits for ever.

From 4.20 the agent-based installer refuses most of this itself, before it builds the image. The usual values are 10.128.0.0/14 and
`hostPrefix: 23`.",
    run: Run::InstallConfig(run),
};

/// IPv6 needs no limit here, as every install wants exactly 64.
const MAX_IPV4_HOST_PREFIX: i64 = 25;
const MIN_SUBNETS: u128 = 4;
const INSTALLER_VALIDATES_SINCE: Release = Release(4, 20);

/// Whether these rules take the place of the laxer ones of other installs. A third-party plugin
/// may not use `hostPrefix` at all.
pub fn service_judges_pod_subnets(cluster: &Ocp4Cluster) -> bool {
    let is_third_party = matches!(cluster.config.networking.plugin.value, Plugin::Other(_));
    cluster.method().uses_assisted_service() && !is_third_party
}

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let networking = &config.networking;
    let is_known =
        config.knows(&networking.cluster.at.path) && config.knows(&networking.plugin.at.path);
    if !service_judges_pod_subnets(cluster) || !is_known {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for (cidr, host_prefix) in networking.cluster.iter().zip(&networking.host_prefixes) {
        if !Networking::is_valid_network(cidr) {
            continue;
        }
        if cidr.addr().is_ipv4() && host_prefix.value > MAX_IPV4_HOST_PREFIX {
            findings.extend(check_size(cluster, host_prefix));
        } else {
            findings.extend(check_count(cluster, cidr));
        }
    }
    findings
}

fn installer_validates(cluster: &Ocp4Cluster) -> bool {
    cluster.method() == Method::Agent
        && cluster.release() >= INSTALLER_VALIDATES_SINCE
        && cluster.config.networking.plugin.value == Plugin::Ovn
}

fn check_size(cluster: &Ocp4Cluster, host_prefix: &Field<i64>) -> Option<Finding> {
    if installer_validates(cluster) {
        return None;
    }
    let message = format!(
        "the assisted service takes a `hostPrefix` of at most {MAX_IPV4_HOST_PREFIX}, so with \
         {host_prefix} the install waits for ever"
    );
    Some(Finding::error(
        &host_prefix.at,
        message,
        "write `hostPrefix: 23`",
    ))
}

fn check_count(cluster: &Ocp4Cluster, cidr: &Field<IpNet>) -> Option<Finding> {
    let config = &cluster.config;
    let subnets = config.networking.max_nodes(IpFamily::of(cidr))?;
    let nodes = config.node_count();
    // The count leaves out a pool of unknown size, so this may be a single node.
    if nodes <= 1 {
        return None;
    }
    let needed = nodes.max(MIN_SUBNETS);
    let is_rejected = installer_validates(cluster) && subnets < nodes;
    if subnets >= needed || is_rejected {
        return None;
    }
    let message = format!(
        "the cluster network {cidr} has room for {subnets} of the {needed} node subnets that the \
         assisted service wants, so the install waits for ever"
    );
    Some(Finding::error(&cidr.at, message, "use a larger range"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::testing::agent::{NO_WORKERS, SINGLE_NODE};
    use crate::testing::{Given, given};

    const CIDR: &str = "networking.clusterNetwork[0].cidr";
    const PREFIX: &str = "networking.clusterNetwork[0].hostPrefix";

    fn config(length: u8, host_prefix: u8, pools: &str) -> String {
        format!(
            "networking: {{clusterNetwork: [{{cidr: 10.128.0.0/{length}, hostPrefix: {host_prefix}}}]}}\n{pools}"
        )
    }

    fn on(length: u8, host_prefix: u8, pools: &str) -> Given {
        CHECK
            .on(&config(length, host_prefix, pools))
            .by(Method::Agent)
    }

    #[test]
    fn a_node_needs_a_25_or_more() {
        on(14, 25, "").passes();
        on(14, 26, "").errs(PREFIX, "at most 25");
        on(14, 26, "").at("4.20").passes();
        on(14, 26, "")
            .at("4.20")
            .by(Method::Assisted)
            .errs(PREFIX, "at most 25");
    }

    #[test]
    fn all_but_a_single_node_need_four_subnets() {
        on(21, 23, NO_WORKERS).passes();
        on(21, 23, "").errs(CIDR, "4 of the 6");
        on(22, 23, NO_WORKERS).errs(CIDR, "2 of the 4");
        on(22, 23, NO_WORKERS).at("4.20").passes();
        on(23, 23, SINGLE_NODE).passes();
    }

    #[test]
    fn the_rules_of_other_installs_add_no_finding() {
        for yaml in [config(14, 31, NO_WORKERS), config(22, 23, NO_WORKERS)] {
            let mut findings = given(&yaml).by(Method::Agent).findings();
            findings.retain(|finding| finding.at.is_under("networking.clusterNetwork"));
            assert_eq!(findings.len(), 1, "{yaml}");
        }
    }
}
