use crate::checks::install_config::addresses::static_hosts;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::host_network::HostNetwork;

pub const CHECK: Check = Check {
    id: "nmstate-no-default-route",
    summary: "A host with static addresses has no default route",
    explanation: "\
The assisted service, which also runs in an agent-based install, requires a default route with a gateway on each host.
That holds for a single node and for a disconnected site too. One IP family is enough. Without it the host never
becomes ready, and the install waits for ever.

A host that uses DHCP on any interface is not judged.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    if !cluster.method().uses_assisted_service() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for network in static_hosts::known_networks(cluster) {
        let mut routes = network.routes.iter();
        if network.may_be_incomplete || routes.any(|it| it.is_default() && it.gateway.is_some()) {
            continue;
        }
        let message = "the host has no default route with a gateway, so it never passes the \
                       assisted service's validation and the install waits for ever";
        findings.push(Finding::error(&network.at, message, advice(network)));
    }
    findings
}

fn advice(network: &HostNetwork) -> String {
    let mut interfaces = network.interfaces.iter();
    let Some(interface) = interfaces.find(|interface| !interface.addresses.is_empty()) else {
        return "give the host an address and a default route, or `dhcp: true`".to_owned();
    };
    let has_ipv4 = interface.addresses.iter().any(|it| it.addr().is_ipv4());
    let destination = if has_ipv4 { "0.0.0.0/0" } else { "::/0" };
    format!(
        "add an entry to `routes.config` with `destination: {destination}`, the router's address \
         as `next-hop-address`, and a `next-hop-interface` such as {}",
        quote(&interface.name)
    )
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{ROUTES, on_changed, on_host, working};
    use super::CHECK;

    const AT: &str = "hosts[0].networkConfig";

    #[test]
    fn the_route_needs_a_gateway_and_the_main_table() {
        on_host(&CHECK, &working()).passes();
        on_changed(&CHECK, ROUTES, "routes: {}").errs(AT, "such as `eno1`");
        on_changed(&CHECK, "next-hop-address: 10.0.0.1,", "").errs(AT, "with a gateway");
        on_changed(&CHECK, "destination", "table-id: 7, destination").errs(AT, "no default route");
    }

    #[test]
    fn a_route_may_come_from_what_the_file_does_not_show() {
        on_host(
            &CHECK,
            "interfaces: [{name: eno1, ipv4: {enabled: true, dhcp: true}}]",
        )
        .passes();
        on_changed(&CHECK, "10.0.0.1,", "'${GATEWAY}',").passes();
        on_changed(&CHECK, "routes", "route").passes();
        CHECK.on("").with_agent_config("hosts: [{}]").passes();
    }

    #[test]
    fn other_installs_have_no_such_validation() {
        let host = "{networkConfig: {interfaces: [{name: eno1}]}}";
        CHECK
            .on(&format!("platform: {{baremetal: {{hosts: [{host}]}}}}"))
            .passes();
    }
}
