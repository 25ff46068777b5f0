//! The connections that a cluster needs, the route that each takes, and what the firewalls on it decide.

mod catalogue;
pub mod connection;
mod gaps;
mod near_miss;
mod network;
pub mod ocp3;
mod path;
pub mod proposal;
mod request;
mod results;
mod routing;
pub mod stage;
mod step;
mod trace;

use std::collections::HashSet;
use std::fmt;

use anyhow::Result;
use ipnet::IpNet;
use serde::{Deserialize, Serialize};

pub use connection::{Connection, Vm};
pub use gaps::{catalogue_gaps, snapshot_gaps};
pub use near_miss::{Miss, NearMiss, PassedOver, describe_tags};
pub use network::{
    DenialNotes, FirewallAtStage, Firewalls, Network, Networks, OlderNetwork, find_network,
};
pub use path::FlowPath;
pub use request::TraceRequest;
pub use results::{Denial, FlowResult, FlowResults};
pub use stage::{Stage, StageKind};
pub use step::{Evaluation, Step, deciding_step};
pub use trace::Trace;

use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::net::{Application, Endpoint, Host, Ports, Protocol};

#[derive(Debug, Clone)]
pub struct Flow {
    pub id: &'static str,
    pub purpose: &'static str,
    /// Where the need for it is documented.
    pub source: &'static str,
    pub from: Peer,
    pub to: Peer,
    pub protocol: Protocol,
    pub ports: Option<Ports>,
    pub need: Need,
    pub application: Application,
    /// A name that it goes to is on the internet, unless `site.addresses` says otherwise.
    pub is_public: bool,
    pub via: Option<Balancer>,
    /// Made before the machine has its configuration, and so with the first-boot list.
    pub first_boot: bool,
    pub route: Route,
    /// Where a proxied flow goes first, if the proxy's URL can be read.
    pub proxy: Option<Endpoint>,
}

/// A balancer that passes packets through, with its own address as their destination.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Balancer {
    Api,
    Ingress,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Peer {
    Role(Role),
    /// The install host and the cluster's users.
    Clients,
    Range(IpNet),
    Host(Host),
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Need {
    Required,
    Degraded,
    Optional,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    Direct,
    Proxy,
}

/// Every flow of `cluster`, routed.
pub fn required(cluster: &Ocp4Cluster, release: Release) -> Result<Vec<Flow>> {
    let mut flows = catalogue::flows(cluster, release)?;
    flows.extend(of_site(cluster));
    if cluster.router_role() != Role::Compute && cluster.config.platform.creates_all_machines() {
        let of_workers = flows
            .iter_mut()
            .filter(|flow| [&flow.from, &flow.to].contains(&&Peer::Role(Role::Compute)));
        of_workers.for_each(|flow| flow.need = Need::Optional);
    }
    routing::route(cluster, &mut flows);
    if cluster.config.platform.has_user_defined_routing() {
        let proxied = flows
            .iter()
            .filter(|flow| flow.id == "cloud-api" && flow.route == Route::Proxy);
        let direct = proxied.map(|flow| Flow {
            id: "cloud-api-direct",
            purpose: "Azure APIs without the proxy",
            need: flow.need.max(Need::Degraded),
            route: Route::Direct,
            proxy: None,
            ..flow.clone()
        });
        flows.extend(Vec::from_iter(direct));
    }
    // A host can be wanted for two purposes; the greater need stands for both. Bootstrap has no second machine.
    let mut by_need: Vec<_> = flows.into_iter().enumerate().collect();
    by_need.sort_by_key(|(_, flow)| flow.need);
    let mut seen = HashSet::new();
    by_need.retain(|(_, flow)| {
        let alone = flow.from == Peer::Role(Role::Bootstrap) && flow.to == flow.from;
        !alone && seen.insert(flow.key())
    });
    by_need.sort_by_key(|&(position, _)| position);
    Ok(by_need.into_iter().map(|(_, flow)| flow).collect())
}

/// The hosts that the user's own files name.
fn of_site(cluster: &Ocp4Cluster) -> Vec<Flow> {
    let (config, premises) = (&cluster.config, &cluster.config.platform.premises);
    let mirrors = config
        .mirrors
        .sources()
        .flat_map(|source| source.mirrors.iter().enumerate());
    let mirrors = mirrors.filter_map(|(i, mirror)| match i {
        0 => Some((
            "mirror",
            "mirror registry",
            Need::Required,
            mirror.endpoint()?,
        )),
        _ => Some((
            "mirror",
            "fallback mirror registry",
            Need::Degraded,
            mirror.endpoint()?,
        )),
    });
    let named = [
        ("vcenter", "vCenter", &premises.vcenters),
        ("prism", "Prism", &premises.prisms),
        (
            "site-endpoint",
            "listed in site.endpoints",
            &cluster.site().endpoints,
        ),
    ];
    let named = named.into_iter().flat_map(|(id, purpose, list)| {
        list.iter()
            .map(move |at| (id, purpose, Need::Required, at.value.clone()))
    });
    let registries = config.mirrors.registries();
    let roles = |(id, purpose, need, target): (_, _, _, Endpoint)| {
        let is_public = id == "site-endpoint"
            || registries
                .iter()
                .any(|(mirror, at)| *at == target && mirror.is_public());
        Role::ALL.map(|role| Flow {
            is_public,
            ..Flow::request(id, purpose, need, role, &target)
        })
    };
    mirrors.chain(named).flat_map(roles).collect()
}

impl Flow {
    fn to_proxy(need: Need, from: Role, proxy: &Endpoint) -> Self {
        Self {
            application: Application::Other,
            ..Self::request("proxy", "the proxy", need, from, proxy)
        }
    }

    fn request(
        id: &'static str,
        purpose: &'static str,
        need: Need,
        from: Role,
        target: &Endpoint,
    ) -> Self {
        Self {
            id,
            purpose,
            source: "configuration",
            from: Peer::Role(from),
            to: Peer::Host(target.host.clone()),
            protocol: Protocol::TCP,
            ports: Some(target.port.into()),
            need,
            application: if target.tls {
                Application::Https
            } else {
                Application::Http
            },
            is_public: false,
            via: None,
            first_boot: false,
            route: Route::Direct,
            proxy: None,
        }
    }

    /// What leaves the sender: the flow itself, or its way to the proxy.
    fn first_hop(&self) -> Option<Self> {
        match self.route {
            Route::Direct => Some(self.clone()),
            Route::Proxy => Some(Self::to_proxy(
                self.need,
                self.from.role()?,
                self.proxy.as_ref()?,
            )),
        }
    }

    /// Flows with the same key are the same connections.
    fn key(&self) -> (Peer, Peer, Protocol, Option<Ports>, Route) {
        (
            self.from.clone(),
            self.to.clone(),
            self.protocol,
            self.ports.clone(),
            self.route,
        )
    }

    /// The far end, if this is an HTTP or HTTPS request that a proxy could carry.
    pub fn endpoint(&self) -> Option<Endpoint> {
        match &self.to {
            Peer::Host(host)
                if matches!(self.application, Application::Http | Application::Https) =>
            {
                Some(Endpoint {
                    host: host.clone(),
                    port: self.ports.as_ref()?.single()?,
                    tls: self.application == Application::Https,
                })
            }
            _ => None,
        }
    }

    /// Names the flow in a list, as in `Kubernetes API (tcp 6443)`.
    pub fn label(&self) -> String {
        format!("{} ({})", self.purpose, self.service())
    }

    /// `tcp 6443`, or `esp`.
    pub fn service(&self) -> String {
        self.ports.as_ref().map_or_else(
            || self.protocol.to_string(),
            |ports| format!("{} {ports}", self.protocol),
        )
    }
}

impl Peer {
    pub fn role(&self) -> Option<Role> {
        if let Self::Role(role) = self {
            Some(*role)
        } else {
            None
        }
    }
}

impl Need {
    pub fn name(self) -> &'static str {
        match self {
            Self::Required => "required",
            Self::Degraded => "degraded",
            Self::Optional => "optional",
        }
    }
}

impl Route {
    pub fn name(self) -> &'static str {
        match self {
            Self::Direct => "direct",
            Self::Proxy => "proxy",
        }
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Role(role) => role.fmt(f),
            Self::Clients => "clients".fmt(f),
            Self::Range(range) => range.fmt(f),
            Self::Host(host) => host.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{GCP, PROXY, given};

    fn rows(yaml: &str, release: &str) -> Vec<String> {
        let flows = required(&given(yaml).cluster(), release.parse().unwrap()).unwrap();
        flows
            .iter()
            .map(|f| {
                format!(
                    "{} > {} {} {} {}",
                    f.from,
                    f.to,
                    f.service(),
                    f.need.name(),
                    f.route.name()
                )
            })
            .collect()
    }

    fn has(rows: &[String], part: &str) -> bool {
        rows.iter().any(|row| row.contains(part))
    }

    #[test]
    fn follows_release_and_publish_mode() {
        let (old, new, private) = (
            rows(GCP, "4.16"),
            rows(GCP, "4.17"),
            rows(&format!("{GCP}publish: Internal"), "4.17"),
        );
        assert!(has(&old, "209.85.152.0/22 > bootstrap tcp 6080 required") && !has(&new, "6080"));
        assert!(
            has(&new, "130.211.0.0/22 > control-plane tcp 6443 required")
                && !has(&new, "clients > control-plane")
        );
        assert!(has(&private, "clients > control-plane tcp 6443") && !has(&private, "209.85"));
    }

    #[test]
    fn follows_plugin_and_workers() {
        let rows = rows(
            "networking: {networkType: OpenShiftSDN}\ncompute: [{name: worker, replicas: 0}]",
            "4.14",
        );
        assert!(has(&rows, "udp 4789") && !has(&rows, "6081"));
        assert!(has(&rows, "clients > control-plane tcp 443 required"));
    }

    #[test]
    fn mirrors_replace_red_hats_registries_but_not_the_cloud() {
        let mirror = "imageDigestSources: [{source: quay.io/openshift-release-dev, mirrors: ['m.corp:5000/ocp']}]";
        let rows = rows(&format!("{GCP}{mirror}"), "4.19");
        assert!(
            has(&rows, "compute > m.corp tcp 5000 required")
                && has(&rows, "bootstrap > storage.googleapis.com")
        );
        assert!(!has(&rows, "quay.io") && !has(&rows, "redhat"));
    }

    #[test]
    fn routes_requests_by_the_generated_list() {
        let rows = rows(&format!("{GCP}{PROXY}  noProxy: .googleapis.com"), "4.19");
        assert!(has(&rows, "compute > quay.io tcp 443 required proxy"));
        assert!(has(
            &rows,
            "bootstrap > storage.googleapis.com tcp 443 required direct"
        ));
        assert!(has(
            &rows,
            "compute > proxy.corp.example tcp 3128 required direct"
        ));
    }

    #[test]
    fn https_goes_direct_with_only_an_http_proxy() {
        assert!(!has(
            &rows("proxy: {httpProxy: 'http://p:3128'}", "4.19"),
            "proxy"
        ));
    }

    #[test]
    fn eventbridge_is_regional() {
        let cluster = crate::testing::given("platform: {aws: {region: eu-west-1}}").cluster();
        let flows = required(&cluster, cluster.release()).unwrap();
        let hosts = HashSet::<_>::from_iter(
            flows
                .iter()
                .map(|flow| flow.to.to_string())
                .filter(|to| to.starts_with("events.")),
        );
        assert_eq!(Vec::from_iter(hosts), ["events.eu-west-1.amazonaws.com"]);
    }
}
