use std::net::IpAddr;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::Networking;
use crate::net::ProxyUrl;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "proxy-in-cluster-network",
    summary: "The proxy's address is inside one of the cluster's own networks",
    explanation: "\
Nodes route the cluster and service networks, and a join subnet that you set, into the cluster itself, so a proxy with
an address there cannot be reached. The machine network is fine. The installer looks only at a literal address;
`site-overlap` finds a name that `site.addresses` places there.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(proxy) = &cluster.config.proxy else {
        return Vec::new();
    };
    let networking = &cluster.config.networking;
    proxy
        .urls()
        .filter_map(|url| check_url(url, networking))
        .collect()
}

fn check_url(url: &ProxyUrl, networking: &Networking) -> Option<Finding> {
    let parsed = url.parsed.as_ref().ok()?;
    let address: IpAddr = parsed.host.parse().ok()?;
    // An IPv4-mapped IPv6 address counts as the IPv4 address that it holds.
    let canonical = address.to_canonical();

    for network in networking.valid_networks() {
        if network.is_virtual() && network.cidr.contains(&canonical) {
            return Some(unreachable_proxy(
                url,
                address,
                &network.to_string(),
                &network.cidr.at,
            ));
        }
    }
    if let Some(join) = &networking.join_subnet
        && join.contains(&canonical)
    {
        let network = format!("the join subnet {join}");
        return Some(unreachable_proxy(url, address, &network, &join.at));
    }
    None
}

fn unreachable_proxy(
    url: &ProxyUrl,
    address: IpAddr,
    network: &str,
    network_at: &Location,
) -> Finding {
    let message =
        format!("the proxy's address {address} is inside {network}, where nodes cannot reach it");
    let help = "move that network to a range that nothing else uses";
    Finding::rejected(&url.at, message, help).related(network_at, network)
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn defaults_count_and_the_machine_network_is_fine() {
        CHECK
            .on("proxy: {httpProxy: 'http://172.30.0.9:3128'}")
            .rejects("proxy.httpProxy", "the default serviceNetwork");
        CHECK
            .on("proxy: {httpProxy: 'http://10.0.0.9:3128'}")
            .passes();
    }
}
