//! A connection as the user describes it, turned into a flow.

use anyhow::{Context, Result, bail};
use ipnet::IpNet;

use super::connection::{Connection, End, Vm};
use super::path::Leg;
use super::{Balancer, Flow, Need, Peer, Route};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::diagnostic::prose::quote;
use crate::net::{Application, Endpoint, Host, Protocol, is_within, parse_range};

pub struct TraceRequest {
    /// `None` for some node, which `labels` describe.
    pub from: Option<String>,
    pub to: String,
    pub protocol: Protocol,
    pub application: Application,
    pub port: Option<u16>,
    pub to_ip: Option<IpNet>,
    /// Each as `key=value`.
    pub labels: Vec<String>,
    pub from_vm: Option<Vm>,
    pub to_vm: Option<Vm>,
    /// Which of an export's networks, where there is no cluster to say.
    pub network: Option<String>,
}

impl TraceRequest {
    pub(super) fn flow(&self, cluster: Option<&Ocp4Cluster>) -> Result<Flow> {
        let config = cluster.map(|cluster| &cluster.config);
        let proxy = config.and_then(|config| config.proxy.as_ref()?.urls().last()?.endpoint());
        let is_to_proxy = self.to == "proxy";
        let usual = match self.application {
            _ if is_to_proxy => proxy.as_ref().map(|at| at.port),
            Application::Https => Some(443),
            Application::Http => Some(80),
            Application::Mssql => Some(1433),
            Application::Other => None,
        };
        let port = self.port.or(usual).filter(|_| self.protocol.has_ports());
        if port.is_none() && self.protocol.has_ports() {
            bail!("--protocol {} needs --port", self.protocol);
        }
        let is_api = config.is_some_and(|config| {
            let name = self.to.strip_suffix(&config.cluster_domain());
            name == Some("api-int.")
                || (name == Some("api.") && config.is_private(false) && config.proxy.is_none())
        });
        let is_own_route = config.is_some_and(|config| {
            is_within(&self.to, &format!("apps.{}", config.cluster_domain()))
        });
        // Labels say enough of a node to need no install-config.
        let has_nodes = cluster.is_some() || !self.labels.is_empty();
        Ok(Flow {
            id: "trace",
            purpose: "",
            source: "",
            from: peer(
                self.from.as_deref().unwrap_or("compute"),
                "--from",
                has_nodes,
                proxy.as_ref(),
            )?,
            to: if is_api {
                Peer::Role(Role::ControlPlane)
            } else {
                peer(&self.to, "--to", cluster.is_some(), proxy.as_ref())?
            },
            protocol: self.protocol,
            ports: port.map(Into::into),
            need: Need::Required,
            application: if is_to_proxy {
                Application::Other
            } else {
                self.application
            },
            is_public: !is_to_proxy,
            via: is_own_route.then_some(Balancer::Ingress),
            first_boot: false,
            route: Route::Direct,
            proxy: None,
        })
    }

    /// Whether the user described either end as a VM, by its tags or its service account.
    pub fn describes_vm(&self) -> bool {
        self.from_vm.is_some() || self.to_vm.is_some()
    }

    /// Adds what the user said about the ends that this leg of the flow has.
    pub(super) fn describe_ends(&self, connection: &mut Connection, leg: Leg) {
        connection.is_traced = true;
        let set = |end: &mut End, vm: &Option<Vm>| {
            if vm.is_some() {
                (end.role, end.vm) = (None, vm.clone());
            }
        };
        if leg != Leg::FromProxy {
            set(&mut connection.from, &self.from_vm);
            connection.from.labels.clone_from(&self.labels);
        }
        if leg != Leg::ToProxy {
            set(&mut connection.to, &self.to_vm);
            connection.to.addresses = self
                .to_ip
                .map_or(connection.to.addresses.clone(), Into::into);
        }
    }
}

fn peer(text: &str, flag: &str, has_nodes: bool, proxy: Option<&Endpoint>) -> Result<Peer> {
    if let Some(role) = Role::ALL.into_iter().find(|role| role.name() == text) {
        return has_nodes
            .then_some(Peer::Role(role))
            .with_context(|| format!("{flag} {role} needs an install-config"));
    }
    if text == "proxy" {
        return proxy
            .map(|at| Peer::Host(at.host.clone()))
            .with_context(|| format!("{flag} proxy needs an install-config that sets one"));
    }
    let takes_names = flag == "--to";
    let is_plausible = |host: &Host| {
        matches!(host, Host::Address(_))
            || (takes_names && text.contains('.') && text.contains(char::is_alphabetic))
    };
    let range = parse_range(text)
        .filter(|_| text.contains('/'))
        .map(Peer::Range);
    range.or(Host::parse(text).filter(is_plausible).map(Peer::Host)).with_context(|| {
        let host = if takes_names { ", a host name" } else { "" };
        format!("{flag} {} is not bootstrap, control-plane, compute, proxy{host}, an address or a CIDR", quote(text))
    })
}
