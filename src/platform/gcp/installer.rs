//! The rules that the installer and the cloud controller create, and whether they do.

use super::exports::vpc_rule::{Direction, VpcRule};
use super::names::NetworkId;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::net::{Addresses, Services};
use crate::platform::gcp::GcpPlatform;

/// The first release that creates its machines with Cluster API, and no longer with Terraform.
pub const CLUSTER_API: Release = Release(4, 17);
/// The first release that knows `firewallRulesManagement`.
pub const MANAGEMENT_FIELD: Release = Release(4, 21);

/// Who creates the firewall rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Installer,
    User,
    /// In a shared VPC it depends on permissions, which no file shows. No rules are assumed.
    Unstated,
}

impl Owner {
    pub fn of(gcp: &GcpPlatform, release: Release) -> Self {
        let stated = match release {
            Release::OLDEST => gcp.create_firewall_rules.as_str(),
            _ if release >= MANAGEMENT_FIELD => gcp.firewall_management.as_str(),
            _ => "",
        };
        match stated {
            "Managed" | "Enabled" => Self::Installer,
            "Unmanaged" | "Disabled" => Self::User,
            _ if gcp.is_shared_vpc() => Self::Unstated,
            _ => Self::Installer,
        }
    }
}

fn allow(
    network: &NetworkId,
    name: String,
    services: &str,
    ranges: &Addresses,
    senders: &[&String],
    targets: &[&String],
) -> VpcRule {
    let service = |text: &str| {
        let (protocol, ports) = text
            .split_once(':')
            .map_or((text, None), |(protocol, ports)| {
                (protocol, ports.parse().ok())
            });
        Some(Services::on(protocol.parse().ok()?, ports.as_ref()))
    };
    let services = Services::union(&Vec::from_iter(services.split(' ').filter_map(service)));
    let [senders, targets] =
        [senders, targets].map(|tags| Vec::from_iter(tags.iter().map(|&tag| tag.clone())).into());
    VpcRule {
        source_ranges: ranges.cidrs().into(),
        senders,
        targets,
        ..VpcRule::allow(name, network, Direction::Ingress, services)
    }
}

pub(super) fn installer_rules(
    cluster: &Ocp4Cluster,
    release: Release,
    network: &NetworkId,
    id: &str,
) -> Vec<VpcRule> {
    let is_capi = release >= CLUSTER_API;
    let master = format!("{id}-{}", if is_capi { "control-plane" } else { "master" });
    let (worker, bootstrap) = (
        format!("{id}-worker"),
        if is_capi {
            master.clone()
        } else {
            format!("{id}-bootstrap")
        },
    );
    let (masters, nodes, none) = (
        &[&master][..],
        &[&master, &worker][..],
        Addresses::default(),
    );
    let machines: Addresses = cluster
        .config
        .networking
        .machine
        .first()
        .map(|cidr| cidr.trunc())
        .into_iter()
        .collect();
    let (clients, probers) = match cluster.config.is_internal() {
        true => (
            machines.clone(),
            Addresses::listed("35.191.0.0/16 130.211.0.0/22"),
        ),
        false => (Addresses::ipv4(), super::probers()),
    };
    let rule = |name, services, ranges, senders, targets| {
        allow(
            network,
            format!("{id}-{name}"),
            services,
            ranges,
            senders,
            targets,
        )
    };

    let mut api = rule("api", "tcp:6443", &clients, &[], masters);
    if cluster.config.is_internal() && release <= CLUSTER_API {
        api.source_ranges.open = true;
        api.doubts.0.push(
            "installers from before October 2024 open it to anywhere, and later ones to the machine network".to_owned(),
        );
    }
    let internal =
        "tcp:9000-9999,10250,30000-32767 udp:500,4500,4789,6081,9000-9999,30000-32767 esp";
    let bootstraps = [&bootstrap];
    let mut rules = vec![
        api,
        rule(
            "health-checks",
            "tcp:6080,6443,22624",
            &probers,
            &[],
            masters,
        ),
        rule("etcd", "tcp:2379-2380", &none, masters, masters),
        rule(
            "control-plane",
            "tcp:10257,10259,22623",
            &none,
            nodes,
            masters,
        ),
        rule("internal-network", "icmp tcp:22", &machines, &[], nodes),
        rule("internal-cluster", internal, &none, nodes, nodes),
        rule(
            "bootstrap-in-ssh",
            if is_capi { "tcp:22 icmp" } else { "tcp:22" },
            &clients,
            &[],
            &bootstraps,
        ),
    ];
    rules.extend((release >= Release(4, 22)).then(|| {
        rule(
            "bootstrap-in-konnectivity",
            "tcp:8091",
            &none,
            nodes,
            masters,
        )
    }));
    rules
}

/// For the router's balancer, whose name is random.
pub(super) fn controller_rules(network: &NetworkId, id: &str) -> Vec<VpcRule> {
    let [master, control_plane, worker] =
        ["master", "control-plane", "worker"].map(|role| format!("{id}-{role}"));
    let nodes = [&master, &control_plane, &worker];
    vec![
        allow(
            network,
            "k8s-fw-<balancer>".to_owned(),
            "tcp:80,443",
            &Addresses::ipv4(),
            &[],
            &nodes,
        ),
        allow(
            network,
            "k8s-<balancer>-hc".to_owned(),
            "tcp:10256,30000-32767",
            &super::probers(),
            &[],
            &nodes,
        ),
    ]
}
