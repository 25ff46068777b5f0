//! The connections that OpenShift 3 needs, each routed by the list of the consumer that makes it.

use super::{Flow, Need, Peer, Route};
use crate::cluster::no_proxy::{Consumer, Routing};
use crate::cluster::ocp3::{AnsibleInstall, ListDetail, Machine, V3_11};
use crate::cluster::role::Role::{self, Compute, ControlPlane};
use crate::diagnostic::{Gap, gap};
use crate::net::{Application, Endpoint, Host, Ports, Protocol};

const NODES: &[Role] = &[ControlPlane, Compute];
const MASTERS: &[Role] = &[ControlPlane];
const DOCKER_HUB: [&str; 4] = [
    "docker.io",
    "registry-1.docker.io",
    "auth.docker.io",
    "production.cloudflare.docker.com",
];

pub fn required(install: &AnsibleInstall) -> Vec<Flow> {
    let Some(master) = install.first_master() else {
        return Vec::new();
    };
    let node = install.group("nodes").find(|node| !node.is_master());
    let mut flows = inside(
        master,
        if node.is_some() {
            Compute
        } else {
            ControlPlane
        },
    );
    let on_each = || {
        [(ControlPlane, master)]
            .into_iter()
            .chain(node.map(|node| (Compute, node)))
    };
    for (role, machine) in on_each() {
        let images = registries(machine).into_iter().map(|(target, need)| {
            Flow::request("images", "OpenShift's images", need, role, &target)
        });
        let site = install.settings.site.endpoints.iter().map(|target| {
            Flow::request(
                "site-endpoint",
                "listed in site.endpoints",
                Need::Required,
                role,
                target,
            )
        });
        flows.extend(routed(machine, Consumer::Docker, images.chain(site)));
    }
    let catalog = broker_registries(master)
        .into_iter()
        .filter(|_| master.installs_broker());
    let catalog = catalog.map(|target| {
        Flow::request(
            "broker-registry",
            "the broker's catalog of APBs",
            Need::Degraded,
            ControlPlane,
            &target,
        )
    });
    flows.extend(routed(master, Consumer::Broker, catalog));

    let mut seen = std::collections::HashSet::new();
    flows.retain(|flow| {
        (node.is_some() || ![&flow.from, &flow.to].contains(&&Peer::Role(Compute)))
            && seen.insert((flow.id, flow.key()))
    });
    flows
}

pub fn gaps(install: &AnsibleInstall) -> Vec<Gap> {
    let why = match install.first_master() {
        _ if install.is_scale_up => {
            "a new worker needs what the cluster's other workers need; give the cluster's install-config"
        }
        None => "the inventory has no master, so no flow is known",
        Some(_) => {
            "package repositories, cloud APIs, storage and add-ons are not listed; put their URLs under `site.endpoints` in shiftcheck.yaml"
        }
    };
    [gap::INVENTORY_FLOWS.because(why)]
        .into_iter()
        .chain(install.unknown_values_of_flows())
        .collect()
}

fn inside(master: Machine, routers: Role) -> Vec<Flow> {
    let (api, tcp, udp) = (master.api_port().to_string(), Protocol::TCP, Protocol::UDP);
    let uses = |plugin: &str, default| {
        master.flag(&format!("openshift_use_{plugin}"), default) != Some(false)
    };
    let [nodes, masters, routers] = [NODES, MASTERS, &[routers]]
        .map(|roles| Vec::from_iter(roles.iter().copied().map(Peer::Role)));
    let clients = vec![Peer::Clients];
    let table = [
        (
            "api",
            "OpenShift API",
            &nodes,
            &masters,
            tcp,
            api.as_str(),
            true,
        ),
        (
            "api-clients",
            "API and web console",
            &clients,
            &masters,
            tcp,
            &api,
            true,
        ),
        ("etcd", "etcd", &masters, &masters, tcp, "2379-2380", true),
        (
            "kubelet",
            "kubelet: logs, exec and metrics",
            &masters,
            &nodes,
            tcp,
            "10250",
            true,
        ),
        ("dns", "cluster DNS", &nodes, &masters, tcp, "8053", true),
        (
            "dns-udp",
            "cluster DNS",
            &nodes,
            &masters,
            udp,
            "8053",
            true,
        ),
        (
            "vxlan",
            "pod network (VXLAN)",
            &nodes,
            &nodes,
            udp,
            "4789",
            uses("openshift_sdn", true),
        ),
        (
            "calico-control",
            "Calico's BGP",
            &nodes,
            &nodes,
            tcp,
            "179",
            uses("calico", false),
        ),
        ("ingress", "routes", &clients, &routers, tcp, "80,443", true),
    ];
    let mut flows = Vec::new();
    for (id, purpose, senders, receivers, protocol, ports, _) in
        table.into_iter().filter(|row| row.6)
    {
        let pairs = receivers
            .iter()
            .flat_map(|to| senders.iter().map(move |from| (from.clone(), to.clone())));
        flows.extend(pairs.map(|(from, to)| Flow {
            id,
            purpose,
            source: "openshift-ansible",
            from,
            to,
            protocol,
            ports: ports.parse::<Ports>().ok(),
            need: Need::Required,
            application: Application::Other,
            is_public: false,
            via: None,
            first_boot: false,
            route: Route::Direct,
            proxy: None,
        }));
    }
    flows
}

fn named(hosts: &[&str]) -> Vec<Endpoint> {
    hosts
        .iter()
        .map(|host| Endpoint::https(Host::new(host)))
        .collect()
}

fn red_hat(machine: Machine) -> Vec<Endpoint> {
    named(
        &[
            "registry.redhat.io",
            "registry.access.redhat.com",
            "access.redhat.com",
        ][usize::from(machine.release() < V3_11)..],
    )
}

/// The public registries answer on several hosts.
fn with_companions(machine: Machine, registry: Endpoint) -> Vec<Endpoint> {
    let families = [named(&DOCKER_HUB), red_hat(machine)];
    families
        .into_iter()
        .find(|family| family.contains(&registry))
        .unwrap_or_else(|| vec![registry])
}

fn registries(machine: Machine) -> Vec<(Endpoint, Need)> {
    let usual = || {
        if machine.is_enterprise() {
            red_hat(machine)
        } else {
            named(&DOCKER_HUB)
        }
    };
    let own = machine
        .registries("oreg_url")
        .pop()
        .map_or_else(usual, |registry| with_companions(machine, registry));
    let further = machine
        .registries("openshift_docker_additional_registries")
        .into_iter()
        .flat_map(|registry| with_companions(machine, registry));
    own.into_iter()
        .map(|target| (target, Need::Required))
        .chain(further.map(|target| (target, Need::Degraded)))
        .collect()
}

fn broker_registries(master: Machine) -> Vec<Endpoint> {
    let usual = || match master
        .text("ansible_service_broker_registry_type")
        .as_deref()
        .map(String::as_str)
    {
        Some("rhcc") => red_hat(master),
        Some("dockerhub") => named(&DOCKER_HUB),
        Some(_) => Vec::new(),
        None if master.is_enterprise() => red_hat(master),
        None => named(&DOCKER_HUB),
    };
    master
        .registries("ansible_service_broker_registry_url")
        .pop()
        .map_or_else(usual, |registry| with_companions(master, registry))
}

/// `requests`, each followed by the way to its proxy if it takes one.
fn routed(machine: Machine, consumer: Consumer, requests: impl Iterator<Item = Flow>) -> Vec<Flow> {
    let list = machine.list(consumer, ListDetail::Brief);
    let route = |flow: Flow| match list
        .as_ref()
        .zip(flow.endpoint())
        .map(|(list, target)| list.way(consumer.client(), &target.into()))
    {
        Some(Routing::Proxied(url)) => {
            let flow = Flow {
                route: Route::Proxy,
                proxy: url.and_then(|url| url.lenient_endpoint()),
                ..flow
            };
            [flow.first_hop(), Some(flow)]
        }
        _ => [None, Some(flow)],
    };
    requests.flat_map(route).flatten().collect()
}
