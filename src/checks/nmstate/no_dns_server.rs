use crate::checks::install_config::addresses::static_hosts;
use crate::checks::{Check, Run};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::net::{Endpoint, Host};
use crate::site::needs::{Front, SiteNeeds};

pub const CHECK: Check = Check {
    id: "nmstate-no-dns-server",
    summary: "A host with static addresses has no DNS server",
    explanation: "\
A host without DHCP knows only the DNS servers in its `dns-resolver`. No validation asks for one, so the host boots and
then cannot find the registry, the proxy or the hub by name.

It is not reported for an agent-based install whose proxy or mirrors are given by address, unless the hosts also have to
look up a load balancer.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    if !cluster.method().uses_assisted_service() {
        return Vec::new();
    }
    let mut networks = static_hosts::known_networks(cluster);
    networks
        .retain(|network| !network.may_be_incomplete() && network.written_name_servers.is_empty());
    if networks.is_empty() {
        return Vec::new();
    }
    let Some(needed) = first_needed_name(cluster) else {
        return Vec::new();
    };
    let message = format!("the host has no DNS server and no DHCP, so it cannot look up {needed}");
    let help = "list the site's DNS servers in the NMState, under `dns-resolver.config.server`";
    let mut findings = Vec::new();
    for network in networks {
        findings.push(Finding::warning(&network.at, &message, help));
    }
    findings
}

/// Says what the hosts have to find by name. Returns `None` if they may need no name at all.
fn first_needed_name(cluster: &Ocp4Cluster) -> Option<&'static str> {
    let config = &cluster.config;
    if cluster.method() == Method::Assisted {
        return Some("the hub or the registry");
    }
    if SiteNeeds::of_install_config(cluster).front == Front::Balancer {
        return Some("the cluster's API or the registry");
    }
    if !config.knows("proxy") || !config.knows_mirrors() {
        return None;
    }
    let mirrors = config.mirrors.registries();
    if mirrors.iter().any(|(_, endpoint)| is_address(endpoint)) {
        return None;
    }
    let mut proxies = config.proxy.iter().flat_map(|proxy| proxy.urls());
    match proxies.find_map(|url| url.endpoint()) {
        Some(endpoint) if is_address(&endpoint) => None,
        Some(_) => Some("the proxy"),
        None => Some("the registry that holds the release"),
    }
}

fn is_address(endpoint: &Endpoint) -> bool {
    matches!(endpoint.host, Host::Address(_))
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{DNS, host, on_host, working};
    use super::CHECK;
    use crate::testing::Given;

    const AT: &str = "hosts[0].networkConfig";
    const ONE_NODE: &str = "controlPlane: {replicas: 1}\ncompute: [{name: worker, replicas: 0}]";

    fn without_dns(install_config: &str) -> Given {
        let nmstate = working().replace(DNS, "");
        CHECK.on(install_config).with_agent_config(&host(&nmstate))
    }

    #[test]
    fn a_static_host_needs_a_server() {
        on_host(&CHECK, &working()).passes();
        without_dns(ONE_NODE).warns(AT, "the registry");
    }

    #[test]
    fn a_proxy_that_is_given_by_address_looks_the_names_up() {
        let proxy = |host| format!("proxy: {{httpsProxy: 'http://{host}:3128'}}");
        without_dns(&format!("{ONE_NODE}\n{}", proxy("10.0.0.3"))).passes();
        without_dns(&format!("{ONE_NODE}\n{}", proxy("proxy.example.com"))).warns(AT, "the proxy");
        without_dns(&proxy("10.0.0.3")).warns(AT, "the cluster's API");
    }
}
