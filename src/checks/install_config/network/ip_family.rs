use std::fmt;

use super::family_order;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{CidrList, InstallConfig, Networking, PlatformKind};

pub const CHECK: Check = Check {
    id: "ip-family",
    summary: "The networks' IP families do not fit each other or the platform",
    explanation: "\
The installer takes the mode from `serviceNetwork` alone.

- IPv6, alone or in dual stack, is for baremetal, vsphere, openstack, ovirt, nutanix, powervc, none and external.
  From 4.22, aws and azure support dual stack with an `ipFamily`: see `cloud-ip-family`.
- Dual stack needs both families in all three lists.
- Each list has IPv4 first. IPv6 may come first on baremetal from 4.13, on vsphere from 4.14, on openstack from 4.15,
  and on none and external from 4.20. It is a warning on openstack in 4.14, where the rule is not confirmed, and on none
  and external in 4.19, which accepts it in its updates since October 2025.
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
    let Some(platform) = cluster.config.known_platform() else {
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

    // `cloud-ip-family` compares the networks with such a setting.
    if has_other_cloud_family(&cluster.config) {
        return Vec::new();
    }

    let stack = IpStack::of(&networking.service);
    let has_ipv6 = !platform.is_public_cloud() && platform != PlatformKind::Libvirt;
    if stack != IpStack::Ipv4 && !has_ipv6 {
        return vec![unsupported_stack(networking, platform, stack)];
    }
    if stack != IpStack::Dual {
        return check_single_stack(networking, stack).into_iter().collect();
    }

    let mut findings = Vec::new();
    for list in networking.lists() {
        if IpStack::of(list) != IpStack::Dual {
            findings.push(lacks_a_family(list));
        } else if starts_with_ipv6(list) {
            findings.extend(family_order::check_ipv6_first(
                list,
                platform,
                cluster.release(),
            ));
        }
    }
    findings
}

fn has_invalid_cidr(networking: &Networking) -> bool {
    let mut cidrs = networking.lists().into_iter().flat_map(|list| list.iter());
    cidrs.any(|cidr| !Networking::is_valid_network(cidr))
}

/// Whether the cloud's `ipFamily` is, or may become, something other than its default of `IPv4`.
fn has_other_cloud_family(config: &InstallConfig) -> bool {
    let Some(family) = config.platform.ip_family() else {
        return false;
    };
    config.is_unread(&family.at) || !matches!(family.as_str(), "" | "IPv4")
}

fn starts_with_ipv6(list: &CidrList) -> bool {
    list.first().is_some_and(|cidr| cidr.addr().is_ipv6())
}

fn unsupported_stack(networking: &Networking, platform: PlatformKind, stack: IpStack) -> Finding {
    let mut message = format!("platform {platform} does not support {stack} networking");
    let mut help = "remove the IPv6 networks".to_owned();
    if stack == IpStack::Dual && matches!(platform, PlatformKind::Aws | PlatformKind::Azure) {
        message += " without an `ipFamily`";
        help +=
            &format!("; from 4.22, `platform.{platform}.ipFamily` offers dual stack as a preview");
    }
    Finding::rejected(&networking.at, message, help)
}

fn lacks_a_family(list: &CidrList) -> Finding {
    let key = list.at.key();
    Finding::rejected(
        &list.at,
        format!(
            "`serviceNetwork` is dual-stack, but `{key}` is {}",
            IpStack::of(list)
        ),
        format!("list both an IPv4 and an IPv6 range in `{key}`"),
    )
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

    const DUAL_STACK: &str = "networking:
  machineNetwork: [{cidr: 10.0.0.0/16}, {cidr: 'fd00::/64'}]
  clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}, {cidr: 'fd01::/48', hostPrefix: 64}]
  serviceNetwork: [172.30.0.0/16, 'fd02::/112']
";

    #[test]
    fn dual_stack_is_not_for_public_clouds() {
        let on = |platform| CHECK.on(&format!("{DUAL_STACK}platform: {{{platform}: {{}}}}"));
        for platform in ["aws", "azure", "gcp"] {
            on(platform).at("4.22").rejects("networking", platform);
        }
        on("libvirt").at("4.15").rejects("networking", "libvirt");
        on("nutanix").passes();
    }

    #[test]
    fn an_ip_family_allows_dual_stack_from_4_22() {
        for cloud in ["aws", "azure"] {
            let config =
                format!("{DUAL_STACK}platform: {{{cloud}: {{ipFamily: DualStackIPv4Primary}}}}");
            CHECK.on(&config).at("4.22").passes();
            CHECK
                .on(&config)
                .at("4.21")
                .rejects("networking", "`ipFamily`");
        }
    }

    #[test]
    fn the_network_operator_refuses_a_cluster_network_of_another_family() {
        CHECK
            .on("networking: {clusterNetwork: [{cidr: 'fd01::/48', hostPrefix: 64}]}")
            .errs("networking.clusterNetwork", "network operator");
    }
}
