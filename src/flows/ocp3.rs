//! The connections that OpenShift 3 needs. Each is routed by the NO_PROXY list of the program that
//! makes it.

use std::collections::HashSet;

use super::{Flow, FlowPath, FlowResult, Need, Peer, Route, site, site_services};
use crate::cluster::no_proxy::{Consumer, Routing};
use crate::cluster::ocp3::{AnsibleInstall, ListDetail, Machine, V3_11};
use crate::cluster::role::Role;
use crate::diagnostic::{Gap, gap};
use crate::net::{Endpoint, Host, Protocol};
use crate::site::ClusterSite;
use crate::site::needs::Service;

const NODES: &[Peer] = &[Peer::Role(Role::ControlPlane), Peer::Role(Role::Compute)];
const MASTERS: &[Peer] = &[Peer::Role(Role::ControlPlane)];
const WORKERS: &[Peer] = &[Peer::Role(Role::Compute)];
const CLIENTS: &[Peer] = &[Peer::Clients];

const DOCKER_HUB_HOSTS: [&str; 4] = [
    "docker.io",
    "registry-1.docker.io",
    "auth.docker.io",
    "production.cloudflare.docker.com",
];

/// From 3.11 on, Red Hat's images come from this host too.
const RED_HAT_REGISTRY: &str = "registry.redhat.io";
const RED_HAT_ACCESS_HOSTS: [&str; 2] = ["registry.access.redhat.com", "access.redhat.com"];

/// Every flow of the cluster. The first master and the first worker stand for all of their kind.
pub fn required(install: &AnsibleInstall) -> Vec<Flow> {
    let Some(master) = install.first_master() else {
        return Vec::new();
    };
    let worker = install.group("nodes").find(|node| !node.is_master());
    let routers = if worker.is_some() { WORKERS } else { MASTERS };

    let mut flows = to_cluster_services(master, routers);
    flows.extend(from_docker(master, Role::ControlPlane));
    flows.extend(site_services::of_inventory(&install.settings.site));
    match worker {
        Some(worker) => flows.extend(from_docker(worker, Role::Compute)),
        None => flows.retain(|flow| !flow.involves(Role::Compute)),
    }
    flows.extend(from_broker(master));

    let mut seen = HashSet::new();
    flows.retain(|flow| seen.insert((flow.id, flow.key())));
    flows
}

/// The same flows, with what the site's own servers decide. No firewall is modelled for them.
pub fn follow(install: &AnsibleInstall) -> Vec<FlowResult> {
    let flows = required(install).into_iter();
    if install.servers.is_empty() {
        return flows.map(FlowResult::unchecked).collect();
    }
    let cluster_site = ClusterSite::of_inventory(install);
    let mut results = Vec::new();
    for flow in flows {
        let path = FlowPath {
            at_site: site::steps(&flow, &cluster_site, None),
            ..FlowPath::default()
        };
        results.push(FlowResult { flow, path });
    }
    results
}

/// What the list of flows leaves out.
pub fn gaps(install: &AnsibleInstall) -> Vec<Gap> {
    let reason = if install.is_scale_up {
        "a new worker needs what the cluster's other workers need; give the cluster's \
         install-config"
    } else if install.first_master().is_none() {
        "the inventory has no master, so no flow is known"
    } else {
        "package repositories, cloud APIs, storage and add-ons are not listed; put their URLs \
         under `site.endpoints` in shiftcheck.yaml"
    };
    let mut gaps = vec![gap::INVENTORY_FLOWS.because(reason)];
    gaps.extend(install.unknown_values_of_flows());
    gaps
}

/// Something that the cluster's machines listen for, and who connects to it.
#[derive(Clone, Copy)]
struct ClusterService<'a> {
    id: &'static str,
    purpose: &'static str,
    senders: &'a [Peer],
    receivers: &'a [Peer],
    protocol: Protocol,
    ports: &'a str,
    entrance: Option<Service>,
}

const ETCD: ClusterService = ClusterService {
    id: "etcd",
    purpose: "etcd",
    senders: MASTERS,
    receivers: MASTERS,
    protocol: Protocol::TCP,
    ports: "2379-2380",
    entrance: None,
};
const KUBELET: ClusterService = ClusterService {
    id: "kubelet",
    purpose: "kubelet: logs, exec and metrics",
    senders: MASTERS,
    receivers: NODES,
    protocol: Protocol::TCP,
    ports: "10250",
    entrance: None,
};
const DNS_OVER_TCP: ClusterService = ClusterService {
    id: "dns",
    purpose: "cluster DNS",
    senders: NODES,
    receivers: MASTERS,
    protocol: Protocol::TCP,
    ports: "8053",
    entrance: None,
};
const DNS_OVER_UDP: ClusterService = ClusterService {
    id: "dns-udp",
    protocol: Protocol::UDP,
    ..DNS_OVER_TCP
};
const VXLAN: ClusterService = ClusterService {
    id: "vxlan",
    purpose: "pod network (VXLAN)",
    senders: NODES,
    receivers: NODES,
    protocol: Protocol::UDP,
    ports: "4789",
    entrance: None,
};
const CALICO_BGP: ClusterService = ClusterService {
    id: "calico-control",
    purpose: "Calico's BGP",
    senders: NODES,
    receivers: NODES,
    protocol: Protocol::TCP,
    ports: "179",
    entrance: None,
};

impl ClusterService<'_> {
    fn flows(&self) -> Vec<Flow> {
        let mut flows = Vec::new();
        for receiver in self.receivers {
            for sender in self.senders {
                flows.push(Flow {
                    source: "openshift-ansible",
                    protocol: self.protocol,
                    ports: self.ports.parse().ok(),
                    entrance: self.entrance,
                    ..Flow::between(self.id, self.purpose, sender.clone(), receiver.clone())
                });
            }
        }
        flows
    }
}

/// The flows inside the cluster, and those from its clients.
fn to_cluster_services(master: Machine, routers: &[Peer]) -> Vec<Flow> {
    let api_port = master.api_port().to_string();
    let api = ClusterService {
        id: "api",
        purpose: "OpenShift API",
        senders: NODES,
        receivers: MASTERS,
        protocol: Protocol::TCP,
        ports: &api_port,
        entrance: if_named(
            master,
            "openshift_master_cluster_hostname",
            Service::InternalApi,
        ),
    };
    let console = ClusterService {
        id: "api-clients",
        purpose: "API and web console",
        senders: CLIENTS,
        entrance: if_named(
            master,
            "openshift_master_cluster_public_hostname",
            Service::Api,
        ),
        ..api
    };
    let mut services = vec![api, console, ETCD, KUBELET, DNS_OVER_TCP, DNS_OVER_UDP];

    // A network plugin counts as used if its variable's value is not known.
    if master.flag("openshift_use_openshift_sdn", true) != Some(false) {
        services.push(VXLAN);
    }
    if master.flag("openshift_use_calico", false) != Some(false) {
        services.push(CALICO_BGP);
    }
    services.push(ClusterService {
        id: "ingress",
        purpose: "routes",
        senders: CLIENTS,
        receivers: routers,
        protocol: Protocol::TCP,
        ports: "80,443",
        entrance: if_named(
            master,
            "openshift_master_default_subdomain",
            Service::HttpsRoutes,
        ),
    });
    services.iter().flat_map(ClusterService::flows).collect()
}

/// Without the variable, a service has no name of its own.
fn if_named(master: Machine, variable: &str, service: Service) -> Option<Service> {
    master.has_value(variable).then_some(service)
}

/// The requests to registries and to `site.endpoints`, routed by Docker's list.
fn from_docker(machine: Machine, role: Role) -> Vec<Flow> {
    let pull = |need, host| Flow::request("images", "OpenShift's images", need, role, &host);
    let mut requests = Vec::new();

    let main_hosts = match machine.registries("oreg_url").pop() {
        Some(registry) => hosts_of_registry(machine, registry),
        None => default_registry_hosts(machine),
    };
    for host in main_hosts {
        requests.push(pull(Need::Required, host));
    }
    for registry in machine.registries("openshift_docker_additional_registries") {
        for host in hosts_of_registry(machine, registry) {
            requests.push(pull(Need::Degraded, host));
        }
    }
    for endpoint in &machine.install.settings.site.endpoints {
        requests.push(Flow::to_site_endpoint(role, endpoint));
    }
    routed(machine, Consumer::Docker, requests)
}

/// The Ansible Service Broker's requests to the registry that holds its catalog.
fn from_broker(master: Machine) -> Vec<Flow> {
    if !master.installs_broker() {
        return Vec::new();
    }
    let mut requests = Vec::new();
    for host in broker_registry_hosts(master) {
        requests.push(Flow::request(
            "broker-registry",
            "the broker's catalog of APBs",
            Need::Degraded,
            Role::ControlPlane,
            &host,
        ));
    }
    routed(master, Consumer::Broker, requests)
}

fn broker_registry_hosts(master: Machine) -> Vec<Endpoint> {
    let mut configured = master.registries("ansible_service_broker_registry_url");
    if let Some(registry) = configured.pop() {
        return hosts_of_registry(master, registry);
    }
    let Some(registry_type) = master.text("ansible_service_broker_registry_type") else {
        return default_registry_hosts(master);
    };
    match registry_type.as_str() {
        "rhcc" => red_hat_hosts(master),
        "dockerhub" => https_endpoints(&DOCKER_HUB_HOSTS),
        _ => Vec::new(),
    }
}

fn default_registry_hosts(machine: Machine) -> Vec<Endpoint> {
    if machine.is_enterprise() {
        red_hat_hosts(machine)
    } else {
        https_endpoints(&DOCKER_HUB_HOSTS)
    }
}

/// The public registries answer on several hosts, and a pull needs all of them.
fn hosts_of_registry(machine: Machine, registry: Endpoint) -> Vec<Endpoint> {
    for hosts in [https_endpoints(&DOCKER_HUB_HOSTS), red_hat_hosts(machine)] {
        if hosts.contains(&registry) {
            return hosts;
        }
    }
    vec![registry]
}

/// Whether `name` is one of the hosts of Docker Hub or of Red Hat's registries.
pub(super) fn is_public_registry(name: &str) -> bool {
    name == RED_HAT_REGISTRY
        || RED_HAT_ACCESS_HOSTS.contains(&name)
        || DOCKER_HUB_HOSTS.contains(&name)
}

fn red_hat_hosts(machine: Machine) -> Vec<Endpoint> {
    let mut hosts = Vec::new();
    if machine.release() >= V3_11 {
        hosts.push(RED_HAT_REGISTRY);
    }
    hosts.extend(RED_HAT_ACCESS_HOSTS);
    https_endpoints(&hosts)
}

fn https_endpoints(hosts: &[&str]) -> Vec<Endpoint> {
    hosts
        .iter()
        .map(|host| Endpoint::https(Host::new(host)))
        .collect()
}

/// Sets the route of each request. A proxied one is preceded by its connection to the proxy.
fn routed(machine: Machine, consumer: Consumer, requests: Vec<Flow>) -> Vec<Flow> {
    let Some(list) = machine.list(consumer, ListDetail::Brief) else {
        return requests;
    };
    let mut flows = Vec::new();
    for mut flow in requests {
        if let Some(target) = flow.endpoint()
            && let Routing::Proxied(url) = list.routing(consumer.client(), &target.into())
        {
            flow.route = Route::Proxy;
            flow.proxy = url.and_then(|url| url.lenient_endpoint());
            flows.extend(flow.first_hop());
        }
        flows.push(flow);
    }
    flows
}
