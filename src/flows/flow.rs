//! A flow: one kind of connection that a cluster needs, and the types that describe it.

use std::fmt;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::ocp3;
use super::required::MIRROR;
use crate::cluster::role::Role;
use crate::net::{Addresses, Application, Endpoint, Host, Ports, Protocol};
use crate::site::needs::Service;

/// The id of the flow from a node to the proxy.
pub(super) const TO_PROXY: &str = "proxy";
/// The source of the flows that the user's own files call for.
const CONFIGURATION: &str = "configuration";

#[derive(Debug, Clone)]
pub struct Flow {
    /// Flows that serve the same purpose share an id.
    pub id: &'static str,
    pub purpose: &'static str,
    /// Where the need for it is documented.
    pub source: &'static str,
    pub from: Peer,
    pub to: Peer,
    pub protocol: Protocol,
    /// `None` for a protocol that has no ports, such as ESP.
    pub ports: Option<Ports>,
    pub need: Need,
    pub application: Application,
    /// The host name that it goes to is on the internet, unless `site.addresses` says otherwise.
    pub is_public: bool,
    /// The load balancer on its way.
    pub via: Option<Balancer>,
    /// Set if it reaches the cluster by one of the cluster's own names.
    pub entrance: Option<Service>,
    /// The machine connects before it has its configuration, so the first-boot NO_PROXY applies.
    pub first_boot: bool,
    pub route: Route,
    /// Where a proxied flow goes first, if the proxy's URL can be read.
    pub proxy: Option<Endpoint>,
}

/// A load balancer that passes packets through, with its own address as their destination.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Balancer {
    Api,
    Ingress,
}

/// The sender or the receiver of a flow.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Peer {
    Role(Role),
    /// The install host and the cluster's users.
    Clients,
    Range(IpNet),
    Host(Host),
    /// The DNS servers, where no file says which they are.
    UnknownNameServers,
}

// How much the cluster depends on a flow. The greatest need sorts first.
// Doc comments on this type and on `Route` would appear in the JSON schema.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema, Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Need {
    // The install or a core function fails without it.
    Required,
    // Something works less well without it.
    Degraded,
    // It serves a feature that is off by default, or debugging.
    Optional,
}

// Whether a flow goes through the cluster's proxy.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    Direct,
    Proxy,
}

/// Flows with the same key are the same connections, whatever their purposes.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FlowKey {
    from: Peer,
    to: Peer,
    protocol: Protocol,
    ports: Option<Ports>,
    route: Route,
}

impl Flow {
    /// A required, direct TCP flow that follows from the user's configuration. It has no ports yet.
    pub(super) fn between(id: &'static str, purpose: &'static str, from: Peer, to: Peer) -> Self {
        Self {
            id,
            purpose,
            source: CONFIGURATION,
            from,
            to,
            protocol: Protocol::TCP,
            ports: None,
            need: Need::Required,
            application: Application::Other,
            is_public: false,
            via: None,
            entrance: None,
            first_boot: false,
            route: Route::Direct,
            proxy: None,
        }
    }

    /// A direct HTTP or HTTPS request to a server that the user's configuration names.
    pub fn request(
        id: &'static str,
        purpose: &'static str,
        need: Need,
        from: Role,
        target: &Endpoint,
    ) -> Self {
        let application = if target.tls {
            Application::Https
        } else {
            Application::Http
        };
        let to = Peer::Host(target.host.clone());
        Self {
            ports: Some(target.port.into()),
            need,
            application,
            ..Self::between(id, purpose, Peer::Role(from), to)
        }
    }

    /// A request to one of the servers that `site.endpoints` lists.
    pub(super) fn to_site_endpoint(from: Role, target: &Endpoint) -> Self {
        let purpose = "listed in site.endpoints";
        Self::request("site-endpoint", purpose, Need::Required, from, target)
    }

    /// What leaves the sender: the flow itself, or its connection to the proxy. Returns `None` if
    /// the proxy's URL cannot be read.
    pub(super) fn first_hop(&self) -> Option<Self> {
        if self.route == Route::Direct {
            return Some(self.clone());
        }
        let sender = self.from.role()?;
        let proxy = self.proxy.as_ref()?;
        Some(Self {
            application: Application::Other,
            ..Self::request(TO_PROXY, "the proxy", self.need, sender, proxy)
        })
    }

    /// Whether this is the connection from a node to the proxy itself.
    pub fn is_to_proxy(&self) -> bool {
        self.id == TO_PROXY
    }

    /// Whether it is no longer needed once the cluster is installed.
    pub fn is_only_for_install(&self) -> bool {
        self.involves(Role::Bootstrap) || self.is_to_rendezvous_host()
    }

    /// Whether its host is known to be on the internet. One that the user lists may be anywhere.
    pub fn is_to_internet(&self) -> bool {
        if let Peer::Host(Host::Name(name)) = &self.to
            && ocp3::is_public_registry(name)
        {
            return true;
        }
        self.is_public && (!self.is_from_configuration() || self.id == MIRROR)
    }

    pub fn is_from_configuration(&self) -> bool {
        self.source == CONFIGURATION
    }

    pub fn key(&self) -> FlowKey {
        FlowKey {
            from: self.from.clone(),
            to: self.to.clone(),
            protocol: self.protocol,
            ports: self.ports.clone(),
            route: self.route,
        }
    }

    /// Whether the machines of `role` send or receive this flow.
    pub fn involves(&self, role: Role) -> bool {
        self.from == Peer::Role(role) || self.to == Peer::Role(role)
    }

    /// The server, if this is an HTTP or HTTPS request that a proxy could carry.
    pub fn endpoint(&self) -> Option<Endpoint> {
        let Peer::Host(host) = &self.to else {
            return None;
        };
        if !matches!(self.application, Application::Http | Application::Https) {
            return None;
        }
        Some(Endpoint {
            host: host.clone(),
            port: self.ports.as_ref()?.single()?,
            tls: self.application == Application::Https,
        })
    }

    /// The name that the sender looks up, unless that is one of the cluster's own or is not known.
    /// The proxy resolves the destination of a proxied flow itself.
    pub fn name_looked_up(&self) -> Option<&str> {
        let host = match &self.to {
            _ if self.route == Route::Proxy => &self.proxy.as_ref()?.host,
            Peer::Host(host) if self.entrance.is_none() && self.via.is_none() => host,
            _ => return None,
        };
        match host {
            Host::Name(name) if host.wildcard_domain().is_none() => Some(name),
            _ => None,
        }
    }

    /// Names the flow in a list, as in `Kubernetes API (tcp 6443)`.
    pub fn label(&self) -> String {
        format!("{} ({})", self.purpose, self.service())
    }

    /// The protocol and any ports, as in `tcp 6443` or `esp`.
    pub fn service(&self) -> String {
        match &self.ports {
            Some(ports) => format!("{} {ports}", self.protocol),
            None => self.protocol.to_string(),
        }
    }
}

impl Peer {
    pub fn role(&self) -> Option<Role> {
        match self {
            Self::Role(role) => Some(*role),
            _ => None,
        }
    }

    /// Its addresses, if it is an address or a range.
    pub fn stated_addresses(&self) -> Option<Addresses> {
        match self {
            Self::Range(range) => Some((*range).into()),
            Self::Host(Host::Address(address)) => Some(Addresses::of_each([*address])),
            _ => None,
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
            Self::UnknownNameServers => "dns-servers".fmt(f),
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
