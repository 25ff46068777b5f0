use std::net::IpAddr;

use ipnet::IpNet;

use super::scope::{self, describe_network};
use crate::checks::field_rules::ip_address;
use crate::checks::install_config::addresses::MachineNetworks;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::InstallConfig;
use crate::platform::baremetal::install_config::provisioning::{Mode, Provisioning};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "baremetal-provisioning-ip",
    summary: "A provisioning IP or the provisioning gateway is invalid or misplaced",
    explanation: "\
`bootstrapProvisioningIP`, `clusterProvisioningIP` and, from 4.22, `provisioningNetworkGateway` are IP addresses. The
deprecated `provisioningHostIP` stands for `clusterProvisioningIP`, and may not differ from it.

`create cluster` also checks where they lie:

- All three are in the provisioning network. The gateway is not the cluster's provisioning IP, nor the network's own
  address or its broadcast address.
- With `provisioningNetwork: Disabled`, the two provisioning IPs, if set, are in a machine network.

An agent-based install checks where the cluster's IP and the gateway lie only from 4.15, and only if a host has a
`bmc.address`. It has no bootstrap machine.",
    run: Run::InstallConfig(run),
};

/// An IPv4 network with a longer prefix has no network address or broadcast address.
const LONGEST_PREFIX_WITH_BROADCAST: u8 = 30;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(platform) = config.platform.baremetal() else {
        return Vec::new();
    };
    let provisioning = &platform.provisioning;

    let mut findings = Vec::new();
    for field in [
        &provisioning.bootstrap_ip,
        &provisioning.cluster_ip,
        &provisioning.gateway,
    ] {
        findings.extend(field.if_set().and_then(ip_address));
    }
    findings.extend(check_deprecated_key(provisioning));

    let bootstrap_finding = check_place(config, provisioning, &provisioning.bootstrap_ip);
    findings.extend(bootstrap_finding.map(Finding::unless_assisted_service));

    let mut misplaced = Vec::new();
    misplaced.extend(check_place(config, provisioning, &provisioning.cluster_ip));
    misplaced.extend(check_gateway(config, provisioning));
    findings.extend(scope::unless_agent_based_without_bmc(
        misplaced, cluster, platform,
    ));
    findings
}

fn check_deprecated_key(provisioning: &Provisioning) -> Option<Finding> {
    let deprecated = provisioning.deprecated_cluster_ip.if_set()?;
    if deprecated.is(&provisioning.cluster_ip) {
        return None;
    }
    let finding = Finding::rejected(
        &deprecated.at,
        "`provisioningHostIP` is the old name of `clusterProvisioningIP`, and differs from it",
        "remove `provisioningHostIP`",
    );
    Some(finding.related(&provisioning.cluster_ip.at, "the other value"))
}

fn check_place(
    config: &InstallConfig,
    provisioning: &Provisioning,
    field: &Field<String>,
) -> Option<Finding> {
    let address: IpAddr = field.parse().ok()?;
    if scope::known_mode(config, provisioning)? != Mode::Disabled {
        return check_in_network(field, scope::known_network(config, provisioning)?);
    }

    let machine_networks = MachineNetworks::of(config)?;
    if machine_networks.contains(address) {
        return None;
    }
    let message =
        format!("the provisioning network is disabled, so {address} must be in {machine_networks}");
    let help = format!(
        "remove `{}`, or write a free address on the nodes' network",
        field.at.key()
    );
    Some(Finding::rejected(&field.at, message, help))
}

fn check_in_network(field: &Field<String>, network: &Field<IpNet>) -> Option<Finding> {
    let address: IpAddr = field.parse().ok()?;
    if network.contains(&address.to_canonical()) {
        return None;
    }
    let message = format!("{address} is not in {}", describe_network(network));
    let help = format!(
        "write an address in {}, or set `provisioningNetworkCIDR` to the network that holds it",
        network.trunc()
    );
    Some(Finding::rejected(&field.at, message, help))
}

fn check_gateway(config: &InstallConfig, provisioning: &Provisioning) -> Option<Finding> {
    let gateway = &provisioning.gateway;
    let address: IpAddr = gateway.parse().ok()?;
    let network = scope::known_network(config, provisioning)?;
    if let Some(finding) = check_in_network(gateway, network) {
        return Some(finding);
    }

    let knows_cluster_ip = config.knows(&provisioning.cluster_ip.at.path);
    let has_broadcast = address.is_ipv4() && network.prefix_len() <= LONGEST_PREFIX_WITH_BROADCAST;
    let other_use = if knows_cluster_ip && provisioning.cluster_address() == Some(address) {
        "the cluster's provisioning IP"
    } else if has_broadcast && address == network.network() {
        "the provisioning network's own address"
    } else if has_broadcast && address == network.broadcast() {
        "the provisioning network's broadcast address"
    } else {
        return None;
    };
    let message = format!("the gateway {address} is {other_use}");
    let help = "write the address of the router on the provisioning network, or remove the field";
    Some(Finding::rejected(&gateway.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::baremetal::testing::{bmc, path, platform};
    use crate::testing::Given;

    fn on(fields: &str) -> Given {
        CHECK.on(&platform(fields))
    }

    #[test]
    fn the_addresses_must_parse_with_any_method() {
        on("bootstrapProvisioningIP: 172.22.0")
            .by(Method::Agent)
            .rejects(&path("bootstrapProvisioningIP"), "not an IP address");
        on("provisioningHostIP: 172.22.0.3/24").rejects(&path("provisioningHostIP"), "not an IP");
        on("clusterProvisioningIP: PROVISIONING_IP").passes();
    }

    #[test]
    fn the_deprecated_key_may_only_repeat_the_new_one() {
        on("provisioningHostIP: 172.22.0.4, clusterProvisioningIP: 172.22.0.4").passes();
        on("provisioningHostIP: 172.22.0.4, clusterProvisioningIP: '${IP}'").passes();
        on("provisioningHostIP: 172.22.0.4, clusterProvisioningIP: 172.22.0.3")
            .rejects(&path("provisioningHostIP"), "differs");
    }

    #[test]
    fn the_mode_decides_where_the_addresses_lie() {
        let at = path("clusterProvisioningIP");
        on("clusterProvisioningIP: 10.0.0.9").rejects(&at, "default provisioning network");
        on("clusterProvisioningIP: 10.0.0.9, provisioningNetwork: Disabled").passes();
        on("clusterProvisioningIP: 10.0.0.9, provisioningNetworkCIDR: '${CIDR}'").passes();
        on("clusterProvisioningIP: 172.22.0.3, provisioningNetwork: Disabled")
            .rejects(&at, "default machine network 10.0.0.0/16");
    }

    #[test]
    fn an_agent_based_install_with_a_bmc_checks_only_the_cluster_ip() {
        let addresses = "bootstrapProvisioningIP: 10.0.0.8, clusterProvisioningIP: 10.0.0.9";
        on(addresses).by(Method::Agent).passes();
        on(&format!("{addresses}, hosts: [{{{}}}]", bmc("bmc.example")))
            .by(Method::Agent)
            .rejects(&path("clusterProvisioningIP"), "is not in");
    }

    #[test]
    fn the_gateway_is_a_free_address_in_the_network() {
        let gateway = |address| on(&format!("provisioningNetworkGateway: {address}")).at("4.22");
        gateway("172.22.0.1").passes();
        for (address, expected) in [
            ("router", "not an IP address"),
            ("172.23.0.1", "is not in"),
            ("172.22.0.3", "cluster's provisioning IP"),
            ("172.22.0.0", "own address"),
            ("172.22.0.255", "broadcast"),
        ] {
            gateway(address).rejects(&path("provisioningNetworkGateway"), expected);
        }
    }
}
