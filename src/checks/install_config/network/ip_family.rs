use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::{Cloud, Networks, PlatformKind};

pub const CHECK: Check = Check {
    id: "ip-family",
    summary: "The networks' IP families do not fit each other or the platform",
    explanation: "\
The installer takes the mode from `serviceNetwork` alone.

- Dual stack needs both families in all three lists, with IPv4 first except on baremetal, vsphere and openstack, and
  after 4.19 on none and external.
- IPv6, alone or in dual stack, is for baremetal, vsphere, openstack, ovirt, nutanix, none and external. After 4.19
  aws takes dual stack with an `ipFamily`. Azure takes it only with `OPENSHIFT_INSTALL_EXPERIMENTAL_DUAL_STACK` set.
- With one family the installer compares nothing, but the network operator later refuses a cluster network of another
  family than the service network.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    use PlatformKind::{BareMetal, External, OpenStack, VSphere};
    let (networking, platform) = (&cluster.config.networking, &cluster.config.platform);
    let Some(kind) = platform.kind.filter(|_| {
        networking.sound().count()
            == networking
                .lists()
                .iter()
                .map(|list| list.len())
                .sum::<usize>()
    }) else {
        return Vec::new();
    };
    let (newer, mode) = (
        cluster.release() > Release::BASELINE,
        families(&networking.service),
    );
    let aws_dual_stack = newer
        && matches!(
            platform.cloud,
            Cloud::Aws {
                dual_stack: true,
                ..
            }
        )
        && mode == DUAL;

    let mut findings = Vec::new();
    if mode != IPV4 && kind.is_public_cloud() && !aws_dual_stack {
        let finding = Finding::rejected(
            &networking.at,
            format!("platform {kind} does not support {mode} networking"),
            "remove the IPv6 networks",
        );
        // Newer installers have previews of it on further clouds.
        findings.push(if newer && mode == DUAL && kind != PlatformKind::Aws {
            finding.unconfirmed()
        } else {
            finding
        });
    } else if mode == DUAL {
        let any_order = matches!(kind, BareMetal | VSphere | OpenStack)
            || aws_dual_stack
            || (newer && matches!(kind, PlatformKind::None | External));
        for list in networking
            .lists()
            .into_iter()
            .filter(|list| !aws_dual_stack || list.at.path != networking.machine.at.path)
        {
            let name = list.at.key();
            if families(list) != DUAL {
                let message = format!(
                    "`serviceNetwork` is dual-stack, but `{name}` is {}",
                    families(list)
                );
                findings.push(Finding::rejected(
                    &list.at,
                    message,
                    format!("list both an IPv4 and an IPv6 range in `{name}`"),
                ));
            } else if !any_order && list.first().is_some_and(|cidr| cidr.addr().is_ipv6()) {
                findings.push(Finding::rejected(
                    &list.at,
                    format!("on platform {kind}, `{name}` must list IPv4 first"),
                    "swap the entries",
                ));
            }
        }
    } else if families(&networking.cluster) != mode {
        let message = format!(
            "the network operator will refuse a cluster network that is {} beside a service network that is {mode}",
            families(&networking.cluster)
        );
        findings.push(
            Finding::error(
                &networking.cluster.at,
                message,
                "give both lists the same families",
            )
            .related(&networking.service.at, mode),
        );
    } else if ![mode, DUAL].contains(&families(&networking.machine)) {
        let message = format!(
            "`machineNetwork` is {}, so the nodes have no address in the cluster's own family, {mode}",
            families(&networking.machine)
        );
        findings.push(Finding::warning(
            &networking.machine.at,
            message,
            format!("list the nodes' {mode} range"),
        ));
    }
    findings
}

const IPV4: &str = "IPv4";
const DUAL: &str = "dual-stack";

fn families(list: &Networks) -> &'static str {
    match list.iter().filter(|cidr| cidr.addr().is_ipv4()).count() {
        0 => "IPv6",
        ipv4 if ipv4 == list.len() => IPV4,
        _ => DUAL,
    }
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
    fn the_operator_compares_what_the_installer_does_not() {
        CHECK
            .on("networking: {clusterNetwork: [{cidr: 'fd01::/48', hostPrefix: 64}]}")
            .errs("networking.clusterNetwork", "network operator");
    }
}
