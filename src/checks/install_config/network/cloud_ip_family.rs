use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{CidrList, InstallConfig, Networking, PlatformKind};
use crate::net::IpFamily;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "cloud-ip-family",
    summary: "`ipFamily` on aws or azure is invalid, or does not fit the networks",
    explanation: "\
`ipFamily` exists from 4.22. It is `IPv4`, which is the default, `DualStackIPv4Primary` or
`DualStackIPv6Primary`.

Dual stack needs both families in `serviceNetwork` and in `clusterNetwork`, with the primary one
first. `machineNetwork` may be IPv4 only, as the cloud assigns the IPv6 range. On aws, dual stack
does not work with `lbType: Classic`. On azure it is not confirmed that the installer refuses
networks that do not fit, so that is a warning.",
    run: Run::InstallConfig(run),
};

const IPV4_PRIMARY: &str = "DualStackIPv4Primary";
const IPV6_PRIMARY: &str = "DualStackIPv6Primary";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(ip_family) = config.platform.ip_family() else {
        return Vec::new();
    };
    let primary = match ip_family.as_str() {
        IPV4_PRIMARY => IpFamily::V4,
        IPV6_PRIMARY => IpFamily::V6,
        _ => return Vec::from_iter(one_of(ip_family, &["IPv4", IPV4_PRIMARY, IPV6_PRIMARY])),
    };

    let mut findings = Vec::from_iter(check_load_balancer(config));
    for list in lists_to_compare(config) {
        findings.extend(check_list(list, primary, ip_family));
    }
    let mut with_cause = Vec::new();
    for mut finding in findings {
        if config.platform.is(PlatformKind::Azure) {
            finding = finding.unconfirmed();
        }
        with_cause.push(finding.related(&ip_family.at, "dual stack is set here"));
    }
    with_cause
}

fn check_load_balancer(config: &InstallConfig) -> Option<Finding> {
    let balancer_type = &config.platform.aws()?.load_balancer_type;
    if !balancer_type.is("Classic") {
        return None;
    }
    let message = "a Classic load balancer does not support dual stack";
    let help = "write `lbType: NLB`";
    Some(Finding::rejected(&balancer_type.at, message, help))
}

fn lists_to_compare(config: &InstallConfig) -> Vec<&CidrList> {
    let networking = &config.networking;
    // A config that was never written for dual stack gets one finding.
    if !Networking::has_both_families(&networking.service) {
        return vec![&networking.service];
    }
    let mut lists = vec![&networking.service, &networking.cluster];
    if Networking::has_family(&networking.machine, IpFamily::V6) {
        lists.push(&networking.machine);
    }
    lists
}

fn check_list(list: &CidrList, primary: IpFamily, ip_family: &Field<String>) -> Option<Finding> {
    let key = list.at.key();
    if !Networking::has_both_families(list) {
        let message = format!("dual stack needs an IPv4 and an IPv6 range in `{key}`");
        let help = "list a range of each family in both `serviceNetwork` and `clusterNetwork`";
        return Some(Finding::rejected(&list.at, message, help));
    }
    if IpFamily::of(list.first()?) == primary {
        return None;
    }
    let message = format!("with `{ip_family}`, `{key}` must list {primary} first");
    let help = format!("move the {primary} range to the top of the list");
    Some(Finding::rejected(&list.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const DUAL_STACK: &str = "networking:
  machineNetwork: [{cidr: 10.0.0.0/16}]
  clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}, {cidr: 'fd01::/48', hostPrefix: 64}]
  serviceNetwork: [172.30.0.0/16, 'fd02::/112']
";
    const IPV4_PRIMARY: &str = "ipFamily: DualStackIPv4Primary";
    const SERVICE: &str = "networking.serviceNetwork";

    fn on(cloud: &str, fields: &str, networking: &str) -> Given {
        let config = format!("platform: {{{cloud}: {{{fields}}}}}\n{networking}");
        CHECK.on(&config).at("4.22")
    }

    #[test]
    fn ipv6_alone_is_no_value() {
        for cloud in ["aws", "azure"] {
            let path = format!("platform.{cloud}.ipFamily");
            on(cloud, "ipFamily: IPv6", "").rejects(&path, "not a value");
            on(cloud, "ipFamily: IPv4", "").passes();
        }
    }

    #[test]
    fn dual_stack_needs_a_service_network_of_each_family() {
        let ipv6_only = "networking: {serviceNetwork: ['fd02::/112']}";
        on("aws", IPV4_PRIMARY, DUAL_STACK).passes();
        on("aws", IPV4_PRIMARY, "").rejects(SERVICE, "an IPv4 and an IPv6 range");
        on("aws", IPV4_PRIMARY, ipv6_only).rejects(SERVICE, "an IPv4 and an IPv6 range");
        on("azure", IPV4_PRIMARY, "").warns(SERVICE, "an IPv4 and an IPv6 range");
    }

    #[test]
    fn each_list_starts_with_the_primary_family() {
        let swapped =
            DUAL_STACK.replace("172.30.0.0/16, 'fd02::/112'", "'fd02::/112', 172.30.0.0/16");
        on("aws", IPV4_PRIMARY, &swapped).rejects(SERVICE, "IPv4 first");
        on("aws", "ipFamily: DualStackIPv6Primary", &swapped)
            .rejects("networking.clusterNetwork", "IPv6 first");
    }

    #[test]
    fn a_machine_network_with_ipv6_follows_the_same_rules() {
        let path = "networking.machineNetwork";
        let with_machines = |list| {
            let networking = DUAL_STACK.replace("{cidr: 10.0.0.0/16}", list);
            on("aws", IPV4_PRIMARY, &networking)
        };
        with_machines("{cidr: 10.0.0.0/16}, {cidr: 'fd00::/64'}").passes();
        with_machines("{cidr: 'fd00::/64'}").rejects(path, "an IPv4 and an IPv6 range");
        with_machines("{cidr: 'fd00::/64'}, {cidr: 10.0.0.0/16}").rejects(path, "IPv4 first");
    }

    #[test]
    fn dual_stack_excludes_a_classic_load_balancer() {
        let fields = format!("{IPV4_PRIMARY}, lbType: Classic");
        on("aws", &fields, DUAL_STACK).rejects("platform.aws.lbType", "`lbType: NLB`");
        on("aws", "lbType: Classic", "").passes();
    }
}
