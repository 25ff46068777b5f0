use std::fmt;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::{CidrList, Networking, PlatformKind};

pub const CHECK: Check = Check {
    id: "ip-family",
    summary: "The networks' IP families do not fit each other or the platform",
    explanation: "\
The installer takes the mode from `serviceNetwork` alone.

- Dual stack needs both families in all three lists, with IPv4 first except on baremetal, vsphere and openstack, and
  after 4.19 on none and external.
- IPv6, alone or in dual stack, is for baremetal, vsphere, openstack, ovirt, nutanix, none and external. After 4.19
  aws supports dual stack with an `ipFamily`. Azure supports it only with `OPENSHIFT_INSTALL_EXPERIMENTAL_DUAL_STACK` set.
- With one family the installer compares nothing, but the network operator later refuses a cluster network of another
  family than the service network.",
    run: Run::InstallConfig(run),
};

/// The IP families that a list of networks has.
#[derive(Clone, Copy, PartialEq, Eq)]
enum IpStack {
    Ipv4,
    Ipv6,
    Dual,
}

impl IpStack {
    fn of(list: &CidrList) -> Self {
        let ipv4_count = list.iter().filter(|cidr| cidr.addr().is_ipv4()).count();
        if ipv4_count == 0 {
            Self::Ipv6
        } else if ipv4_count == list.len() {
            Self::Ipv4
        } else {
            Self::Dual
        }
    }
}

impl fmt::Display for IpStack {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Ipv4 => "IPv4",
            Self::Ipv6 => "IPv6",
            Self::Dual => "dual-stack",
        })
    }
}

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let networking = &cluster.config.networking;
    let Some(platform) = cluster.config.platform.kind else {
        return Vec::new();
    };
    // `invalid-cidr` reports such an entry, and the families of its list are in doubt.
    if has_invalid_cidr(networking) {
        return Vec::new();
    }

    // The service network decides which families the other lists need.
    if !cluster.config.knows(&networking.service.at.path) {
        return Vec::new();
    }

    let stack = IpStack::of(&networking.service);
    let is_supported = match stack {
        IpStack::Ipv4 => true,
        IpStack::Ipv6 => !platform.is_public_cloud(),
        IpStack::Dual => !platform.is_public_cloud() || has_aws_dual_stack(cluster),
    };
    if !is_supported {
        return vec![unsupported_stack(cluster, platform, stack)];
    }
    if stack == IpStack::Dual {
        return check_dual_stack(cluster, platform);
    }
    check_single_stack(networking, stack).into_iter().collect()
}

fn has_invalid_cidr(networking: &Networking) -> bool {
    let mut cidrs = networking.lists().into_iter().flat_map(|list| list.iter());
    cidrs.any(|cidr| !Networking::is_valid_network(cidr))
}

/// Whether `platform.aws.ipFamily` asks for dual stack.
fn has_aws_dual_stack(cluster: &Ocp4Cluster) -> bool {
    let aws = cluster.config.platform.aws();
    aws.is_some_and(|aws| aws.is_dual_stack())
}

fn unsupported_stack(cluster: &Ocp4Cluster, platform: PlatformKind, stack: IpStack) -> Finding {
    let finding = Finding::rejected(
        &cluster.config.networking.at,
        format!("platform {platform} does not support {stack} networking"),
        "remove the IPv6 networks",
    );
    // Newer installers have previews of dual stack on other clouds than AWS.
    let may_have_preview = cluster.release() > Release::BASELINE
        && stack == IpStack::Dual
        && platform != PlatformKind::Aws;
    if may_have_preview {
        finding.unconfirmed()
    } else {
        finding
    }
}

/// Each list needs both families, on most platforms with IPv4 first.
fn check_dual_stack(cluster: &Ocp4Cluster, platform: PlatformKind) -> Vec<Finding> {
    let networking = &cluster.config.networking;
    let mut findings = Vec::new();
    for list in networking.lists() {
        // With AWS's `ipFamily`, the machine network need not list both families.
        let is_machine_network = list.at.path == networking.machine.at.path;
        if is_machine_network && has_aws_dual_stack(cluster) {
            continue;
        }

        let key = list.at.key();
        let stack = IpStack::of(list);
        let starts_with_ipv6 = list.first().is_some_and(|cidr| cidr.addr().is_ipv6());
        if stack != IpStack::Dual {
            findings.push(Finding::rejected(
                &list.at,
                format!("`serviceNetwork` is dual-stack, but `{key}` is {stack}"),
                format!("list both an IPv4 and an IPv6 range in `{key}`"),
            ));
        } else if starts_with_ipv6 && !allows_ipv6_first(cluster, platform) {
            findings.push(Finding::rejected(
                &list.at,
                format!("on platform {platform}, `{key}` must list IPv4 first"),
                "swap the entries",
            ));
        }
    }
    findings
}

fn allows_ipv6_first(cluster: &Ocp4Cluster, platform: PlatformKind) -> bool {
    match platform {
        PlatformKind::BareMetal | PlatformKind::VSphere | PlatformKind::OpenStack => true,
        PlatformKind::None | PlatformKind::External => cluster.release() > Release::BASELINE,
        PlatformKind::Aws => has_aws_dual_stack(cluster),
        _ => false,
    }
}

/// Compares the other two lists with the service network, which the installer does not do.
fn check_single_stack(networking: &Networking, service_stack: IpStack) -> Option<Finding> {
    let cluster_stack = IpStack::of(&networking.cluster);
    if cluster_stack != service_stack {
        let message = format!(
            "the network operator will refuse a cluster network that is {cluster_stack} beside a \
             service network that is {service_stack}"
        );
        let help = "give both lists the same families";
        let finding = Finding::error(&networking.cluster.at, message, help);
        return Some(finding.related(&networking.service.at, service_stack.to_string()));
    }

    let machine_stack = IpStack::of(&networking.machine);
    if machine_stack != service_stack && machine_stack != IpStack::Dual {
        let message = format!(
            "`machineNetwork` is {machine_stack}, so the nodes have no address in the cluster's \
             own family, {service_stack}"
        );
        let help = format!("list the nodes' {service_stack} range");
        return Some(Finding::warning(&networking.machine.at, message, help));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    const IPV6_FIRST: &str = "networking:
  machineNetwork: [{cidr: 10.0.0.0/16}, {cidr: 'fd00::/64'}]
  clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}, {cidr: 'fd01::/48', hostPrefix: 64}]
  serviceNetwork: ['fd02::/112', 172.30.0.0/16]
";

    #[test]
    fn order_depends_on_platform_and_release() {
        CHECK
            .on(IPV6_FIRST)
            .rejects("networking.serviceNetwork", "IPv4 first");
        CHECK.on(IPV6_FIRST).at("4.22").passes();
        CHECK
            .on(&format!("{IPV6_FIRST}platform: {{vsphere: {{}}}}"))
            .passes();
        CHECK
            .on(&format!("{IPV6_FIRST}platform: {{gcp: {{}}}}"))
            .rejects("networking", "gcp");
    }

    #[test]
    fn the_network_operator_refuses_a_cluster_network_of_another_family() {
        CHECK
            .on("networking: {clusterNetwork: [{cidr: 'fd01::/48', hostPrefix: 64}]}")
            .errs("networking.clusterNetwork", "network operator");
    }
}
