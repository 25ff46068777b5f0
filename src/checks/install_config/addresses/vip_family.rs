use std::net::IpAddr;

use super::vips::Vips;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::{Finding, prose};
use crate::formats::install_config::{CidrList, InstallConfig, Networking, PlatformKind};
use crate::net::IpFamily;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "vip-family",
    summary: "In dual stack, the first virtual IP is not of the primary IP family",
    explanation: "\
In a dual-stack cluster, a list with one virtual IP must have the family of the first machine network.

From 4.20 that also holds for the first of two virtual IPs, and the first service network and the first cluster network
must be of the same family too. On Nutanix the installer puts an IPv4 virtual IP first by itself.",
    run: Run::InstallConfig(run),
};

const ALL_LISTS_COMPARED_SINCE: Release = Release(4, 20);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let networking = &config.networking;
    let Some(vips) = Vips::of(cluster) else {
        return Vec::new();
    };
    if !is_dual_stack(config, &networking.service) {
        return Vec::new();
    }

    let mut single_vips = Vec::new();
    let mut first_vips = Vec::new();
    for list in [&vips.api, &vips.ingress] {
        if let [single] = list.as_slice() {
            single_vips.push(single);
        }
        first_vips.extend(first_vip(config, list));
    }

    if let Some(finding) = compare(config, &single_vips, &networking.machine) {
        return vec![finding];
    }
    for networks in networking.lists() {
        if let Some(finding) = compare(config, &first_vips, networks) {
            return vec![finding.since(ALL_LISTS_COMPARED_SINCE)];
        }
    }
    Vec::new()
}

/// Whether it is certain that the list has valid networks of both families.
fn is_dual_stack(config: &InstallConfig, networks: &CidrList) -> bool {
    config.knows(&networks.at.path)
        && networks
            .iter()
            .all(|cidr| Networking::is_valid_network(cidr))
        && Networking::has_both_families(networks)
}

fn first_vip<'a>(config: &InstallConfig, list: &'a [Field<IpAddr>]) -> Option<&'a Field<IpAddr>> {
    if config.platform.is(PlatformKind::Nutanix) {
        return list.iter().find(|vip| vip.is_ipv4()).or(list.first());
    }
    list.first()
}

fn compare(
    config: &InstallConfig,
    vips: &[&Field<IpAddr>],
    networks: &CidrList,
) -> Option<Finding> {
    // `ip-family` reports a list that lacks a family.
    if !is_dual_stack(config, networks) {
        return None;
    }
    let network = networks.first()?;
    let mut wrong = vips.to_vec();
    wrong.retain(|vip| vip.is_ipv4() != network.addr().is_ipv4());
    let first_wrong = wrong.first()?;

    let key = networks.at.key();
    let family = IpFamily::of(network);
    let vip_keys = prose::and(wrong.iter().map(|vip| format!("`{}`", vip.at.key())));
    let message = format!(
        "`{key}` starts with {family}, but the first address of {vip_keys} is {}",
        IpFamily::of(&first_wrong.value.into())
    );
    let help = "start `apiVIPs`, `ingressVIPs`, `machineNetwork`, `serviceNetwork` and \
                `clusterNetwork` with the same family";
    // A default has no line to point at.
    if first_wrong.at.absent {
        return Some(Finding::rejected(&network.at, message, help));
    }
    Some(Finding::rejected(&first_wrong.at, message, help).related(&network.at, family.to_string()))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const IPV4_FIRST: &str = "[172.30.0.0/16, 'fd02::/112']";
    const IPV6_FIRST: &str = "['fd02::/112', 172.30.0.0/16]";

    /// The machine networks and the cluster networks have IPv4 first.
    fn on(platform: &str, service_networks: &str) -> Given {
        CHECK.on(&format!(
            "platform: {{{platform}}}
networking:
  machineNetwork: [{{cidr: 10.0.0.0/16}}, {{cidr: 'fd00::/64'}}]
  clusterNetwork: [{{cidr: 10.128.0.0/14, hostPrefix: 23}}, {{cidr: 'fd01::/48', hostPrefix: 64}}]
  serviceNetwork: {service_networks}"
        ))
    }

    #[test]
    fn a_single_address_has_the_family_of_the_first_machine_network() {
        let ipv6 = "baremetal: {apiVIPs: ['fd00::5'], ingressVIPs: ['fd00::6']}";
        on(ipv6, IPV4_FIRST).at("4.12").rejects(
            "platform.baremetal.apiVIPs[0]",
            "`apiVIPs` and `ingressVIPs` is IPv6",
        );
        on(ipv6, "[172.30.0.0/16]").passes();
        on("baremetal: {apiVIPs: [10.0.0.5]}", IPV4_FIRST)
            .at("4.22")
            .passes();
    }

    #[test]
    fn the_order_of_two_addresses_counts_from_4_20() {
        let vips = "{apiVIPs: ['fd00::5', 10.0.0.5]}";
        on(&format!("vsphere: {vips}"), IPV4_FIRST)
            .at("4.19")
            .passes();
        on(&format!("vsphere: {vips}"), IPV4_FIRST)
            .at("4.20")
            .rejects(
                "platform.vsphere.apiVIPs[0]",
                "`machineNetwork` starts with IPv4",
            );
        on(&format!("nutanix: {vips}"), IPV4_FIRST)
            .at("4.20")
            .passes();
    }

    #[test]
    fn the_other_networks_count_from_4_20() {
        on("vsphere: {apiVIPs: [10.0.0.5]}", IPV6_FIRST)
            .at("4.19")
            .passes();
        on("vsphere: {apiVIPs: [10.0.0.5]}", IPV6_FIRST)
            .at("4.20")
            .rejects(
                "platform.vsphere.apiVIPs[0]",
                "`serviceNetwork` starts with IPv6",
            );
        on("openstack: {}", IPV6_FIRST)
            .at("4.20")
            .rejects("networking.serviceNetwork[0]", "same family");
    }
}
