use std::collections::HashMap;

use ipnet::IpNet;

use super::static_hosts;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::host_network::{HostNetwork, Route};
use crate::formats::install_config::Networking;
use crate::net::{Addresses, IpFamily};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "gateway-outside-subnet",
    summary: "A host's default gateway is outside its own subnet",
    explanation: "\
A host reaches its gateway directly, so the gateway must be in the subnet of one of the interface's addresses. The
installer checks that neither for vSphere's `hosts` nor for NMState, and neither does nmstate. The host boots, and
reaches no registry or DNS server beyond its subnet.

It is a warning if the gateway is in `machineNetwork`. The router is then probably on the same link, and NetworkManager
adds a route to it, so only the host's prefix length is wrong.

These are not reported: a link-local gateway; one that a route without a gateway puts on the link; an interface that
uses DHCP, or whose address is a /32 or /128; an IP family that the cluster does not use; and a host that has another
default route of that family which may work.",
    run: Run::InstallConfig(run),
};

/// What one interface reaches without a gateway, in one IP family.
struct Link<'a> {
    first_address: &'a Field<IpNet>,
    reachable: Addresses,
}

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let hosts = static_hosts::known_networks(cluster);
    let written = config.networking.stated_machine_networks();
    let machine_networks: Addresses = written.map(|cidr| cidr.trunc()).collect();

    let mut findings = Vec::new();
    for family in [IpFamily::V4, IpFamily::V6] {
        let service_networks = &config.networking.service;
        let is_used = Networking::has_family(service_networks, family);
        if !is_used || !config.knows(&service_networks.at.path) {
            continue;
        }
        for host in &hosts {
            findings.extend(check_host(host, family, &machine_networks));
        }
    }
    findings
}

fn check_host(host: &HostNetwork, family: IpFamily, machine_networks: &Addresses) -> Vec<Finding> {
    let links = links(host, family);
    let mut findings = Vec::new();
    for route in &host.routes {
        if !route.is_default() || IpFamily::of(&route.destination) != family {
            continue;
        }
        match check_route(route, &links, machine_networks) {
            Some(finding) => findings.push(finding),
            // One default route that may work is enough.
            None => return Vec::new(),
        }
    }
    findings
}

/// The interfaces whose subnets in `family` are known, by name.
fn links(host: &HostNetwork, family: IpFamily) -> HashMap<&str, Link<'_>> {
    let mut direct_routes: HashMap<&str, Vec<IpNet>> = HashMap::new();
    for route in host.routes.iter().filter(|route| route.gateway.is_none()) {
        let destinations = direct_routes.entry(&route.interface).or_default();
        destinations.push(route.destination);
    }

    let mut links = HashMap::new();
    for interface in &host.interfaces {
        let name = interface.name.as_str();
        let mut addresses: Vec<_> = interface.addresses.iter().collect();
        addresses.retain(|cidr| IpFamily::of(cidr) == family);
        let Some(&first_address) = addresses.first() else {
            continue;
        };
        // An address with no subnet around it is meant to have a gateway elsewhere on the link.
        if addresses
            .iter()
            .any(|cidr| cidr.prefix_len() == cidr.max_prefix_len())
        {
            continue;
        }
        let mut subnets = direct_routes.remove(name).unwrap_or_default();
        subnets.extend(addresses.iter().map(|cidr| cidr.trunc()));
        let reachable = subnets.into_iter().collect();
        links.insert(
            name,
            Link {
                first_address,
                reachable,
            },
        );
    }
    links
}

fn check_route(
    route: &Route,
    links: &HashMap<&str, Link>,
    machine_networks: &Addresses,
) -> Option<Finding> {
    let gateway = route.gateway.as_ref()?;
    let link = links.get(route.interface.as_str())?;
    let is_reachable = link.reachable.covers(&IpNet::from(gateway.value).into());
    if is_reachable || static_hosts::is_link_local(gateway.value) {
        return None;
    }
    let subnet = link.first_address.trunc();
    let fault = format!("the gateway {gateway} is outside the host's subnet {subnet}");
    let help = format!(
        "write the router's address in {subnet}, or correct the host's address or \
         prefix length"
    );
    let finding = if machine_networks.covers(&IpNet::from(gateway.value).into()) {
        let message = format!("{fault}, so the host reaches it only if both are on one link");
        Finding::warning(&gateway.at, message, help)
    } else {
        let message = format!("{fault}, so the host has no way to other networks");
        Finding::error(&gateway.at, message, help)
    };
    Some(finding.related(&link.first_address.at, "the host's address"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use super::static_hosts::testing::{baremetal, interface, vsphere};
    use crate::testing::Given;

    const VSPHERE_GATEWAY: &str = "platform.vsphere.hosts[0].networkDevice.gateway";
    const FIRST_NEXT_HOP: &str =
        "platform.baremetal.hosts[0].networkConfig.routes.config[0].next-hop-address";

    fn route(destination: &str, gateway: &str, interface: &str) -> String {
        format!(
            "{{destination: {destination}, next-hop-address: {gateway}, \
             next-hop-interface: {interface}}}"
        )
    }

    /// A host with 10.0.0.11/24 on `eno1`, 192.0.2.11/24 on `eno2`, and DHCP on `eno3`.
    fn with_routes(routes: &[String]) -> Given {
        let nmstate = format!(
            "interfaces: [{}, {}, {{name: eno3, ipv4: {{enabled: true, dhcp: true}}}}], \
             routes: {{config: [{}]}}",
            interface("eno1", "10.0.0.11"),
            interface("eno2", "192.0.2.11"),
            routes.join(", ")
        );
        CHECK.on(&baremetal("", &[&nmstate]))
    }

    #[test]
    fn a_vsphere_gateway_is_in_one_of_the_devices_subnets() {
        let device = |addresses| {
            CHECK.on(&vsphere(
                "",
                &[&format!("gateway: 10.0.1.1, ipAddrs: [{addresses}]")],
            ))
        };
        device("10.0.0.11/24").errs(VSPHERE_GATEWAY, "subnet 10.0.0.0/24");
        device("10.0.0.11/23").passes();
        device("10.0.0.11/24, 10.0.1.11/24").passes();
        device("10.0.0.11/24, '${SECOND}'").passes();
        device("10.0.0.11/32").passes();
    }

    #[test]
    fn an_ipv6_gateway_may_be_link_local() {
        let host = |gateway| {
            vsphere(
                "",
                &[&format!("gateway: '{gateway}', ipAddrs: ['fd00::11/64']")],
            )
        };
        let ipv6 = "networking: {serviceNetwork: ['fd02::/112']}";
        CHECK.on(&format!("{}\n{ipv6}", host("fe80::1"))).passes();
        CHECK
            .on(&format!("{}\n{ipv6}", host("fd01::1")))
            .errs(VSPHERE_GATEWAY, "fd00::/64");
        CHECK.on(&host("fd01::1")).passes();
    }

    #[test]
    fn a_default_route_is_compared_with_its_own_interface() {
        with_routes(&[route("0.0.0.0/0", "10.0.0.1", "eno1")]).passes();
        with_routes(&[route("0.0.0.0/0", "10.0.0.1", "eno2")]).errs(FIRST_NEXT_HOP, "192.0.2.0/24");
        with_routes(&[route("0.0.0.0/0", "10.0.1.1", "eno3")]).passes();
        with_routes(&[route("198.51.100.0/24", "10.0.1.1", "eno1")]).passes();
    }

    #[test]
    fn another_route_may_make_up_for_it() {
        let wrong = || route("0.0.0.0/0", "10.0.1.1", "eno1");
        with_routes(&[wrong(), route("10.0.1.1/32", "0.0.0.0", "eno1")]).passes();
        with_routes(&[wrong(), route("0.0.0.0/0", "192.0.2.1", "eno2")]).passes();
        with_routes(&[wrong(), route("10.0.1.1/32", "0.0.0.0", "eno2")])
            .errs(FIRST_NEXT_HOP, "10.0.1.1");
    }

    #[test]
    fn a_gateway_in_the_machine_network_may_be_on_the_link() {
        let host = vsphere("", &["gateway: 10.0.1.1, ipAddrs: [10.0.0.11/24]"]);
        let within = |cidr| {
            CHECK.on(&format!(
                "{host}\nnetworking: {{machineNetwork: [{{cidr: {cidr}}}]}}"
            ))
        };
        within("10.0.0.0/23").warns(VSPHERE_GATEWAY, "on one link");
        within("10.0.0.0/24").errs(VSPHERE_GATEWAY, "no way");
    }
}
