use crate::checks::{Check, Run};
use crate::cluster::hosts;
use crate::cluster::no_proxy::GoMatcher;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::flows::Networks;
use crate::formats::install_config::{Networking, PlatformKind};
use crate::net::Addresses;

pub const CHECK: Check = Check {
    id: "default-machine-network",
    summary: "`machineNetwork` is left at its default on your own network",
    explanation: "\
Where the installer makes the network, the default of 10.0.0.0/16 is always right. On premises, or in a cloud
network that exists already, it is right only by luck. Behind a proxy the nodes' calls to each other are proxied if it is
wrong, so that is a warning. Without one it is a note on premises; on a cloud the installer checks the subnets itself.

Set `networking.machineNetwork`, or state the nodes' subnets under `site.subnets` so that it can be checked. Virtual IPs
and static addresses also say where the nodes are; `nodes-outside-machine-network` then checks them.",
    run: Run::WithNetworks(run),
};

const HELP: &str =
    "state the nodes' subnet:\nnetworking:\n  machineNetwork:\n  - cidr: 192.168.10.0/24";

fn run(cluster: &Ocp4Cluster, networks: &Networks) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(default) = config.networking.machine.first() else {
        return Vec::new();
    };
    if cluster.takes_machine_network_from_hosts() {
        return Vec::new();
    }
    let is_default = default.at.absent && Networking::is_valid_network(default);
    if !is_default || !config.platform.uses_existing_network || are_nodes_located(cluster, networks)
    {
        return Vec::new();
    }

    let message =
        format!("`machineNetwork` is not set, so the nodes are assumed to be in {default}");
    if let Some(proxy) = &config.proxy
        && config.knows(&proxy.no_proxy.at.path)
        && !bypasses_every_private_address(&proxy.no_proxy)
    {
        let message =
            format!("{message}; if they are not, their calls to each other go through the proxy");
        return vec![Finding::warning(&default.at, message, HELP)];
    }
    if config.platform.kind.is_some_and(installer_checks_subnets) {
        return Vec::new();
    }
    vec![Finding::note(&default.at, message, HELP)]
}

fn installer_checks_subnets(platform: PlatformKind) -> bool {
    platform.is_public_cloud() || platform == PlatformKind::OpenStack
}

fn bypasses_every_private_address(no_proxy: &str) -> bool {
    let private = Addresses::listed("10.0.0.0/8 172.16.0.0/12 192.168.0.0/16");
    GoMatcher::new(no_proxy).addresses().covers(&private)
}

/// If some file says where the nodes are, other checks compare that with the machine network.
fn are_nodes_located(cluster: &Ocp4Cluster, networks: &Networks) -> bool {
    !cluster.node_addresses().is_empty()
        || hosts::rendezvous(cluster).is_some()
        || networks
            .iter()
            .any(|network| network.knows_node_subnet(cluster))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::platform::azure::testing::{PRIVATE, resource};
    use crate::platform::gcp::testing::SHARED;
    use crate::testing::objects::cluster_instance;
    use crate::testing::{GCP, PROXY};

    const PATH: &str = "networking.machineNetwork[0]";

    #[test]
    fn without_a_proxy_it_is_a_note_on_premises() {
        CHECK.on("").notes(PATH, "10.0.0.0/16");
        CHECK.on(SHARED).passes();
    }

    #[test]
    fn with_a_proxy_it_is_a_warning_unless_the_installer_makes_the_network() {
        for platform in [
            "",
            SHARED,
            PRIVATE,
            "platform: {aws: {region: r, vpc: {subnets: [{id: s}]}}}\n",
        ] {
            CHECK
                .on(&format!("{platform}{PROXY}"))
                .warns(PATH, "through the proxy");
        }
        for platform in [
            GCP,
            "platform: {aws: {region: r}}\n",
            "platform: {openstack: {}}\n",
        ] {
            CHECK.on(&format!("{platform}{PROXY}")).passes();
        }
    }

    #[test]
    fn it_is_a_note_if_no_private_address_goes_through_the_proxy() {
        for no_proxy in ["'*'", "10.0.0.0/8,172.16.0.0/12,192.168.0.0/16"] {
            CHECK
                .on(&format!("{PROXY}  noProxy: {no_proxy}"))
                .notes(PATH, "10.0.0.0/16");
        }
    }

    #[test]
    fn says_nothing_once_the_subnets_are_known() {
        CHECK
            .on(PROXY)
            .with("site: {subnets: {compute: 10.0.1.0/24}}")
            .passes();
        let subnet = resource(
            "virtualNetworks/vnet/subnets/b",
            json!({"addressPrefix": "10.0.1.0/24"}),
        );
        CHECK
            .on(&format!("{PRIVATE}{PROXY}"))
            .resources(subnet)
            .passes();
    }

    #[test]
    fn a_hub_has_no_default_and_a_rendezvous_address_locates_the_nodes() {
        let on_hub = cluster_instance("machineNetwork:\nproxy: {httpProxy: 'http://proxy:3128'}");
        CHECK.on_objects(&on_hub).passes();
        CHECK
            .on(PROXY)
            .with_agent_config("rendezvousIP: 10.0.0.9")
            .passes();
    }
}
