use super::on_aws;
use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::CidrList;
use crate::net::IpFamily;
use crate::platform::aws::AwsPlatform;
use crate::platform::aws::any_cloud::rules::{IP_FAMILIES, IPV6_PRIMARY};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "aws-ip-family",
    summary: "`ipFamily` is invalid, or does not fit the networks or the load balancer",
    explanation: "\
`ipFamily` exists from 4.22. It is `IPv4`, which is the default, `DualStackIPv4Primary` or `DualStackIPv6Primary`.

Dual stack needs a service network of each family, and does not work with `lbType: Classic`. Each list of networks that
has both families starts with the primary one. `machineNetwork` may be IPv4 only, as AWS assigns the IPv6 range.",
    run: Run::InstallConfig(|cluster| on_aws(cluster, run)),
};

fn run(cluster: &Ocp4Cluster, aws: &AwsPlatform) -> Vec<Finding> {
    if let Some(unknown_value) = one_of(&aws.ip_family, IP_FAMILIES) {
        return vec![unknown_value];
    }
    if !aws.is_dual_stack() {
        return Vec::new();
    }

    let networking = &cluster.config.networking;
    let mut findings = Vec::new();
    if aws.load_balancer_type.is("Classic") {
        let message = "a Classic load balancer does not support dual stack";
        let help = "write `lbType: NLB`";
        findings.push(Finding::rejected(&aws.load_balancer_type.at, message, help));
    }
    // `ip-family` reports a service network that is IPv6 only.
    if !has_family(&networking.service, IpFamily::V6) {
        let message = "dual stack needs an IPv6 range in `serviceNetwork`";
        let help = "list an IPv4 and an IPv6 range in both `serviceNetwork` and `clusterNetwork`";
        findings.push(Finding::rejected(&networking.service.at, message, help));
    } else {
        for list in networking.lists() {
            findings.extend(check_order(list, &aws.ip_family));
        }
    }

    let cause = &aws.ip_family.at;
    findings
        .into_iter()
        .map(|finding| finding.related(cause, "dual stack is set here"))
        .collect()
}

fn has_family(list: &CidrList, family: IpFamily) -> bool {
    list.iter().any(|cidr| IpFamily::of(cidr) == family)
}

fn check_order(list: &CidrList, ip_family: &Field<String>) -> Option<Finding> {
    let primary = if ip_family.is(IPV6_PRIMARY) {
        IpFamily::V6
    } else {
        IpFamily::V4
    };
    let first = list.first()?;
    if IpFamily::of(first) == primary || !has_family(list, primary) {
        return None;
    }
    let name = match primary {
        IpFamily::V4 => "IPv4",
        IpFamily::V6 => "IPv6",
    };
    let key = list.at.key();
    let message = format!("with `{ip_family}`, `{key}` must list {name} first");
    let help = format!("move the {name} range to the top of the list");
    Some(Finding::rejected(&list.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::aws::checks::testing::platform;
    use crate::testing::Given;

    const IPV4_FIRST: &str = "networking: {serviceNetwork: [172.30.0.0/16, 'fd02::/112']}";
    const IPV6_FIRST: &str = "networking: {serviceNetwork: ['fd02::/112', 172.30.0.0/16]}";
    const SERVICE: &str = "networking.serviceNetwork";

    fn with(fields: &str, networking: &str) -> Given {
        CHECK.on(&(platform(fields) + networking)).at("4.22")
    }

    #[test]
    fn ipv6_alone_is_no_value() {
        with("ipFamily: IPv6", "").rejects("platform.aws.ipFamily", "not a value");
        with("ipFamily: IPv4, lbType: Classic", "").passes();
    }

    #[test]
    fn dual_stack_needs_both_service_networks_in_order() {
        let ipv4_primary = "ipFamily: DualStackIPv4Primary";
        with(ipv4_primary, "").rejects(SERVICE, "needs an IPv6 range");
        with(ipv4_primary, IPV4_FIRST).passes();
        with(ipv4_primary, IPV6_FIRST).rejects(SERVICE, "IPv4 first");

        let ipv6_primary = "ipFamily: DualStackIPv6Primary";
        with(ipv6_primary, IPV6_FIRST).passes();
        with(ipv6_primary, IPV4_FIRST).rejects(SERVICE, "IPv6 first");
    }

    #[test]
    fn dual_stack_excludes_a_classic_load_balancer() {
        let fields = "ipFamily: DualStackIPv4Primary, lbType: Classic";
        with(fields, IPV4_FIRST).rejects("platform.aws.lbType", "`lbType: NLB`");
    }
}
