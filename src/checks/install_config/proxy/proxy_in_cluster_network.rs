use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::net::ProxyUrl;

pub const CHECK: Check = Check {
    id: "proxy-in-cluster-network",
    summary: "The proxy's address is inside one of the cluster's own networks",
    explanation: "\
Nodes route the cluster and service networks, and a join subnet that you set, into the cluster itself, so a proxy with
an address there cannot be reached. The machine network is fine. The installer looks only at a literal address;
`site-overlap` finds a name that `site.addresses` places there.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let networking = &cluster.config.networking;
    let finding = |url: &ProxyUrl| {
        let address: std::net::IpAddr = url.parsed.as_ref().ok()?.host.parse().ok()?;
        let networks = networking
            .sound()
            .filter(|network| network.is_virtual())
            .map(|network| (network.cidr, network.to_string()));
        let join = networking
            .join_subnet
            .iter()
            .map(|join| (join, format!("the join subnet {join}")));
        let (cidr, name) = networks
            .chain(join)
            .find(|(cidr, _)| cidr.contains(&address.to_canonical()))?;
        let message =
            format!("the proxy's address {address} is inside {name}, where nodes cannot reach it");
        Some(
            Finding::rejected(
                &url.at,
                message,
                "move that network to a range that nothing else uses",
            )
            .related(&cidr.at, name),
        )
    };
    cluster
        .config
        .proxy
        .iter()
        .flat_map(|proxy| proxy.urls())
        .filter_map(finding)
        .collect()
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
