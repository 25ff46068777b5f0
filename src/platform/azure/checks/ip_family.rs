use super::on_config;
use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::platform::aws::any_cloud::rules::{IP_FAMILIES, IPV4_PRIMARY, IPV6_PRIMARY};
use crate::platform::azure::AzurePlatform;

pub const CHECK: Check = Check {
    id: "azure-ip-family",
    summary: "`ipFamily` is invalid, or does not fit the service network",
    explanation: "\
`ipFamily` exists from 4.22. It is `IPv4`, which is the default, `DualStackIPv4Primary` or `DualStackIPv6Primary`.

Dual stack with a service network that is IPv4 only gets a warning, as it is not confirmed that the installer refuses it
on Azure. `ip-family` reports IPv6 networks.",
    run: Run::InstallConfig(|cluster| on_config(cluster, run)),
};

fn run(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    let ip_family = &azure.ip_family;
    if let Some(unknown_value) = one_of(ip_family, IP_FAMILIES) {
        return vec![unknown_value];
    }
    let service = &cluster.config.networking.service;
    let is_dual_stack = ip_family.is(IPV4_PRIMARY) || ip_family.is(IPV6_PRIMARY);
    if !is_dual_stack || service.iter().any(|cidr| cidr.addr().is_ipv6()) {
        return Vec::new();
    }
    let message = "`ipFamily` asks for dual stack, but `serviceNetwork` is IPv4 only";
    let help = "remove `ipFamily`, as the installer does not accept IPv6 networks on Azure";
    let finding = Finding::warning(&ip_family.at, message, help);
    vec![finding.related(&service.at, "IPv4 only")]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::platform;

    #[test]
    fn only_ipv4_fits_the_default_networks() {
        let path = "platform.azure.ipFamily";
        let with = |fields| CHECK.on(&platform(fields)).at("4.22");
        with("ipFamily: IPv4").passes();
        with("ipFamily: IPv6").rejects(path, "not a value");
        with("ipFamily: DualStackIPv4Primary").warns(path, "IPv4 only");
    }
}
