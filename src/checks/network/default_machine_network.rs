use crate::checks::{Check, Run};
use crate::cluster::Cluster;
use crate::finding::Finding;
use crate::install_config::{Networking, PlatformKind};

pub const CHECK: Check = Check {
    id: "default-machine-network",
    summary: "`machineNetwork` is left at its default on your own network",
    explanation: "\
Where the installer makes the network, the default of 10.0.0.0/16 is right by construction. On premises it is right
only by luck, and behind a proxy the nodes' calls to each other are proxied if it is wrong. Set
`networking.machineNetwork`, or state the nodes' subnets under `site.subnets` so that it can be checked.",
    run: Run::Cluster(run),
};

fn run(cluster: &Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let on_premises =
        config.platform.kind.is_some_and(|kind| !kind.is_public_cloud() && kind != PlatformKind::OpenStack);
    let defaulted = config.networking.machine.first().filter(|cidr| cidr.at.absent && Networking::is_sound(cidr));
    let Some(default) = defaulted.filter(|_| on_premises && cluster.node_addresses().is_empty()) else {
        return Vec::new();
    };
    let proxied =
        if config.proxy.is_some() { "; if they are not, their calls to each other go through the proxy" } else { "" };
    let message = format!("`machineNetwork` is not set, so the nodes are taken to be in {default}{proxied}");
    vec![Finding::note(
        &default.at,
        message,
        "state the nodes' subnet:\nnetworking:\n  machineNetwork:\n  - cidr: 192.168.10.0/24",
    )]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::{GCP, PROXY};

    #[test]
    fn matters_on_premises_only() {
        CHECK.on(PROXY).notes("networking.machineNetwork[0]", "through the proxy");
        CHECK.on(GCP).passes();
        CHECK.on("").with("site: {subnets: {compute: 10.0.1.0/24}}").passes();
    }
}
