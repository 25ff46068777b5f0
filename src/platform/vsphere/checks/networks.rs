use std::collections::HashSet;

use crate::checks::field_rules::at_most;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::{Release, Releases};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::net::parse_cidr;
use crate::platform::vsphere::effective::EffectiveVSphere;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "vsphere-networks",
    summary: "A failure domain has too many networks, or `nodeNetworking` is wrong",
    explanation: "\
`topology.networks` has exactly one entry in 4.16 and 4.17, and at most 10 from 4.18.

In `nodeNetworking`, each entry of `networkSubnetCidr` and `excludeNetworkSubnetCidr` is a CIDR, and `network` is one
of the failure domains' networks.",
    run: Run::InstallConfig(run),
};

const SINGLE_NETWORK: Releases = Releases::between(Release(4, 16), Release(4, 17));
const MAX_NETWORKS: usize = 10;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(vsphere) = EffectiveVSphere::of(cluster) else {
        return Vec::new();
    };
    let mut too_many = Vec::new();
    for placement in vsphere.placements() {
        too_many.extend(too_many_networks(&placement.networks, vsphere.release));
    }

    let mut findings = vsphere.for_domains(too_many);
    for node_network in &vsphere.written.node_networks {
        findings.extend(node_network.cidrs.iter().filter_map(invalid_cidr));
        findings.extend(unlisted_network(&vsphere, &node_network.network));
    }
    findings
}

fn too_many_networks(networks: &Field<Vec<Field<String>>>, release: Release) -> Option<Finding> {
    if SINGLE_NETWORK.contains(release) && networks.len() > 1 {
        let message = format!("on {release}, a failure domain can have only one network");
        let help = "keep the network that holds the machine network's addresses";
        return Some(Finding::rejected(&networks.at, message, help).whatever_the_values());
    }
    Some(at_most(networks, MAX_NETWORKS)?.since(SINGLE_NETWORK.first))
}

fn invalid_cidr(cidr: &Field<String>) -> Option<Finding> {
    if parse_cidr(cidr).is_some() {
        return None;
    }
    let message = format!("{} is not a CIDR", quote(cidr));
    let help = "write a network address and a prefix length, such as `192.0.2.0/24`";
    Some(Finding::rejected(&cidr.at, message, help))
}

fn unlisted_network(vsphere: &EffectiveVSphere, network: &Field<String>) -> Option<Finding> {
    let config = vsphere.config;
    if network.is_empty() || config.is_unread(&vsphere.written.failure_domains.at) {
        return None;
    }
    let mut seen = HashSet::new();
    let mut choices = Vec::new();
    for placement in vsphere.placements() {
        if !config.knows(&placement.networks.at.path) {
            return None;
        }
        for listed in placement.networks.iter() {
            if seen.insert(listed.as_str()) {
                choices.push(quote(listed));
            }
        }
    }
    if seen.contains(network.as_str()) {
        return None;
    }

    let message = format!("no failure domain has the network {}", quote(network));
    let mut help = "add it to a failure domain's `topology.networks`".to_owned();
    if !choices.is_empty() {
        help = format!("write {}, or {help}", prose::or(choices));
    }
    Some(Finding::rejected(&network.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::vsphere::testing::{DOMAIN, FLAT, vsphere, with_domains, working};
    use crate::testing::Given;

    fn with_networks(count: usize) -> Given {
        let networks = vec!["vlan10"; count].join(", ");
        CHECK.on(&with_domains(&[&DOMAIN.replace("vlan10", &networks)]))
    }

    #[test]
    fn the_number_of_networks_depends_on_the_release() {
        let path = "platform.vsphere.failureDomains[0].topology.networks";
        with_networks(11).at("4.15").passes();
        with_networks(2).at("4.16").rejects(path, "only one");
        with_networks(11).at("4.17").rejects(path, "only one");
        with_networks(10).at("4.18").passes();
        with_networks(11).at("4.18").rejects(path, "at most 10");
    }

    #[test]
    fn node_networking_takes_cidrs() {
        let fields = "nodeNetworking: {external: {excludeNetworkSubnetCidr: [10.0.0.0]}}";
        CHECK.on(&working(fields)).rejects(
            "platform.vsphere.nodeNetworking.external.excludeNetworkSubnetCidr[0]",
            "not a CIDR",
        );
    }

    #[test]
    fn node_networking_names_a_network_of_either_form() {
        let fields = "nodeNetworking: {internal: {network: vlan10}}";
        CHECK.on(&working(fields)).passes();
        CHECK.on(&vsphere(&format!("{FLAT}, {fields}"))).passes();
        CHECK.on(&working(&fields.replace("10", "99"))).rejects(
            "platform.vsphere.nodeNetworking.internal.network",
            "write `vlan10`",
        );
    }
}
