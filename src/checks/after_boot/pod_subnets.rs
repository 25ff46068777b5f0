use ipnet::IpNet;

use crate::checks::install_config::network::agent_validates_subnets;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{Networking, Plugin};
use crate::net::IpFamily;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "pod-subnets",
    summary: "The assisted service finds the nodes' pod subnets too small or too few",
    explanation: "\
The assisted service wants an IPv4 `hostPrefix` of at most 25. It also wants room in the cluster network for at least four subnets of
that size, unless the cluster is a single node. Otherwise the install waits for ever.

From 4.20 the agent-based installer refuses such a `hostPrefix` itself, which `host-prefix` reports. Fewer subnets than nodes are left to
`too-few-addresses`. The usual values are 10.128.0.0/14 and `hostPrefix: 23`.",
    run: Run::InstallConfig(run),
};

/// IPv6 needs no limit here, as every install wants exactly 64.
const MAX_IPV4_HOST_PREFIX: i64 = 25;
const MIN_SUBNETS: u128 = 4;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let networking = &config.networking;
    if !config.knows(&networking.cluster.at.path) {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for (cidr, host_prefix) in networking.cluster.iter().zip(&networking.host_prefixes) {
        if !Networking::is_valid_network(cidr) {
            continue;
        }
        if cidr.addr().is_ipv4() && is_host_prefix_refused_after_boot(cluster, host_prefix.value) {
            let message = format!(
                "the assisted service takes a `hostPrefix` of at most {MAX_IPV4_HOST_PREFIX}, so \
                 with {host_prefix} the install waits for ever"
            );
            findings.push(Finding::error(
                &host_prefix.at,
                message,
                "write `hostPrefix: 23`",
            ));
        } else {
            findings.extend(check_count(cluster, cidr));
        }
    }
    findings
}

/// A third-party plugin may not use `hostPrefix` at all.
fn service_judges_subnets(cluster: &Ocp4Cluster) -> bool {
    let plugin = &cluster.config.networking.plugin;
    cluster.method().uses_assisted_service()
        && !matches!(plugin.value, Plugin::Other(_))
        && !cluster.config.is_unread(&plugin.at)
}

/// Whether this check reports an IPv4 `hostPrefix` of this length, in the place of `host-prefix`.
pub fn is_host_prefix_refused_after_boot(cluster: &Ocp4Cluster, length: i64) -> bool {
    length > MAX_IPV4_HOST_PREFIX
        && service_judges_subnets(cluster)
        && !agent_validates_subnets(cluster)
}

fn check_count(cluster: &Ocp4Cluster, cidr: &Field<IpNet>) -> Option<Finding> {
    let config = &cluster.config;
    let subnets = config.networking.max_nodes(IpFamily::of(cidr))?;
    let nodes = config.node_count();
    if !service_judges_subnets(cluster) || nodes <= 1 || subnets >= MIN_SUBNETS {
        return None;
    }
    // `too-few-addresses` reports this.
    if subnets < nodes {
        return None;
    }
    let message = format!(
        "the cluster network {cidr} has room for {subnets} of the {MIN_SUBNETS} node subnets that \
         the assisted service wants, so the install waits for ever"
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
        let two_nodes = format!("controlPlane: {{replicas: 2}}\n{NO_WORKERS}");
        on(22, 23, &two_nodes).errs(CIDR, "2 of the 4");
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
