use ipnet::IpNet;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::host_network::HostNetwork;
use crate::formats::install_config::Networking;
use crate::net::IpFamily;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "overlapping-host-subnets",
    summary: "Two addresses of one host are in overlapping subnets",
    explanation: "\
The assisted service, which also runs in an agent-based install, requires that the subnets of a host do not overlap, in
each IP family that the cluster uses. Otherwise the host never becomes ready, and the install waits for ever.

Several addresses in the very same subnet are fine on one interface. To use two cards in one subnet, bond them.",
    run: Run::InstallConfig(run),
};

struct Assigned<'a> {
    interface: &'a str,
    address: &'a Field<IpNet>,
}

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let service_networks = &config.networking.service;
    if !cluster.method().uses_assisted_service() || !config.knows(&service_networks.at.path) {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for host in &cluster.hosts {
        for family in [IpFamily::V4, IpFamily::V6] {
            if host.network.is_readable() && Networking::has_family(service_networks, family) {
                findings.extend(check_host(&host.network, family));
            }
        }
    }
    findings
}

fn check_host(network: &HostNetwork, family: IpFamily) -> Option<Finding> {
    let mut all = Vec::new();
    for interface in &network.interfaces {
        for address in &interface.addresses {
            if IpFamily::of(address) == family {
                let interface = &interface.name;
                all.push(Assigned { interface, address });
            }
        }
    }
    // In this order, a subnet that holds others is directly followed by one of them.
    all.sort_by_key(|assigned| assigned.address.trunc());
    all.dedup_by_key(|assigned| (assigned.address.trunc(), assigned.interface));
    for pair in all.windows(2) {
        if let [outer, inner] = pair
            && outer.address.contains(&inner.address.value)
        {
            return Some(overlapping(outer, inner));
        }
    }
    None
}

fn overlapping(outer: &Assigned, inner: &Assigned) -> Finding {
    let message = format!(
        "the subnets of {} on {} and of {} on {} overlap, so the host never passes the assisted \
         service's validation and the install waits for ever",
        inner.address,
        quote(inner.interface),
        outer.address,
        quote(outer.interface)
    );
    let help = "give each interface a subnet of its own, or bond the cards and give the bond one \
                address";
    let finding = Finding::error(&inner.address.at, message, help);
    finding.related(&outer.address.at, "the other address")
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{IPV4, on_changed, on_host, path};
    use super::CHECK;
    use crate::testing::Given;

    fn with_second_card(block: &str) -> Given {
        let cards = format!("{{name: eno1, {IPV4}}}, {{name: eno2, {block}}}");
        on_host(&CHECK, &format!("interfaces: [{cards}]"))
    }

    #[test]
    fn two_cards_need_two_subnets() {
        with_second_card(&IPV4.replace("0.11", "1.11")).passes();
        with_second_card(&IPV4.replace("0.11", "0.12")).errs(
            &path("interfaces[1].ipv4.address[0].ip"),
            "10.0.0.12/24 on `eno2`",
        );
        with_second_card(&IPV4.replace("0.11", "1.11").replace("24", "16"))
            .errs(&path("interfaces[0].ipv4.address[0].ip"), "10.0.1.11/16");
    }

    #[test]
    fn one_card_may_have_a_subnet_twice() {
        let second = |length| format!("24}}, {{ip: 10.0.0.12, prefix-length: {length}");
        on_changed(&CHECK, "24", &second(24)).passes();
        on_changed(&CHECK, "24", &second(32))
            .errs(&path("interfaces[0].ipv4.address[1].ip"), "overlap");
    }

    #[test]
    fn a_family_that_the_cluster_does_not_use_is_passed_over() {
        let ipv6 = "ipv6: {enabled: true, address: [{ip: 'fd00::1', prefix-length: 64}]}";
        let cards = format!("interfaces: [{{name: eno1, {ipv6}}}, {{name: eno2, {ipv6}}}]");
        on_host(&CHECK, &cards).passes();
    }
}
