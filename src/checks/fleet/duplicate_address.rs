use std::collections::{HashMap, HashSet};
use std::net::IpAddr;

use super::{Fleet, are_same_or_copies};
use crate::checks::{Check, Run};
use crate::cluster::hosts;
use crate::cluster::ocp3::AnsibleInstall;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, TrackedItem};
use crate::project::{Cluster, Installer};
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "fleet-duplicate-address",
    summary: "Two clusters have one virtual IP or host address",
    explanation: "\
Two machines that answer for one address take it from each other, so the new cluster does not come up, and the one that is
running loses its API, its routes or a node. The virtual IPs that the nodes hold, the hosts' static addresses and
`rendezvousIP` are compared, and so are the addresses of an inventory's nodes.

The addresses of a load balancer of your own are not, as one balancer may serve several clusters. Nor are those in a network
that OpenStack creates for one cluster.

Give each cluster its own addresses. If the clusters are in networks that are not connected, ignore this rule.",
    run: Run::Fleet(run),
};

/// The first cluster that uses each address. Every later one gets the note.
pub type Addresses<'a> = HashMap<IpAddr, (&'a Cluster, UsedAddress)>;

pub struct UsedAddress {
    address: IpAddr,
    /// Such as "a virtual IP".
    purpose: &'static str,
    at: Location,
}

const VIRTUAL_IP: &str = "a virtual IP";
const HOST: &str = "a host's address";

pub fn gather(clusters: &[Cluster]) -> Addresses<'_> {
    let mut addresses = Addresses::new();
    for cluster in clusters {
        for used in used_by(cluster) {
            addresses.entry(used.address).or_insert((cluster, used));
        }
    }
    addresses
}

fn run(cluster: &Cluster, fleet: &Fleet) -> Option<Finding> {
    let mut first_clash = None;
    let mut items = Vec::new();
    for own in used_by(cluster) {
        let Some((other, theirs)) = fleet.addresses.get(&own.address) else {
            continue;
        };
        if are_same_or_copies(other, cluster) {
            continue;
        }
        let line = format!(
            "{}: {} here, and {} in {}",
            own.address,
            own.purpose,
            theirs.purpose,
            other.identity().id
        );
        items.push(TrackedItem::new(own.address, line));
        first_clash.get_or_insert((own.at, &theirs.at));
    }

    let (at, other_at) = first_clash?;
    let message =
        "another cluster uses these addresses too, and both fail if they share a network:";
    let help = "give each cluster its own addresses, unless their networks are not connected";
    let finding = Finding::note(&at, message, help).listing(items);
    Some(finding.related(other_at, "used here too"))
}

/// Each address once.
fn used_by(cluster: &Cluster) -> Vec<UsedAddress> {
    let mut addresses = match &cluster.installer {
        Installer::Ocp4(cluster) => of_install_config(cluster),
        Installer::Ocp3(install) => of_inventory(install),
    };
    let mut seen = HashSet::new();
    addresses.retain(|used| !used.address.is_loopback() && seen.insert(used.address));
    addresses
}

fn of_install_config(cluster: &Ocp4Cluster) -> Vec<UsedAddress> {
    let platform = &cluster.config.platform;
    let mut addresses = Vec::new();
    if platform.openstack().is_some() && !platform.uses_existing_network {
        return addresses;
    }
    let mut add = |address: IpAddr, purpose, at: &Location| {
        if cluster.knows(at) {
            addresses.push(UsedAddress {
                address,
                purpose,
                at: at.clone(),
            });
        }
    };
    for address in platform.premises.virtual_ips_on_nodes() {
        add(address.value, VIRTUAL_IP, &address.at);
    }
    for address in cluster.static_node_addresses() {
        add(address.addr(), HOST, &address.at);
    }
    if let Some(rendezvous) = hosts::rendezvous(cluster) {
        add(rendezvous.address.value, HOST, &rendezvous.address.at);
    }
    addresses
}

/// Only the nodes count, as two clusters may share their load balancer or their storage.
fn of_inventory(install: &AnsibleInstall) -> Vec<UsedAddress> {
    let mut addresses = Vec::new();
    if install.is_scale_up {
        return addresses;
    }
    for node in install.machines().filter(|machine| machine.is_node()) {
        if let Some(address) = node.host.name.parse().ok().or_else(|| node.address()) {
            addresses.push(UsedAddress {
                address,
                purpose: HOST,
                at: node.host.at.clone(),
            });
        }
    }
    addresses
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::fleet::testing::{counts, findings_by_cluster};
    use crate::testing::{Given, given};

    fn cluster(name: &str, platform: &str) -> Given {
        given(&format!("metadata: {{name: {name}}}\nplatform: {platform}"))
    }

    fn with_vips(name: &str, api: &str, ingress: &str) -> Given {
        let block = format!("{{vsphere: {{apiVIPs: [{api}], ingressVIPs: [{ingress}]}}}}");
        cluster(name, &block)
    }

    #[test]
    fn only_the_shared_address_is_listed() {
        let clusters = [
            with_vips("a", "192.168.10.5", "192.168.10.6"),
            with_vips("b", "192.168.10.6", "192.168.10.7"),
            with_vips("c", "192.168.10.8", "192.168.10.9"),
        ];

        let findings = findings_by_cluster(&CHECK, &clusters);

        assert_eq!(counts(&CHECK, &clusters), [0, 1, 0]);
        assert_eq!(findings[1][0].at.path, "platform.vsphere.apiVIPs[0]");
        assert_eq!(
            findings[1][0].items,
            ["192.168.10.6: a virtual IP here, and a virtual IP in install-config.yaml"]
        );
    }

    #[test]
    fn a_host_may_clash_with_a_virtual_ip() {
        let host = "{role: compute, networkDevice: {ipAddrs: [192.168.10.5/24]}}";
        let clusters = [
            with_vips("a", "192.168.10.5", "192.168.10.6"),
            cluster("b", &format!("{{vsphere: {{hosts: [{host}]}}}}")),
        ];

        assert_eq!(counts(&CHECK, &clusters), [0, 1]);
    }

    #[test]
    fn a_copy_is_left_to_the_note_on_its_name_and_hides_no_third_cluster() {
        let copy = || with_vips("a", "192.168.10.5", "192.168.10.6");
        let third = with_vips("b", "192.168.10.5", "192.168.10.7");

        assert_eq!(counts(&CHECK, &[copy(), copy()]), [0, 0]);
        assert_eq!(counts(&CHECK, &[copy(), copy(), third]), [0, 0, 1]);
    }

    #[test]
    fn addresses_that_clusters_can_share_are_not_compared() {
        for block in [
            "{vsphere: {apiVIPs: [192.168.10.5], loadBalancer: {type: UserManaged}}}",
            "{openstack: {cloud: lab, apiVIPs: [192.168.10.5]}}",
        ] {
            let clusters = [cluster("a", block), cluster("b", block)];

            assert_eq!(counts(&CHECK, &clusters), [0, 0], "{block}");
        }
    }
}
