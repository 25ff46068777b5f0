use std::net::IpAddr;
use std::ops::RangeInclusive;

use ipnet::IpNet;

use super::scope::{self, describe_network};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::install_config::InstallConfig;
use crate::platform::baremetal::install_config::provisioning::{Mode, Provisioning};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "baremetal-dhcp-range",
    summary: "The provisioning DHCP range is invalid, or covers a fixed address",
    explanation: "\
`provisioningDHCPRange` is written `start,end` with no space, and lies in the provisioning network. It covers neither
`bootstrapProvisioningIP` nor `clusterProvisioningIP`, which default to hosts 2 and 3, nor `provisioningNetworkGateway`.
On a managed network the default range runs from host 10 to the last, so a fixed address from there on needs a range
that leaves it out.

`create manifests` passes these faults, and `create cluster` stops on them. An agent-based install checks the range only
from 4.15, and only if a host has a `bmc.address`.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(platform) = config.platform.baremetal() else {
        return Vec::new();
    };
    let findings = Vec::from_iter(check_range(config, &platform.provisioning));
    scope::unless_agent_based_without_bmc(findings, cluster, platform)
}

fn check_range(config: &InstallConfig, provisioning: &Provisioning) -> Option<Finding> {
    let network = scope::known_network(config, provisioning)?;
    let written = &provisioning.dhcp_range;
    if !config.knows(&written.at.path) {
        return None;
    }
    if written.is_empty() {
        if provisioning.mode() != Some(Mode::Managed) {
            return None;
        }
        return check_fixed_addresses(config, provisioning, &provisioning.default_dhcp_range()?);
    }

    let Some(range) = parse_range(written) else {
        let message = format!("{} is not a range of addresses", quote(written));
        let help = "write the first and the last address with a comma and no space between them, \
                    such as `172.22.0.10,172.22.0.254`";
        return Some(Finding::rejected(&written.at, message, help));
    };
    if !network.contains(range.start()) || !network.contains(range.end()) {
        return Some(outside_network(written, network));
    }
    check_fixed_addresses(config, provisioning, &range)
}

fn parse_range(text: &str) -> Option<RangeInclusive<IpAddr>> {
    let (start, end) = text.split_once(',')?;
    Some(start.parse().ok()?..=end.parse().ok()?)
}

fn outside_network(range: &Field<String>, network: &Field<IpNet>) -> Finding {
    let message = format!("the DHCP range is not inside {}", describe_network(network));
    let help = format!(
        "write two addresses in {}, or set `provisioningNetworkCIDR` to the network that holds them",
        network.trunc()
    );
    Finding::rejected(&range.at, message, help)
}

fn check_fixed_addresses(
    config: &InstallConfig,
    provisioning: &Provisioning,
    range: &RangeInclusive<IpAddr>,
) -> Option<Finding> {
    let mut covered = Vec::new();
    for (field, address) in [
        (&provisioning.bootstrap_ip, provisioning.bootstrap_address()),
        (&provisioning.cluster_ip, provisioning.cluster_address()),
        (&provisioning.gateway, provisioning.gateway.parse().ok()),
    ] {
        if let Some(address) = address
            && range.contains(&address)
            && config.knows(&field.at.path)
        {
            covered.push(Field::new(address, field.at.clone()));
        }
    }
    let first_covered = covered.first()?;
    let names = prose::and(covered.iter().map(describe_address));

    let written = &provisioning.dhcp_range;
    if written.is_empty() {
        let message = format!(
            "the default DHCP range, {} to {}, covers {names}",
            range.start(),
            range.end()
        );
        let help = format!(
            "choose an address below {}, or set a `provisioningDHCPRange` that leaves it out",
            range.start()
        );
        return Some(Finding::rejected(&first_covered.at, message, help));
    }
    let message = format!("the DHCP range covers {names}");
    let help = "narrow the range, or set the fixed address to one outside it";
    Some(Finding::rejected(&written.at, message, help))
}

fn describe_address(address: &Field<IpAddr>) -> String {
    let default = if address.at.absent {
        "the default "
    } else {
        ""
    };
    format!("{default}`{}` {address}", address.at.key())
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::baremetal::testing::{path, platform};
    use crate::testing::Given;

    const RANGE: &str = "platform.baremetal.provisioningDHCPRange";

    fn range(text: &str, other_fields: &str) -> Given {
        CHECK.on(&platform(&format!(
            "provisioningDHCPRange: '{text}', {other_fields}"
        )))
    }

    #[test]
    fn a_range_is_two_addresses_in_the_network() {
        range("172.22.0.10,172.22.0.99", "").passes();
        for text in [
            "172.22.0.10, 172.22.0.99",
            "172.22.0.10-172.22.0.99",
            "172.22.0.10",
        ] {
            range(text, "").rejects(RANGE, "no space");
        }
        range("172.22.0.10,172.22.1.99", "").rejects(RANGE, "not inside");
        range("wrong", "provisioningNetwork: Unmanaged").rejects(RANGE, "not a range");
        range("wrong", "provisioningNetwork: Disabled").passes();
        range("wrong", "").by(Method::Agent).passes();
    }

    #[test]
    fn a_range_leaves_out_the_fixed_addresses() {
        range("172.22.0.4,172.22.0.99", "").passes();
        range("172.22.0.3,172.22.0.99", "").rejects(
            RANGE,
            "covers the default `clusterProvisioningIP` 172.22.0.3",
        );
        range("172.22.0.3,172.22.0.99", "provisioningHostIP: '${IP}'").passes();
        range(
            "172.22.0.4,172.22.0.99",
            "provisioningNetworkGateway: 172.22.0.99",
        )
        .at("4.22")
        .rejects(RANGE, "`provisioningNetworkGateway`");
    }

    #[test]
    fn only_a_managed_network_has_a_default_range() {
        range("", "bootstrapProvisioningIP: 172.22.0.9").passes();
        range("", "bootstrapProvisioningIP: 172.22.0.10").rejects(
            &path("bootstrapProvisioningIP"),
            "172.22.0.10 to 172.22.0.254",
        );
        range(
            "",
            "bootstrapProvisioningIP: 172.22.0.10, provisioningNetwork: Unmanaged",
        )
        .passes();
    }
}
