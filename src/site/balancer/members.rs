//! Which machine a `server` line stands for, and what state it is in.

use std::net::{IpAddr, SocketAddr};

use super::{Effect, Fault, FaultKind};
use crate::cluster::role::Role;
use crate::diagnostic::prose::quote;
use crate::formats::settings::Site;
use crate::formats::site::haproxy::Server;
use crate::net::{Addresses, Host, first_label};
use crate::site::dns::{Answer, Lookup, NameService};
use crate::site::needs::{Entrance, Front};
use crate::site::nodes::{Node, NodeOrigin, role_suggested_by};
use crate::site::{ClusterSite, SiteServers};
use crate::source::Location;

/// What is known besides the balancer's own files.
#[derive(Clone, Copy)]
pub enum SiteContext<'a> {
    /// The connection goes to this entrance of a cluster.
    Cluster(&'a ClusterSite<'a>, &'a Entrance),
    /// There is no cluster, and the members are taken to be healthy nodes of some OpenShift.
    Alone(&'a SiteServers, &'a Site),
}

#[derive(Debug)]
pub struct Member<'a> {
    pub server: &'a Server,
    /// It is empty if they are not known.
    pub addresses: Vec<IpAddr>,
    pub port: u16,
    pub node: Option<&'a Node>,
    pub role: Option<Role>,
    /// `None` if it is not known.
    pub runs_router: Option<bool>,
    /// It is disabled or has no weight, so it gets no connection whatever its state.
    pub is_idle: bool,
    /// The machine does not run the service, as a worker runs no API.
    pub lacks_service: bool,
    /// Its check fails, so HAProxy sends it nothing.
    pub is_marked_down: bool,
    /// HAProxy sends it connections while all machines are up.
    pub takes_traffic: bool,
    pub fault: Option<Fault>,
}

impl SiteContext<'_> {
    pub(super) fn look_up(self, name: &str) -> Lookup<IpAddr> {
        match self {
            Self::Cluster(site, _) => site.look_up(name),
            Self::Alone(servers, settings) => {
                let stated = settings.single_addresses(name);
                if stated.is_empty() {
                    servers.dns.addresses(name, &Addresses::private())
                } else {
                    Lookup::without_line(Answer::Found(stated))
                }
            }
        }
    }

    /// It is empty if the addresses are not known.
    pub fn resolve(self, name: &str) -> Vec<IpAddr> {
        self.look_up(name).found().to_vec()
    }

    /// Whether the members are OpenShift 3's, whose API may be on any port.
    pub(super) fn is_ocp3(self) -> bool {
        matches!(self, Self::Cluster(site, _) if site.ocp4().is_none())
    }
}

impl<'a> Member<'a> {
    /// Finds out which machine it is. Nothing is judged yet.
    pub(super) fn new(server: &'a Server, port: u16, context: SiteContext<'a>) -> Self {
        let mut member = Self {
            server,
            addresses: Vec::new(),
            port: server.port(port),
            node: None,
            role: None,
            runs_router: None,
            is_idle: server.options.is_disabled || server.options.has_no_weight,
            lacks_service: false,
            is_marked_down: false,
            takes_traffic: false,
            fault: None,
        };
        match &server.host {
            Some(Host::Address(address)) => member.addresses.push(*address),
            Some(Host::Name(name)) => member.resolve(name, context),
            None => {}
        }
        if let SiteContext::Cluster(site, entrance) = context {
            member.identify(site, entrance);
        }
        member
    }

    fn resolve(&mut self, name: &str, context: SiteContext) {
        let lookup = context.look_up(name);
        self.addresses = lookup.found().to_vec();
        // The balancer's search list completes a name that has no domain.
        if lookup.answer != Answer::Absent || !name.contains('.') {
            return;
        }
        self.is_idle |= !self.server.must_resolve();
        if self.server.must_resolve() {
            self.fault = Some(unresolved_name(name, &self.server.at));
        }
    }

    fn identify(&mut self, site: &'a ClusterSite, entrance: &Entrance) {
        let mut addresses = self.addresses.iter();
        let by_address = addresses.find_map(|&address| site.node_at(address));
        self.node =
            by_address.or_else(|| site.node_named(self.name()?).filter(|node| self.is(node)));
        let of_node = self.node.and_then(|node| node.role);
        let of_label = role_suggested_by(&self.server.name);
        let is_known_elsewhere = self.is_listed_node();
        // The bootstrap machine is often installed again as a worker, at the same address.
        let is_reused = of_label == Some(Role::Bootstrap) && of_node == Some(Role::Compute);
        self.role = if is_reused && !entrance.service.is_for_routes() {
            of_label
        } else if is_known_elsewhere || site.needs.front != Front::Balancer {
            of_node
        } else {
            let of_name = self.name().and_then(role_suggested_by);
            of_name.or(of_label).or(of_node)
        };
        self.runs_router = match site.ocp4() {
            Some(_) => self
                .role
                .map(|role| site.needs.router_roles.contains(&role)),
            None => self.node.and_then(|node| node.runs_router),
        };
        self.lacks_service = if entrance.service.is_for_routes() {
            let may_get_router = site.needs.routers_may_move && self.role == Some(Role::Compute);
            self.runs_router == Some(false) && self.port == entrance.port && !may_get_router
        } else {
            self.role == Some(Role::Compute)
        };
    }

    pub(super) fn is(&self, node: &Node) -> bool {
        let mut addresses = self.addresses.iter();
        if addresses.any(|address| node.addresses.contains(address)) {
            return true;
        }
        let (Some(own), Some(other)) = (self.name(), node.name.as_deref()) else {
            return false;
        };
        let is_short_for = |short, long: &str| first_label(long) == short;
        own == other || is_short_for(own, other) || is_short_for(other, own)
    }

    /// Whether some file other than the balancer's says that it is a node.
    pub(super) fn is_listed_node(&self) -> bool {
        let origin = self.node.map(|node| node.origin);
        origin.is_some_and(|origin| origin != NodeOrigin::Balancer)
    }

    pub(super) fn is_role_stated(&self) -> bool {
        self.node.is_some_and(|node| !node.is_role_guessed)
    }

    /// The host name on its line.
    pub(super) fn name(&self) -> Option<&'a str> {
        match &self.server.host {
            Some(Host::Name(name)) => Some(name),
            _ => None,
        }
    }

    /// Whether it would serve a connection that it were sent.
    pub fn can_serve(&self) -> bool {
        !self.is_idle && !self.lacks_service && self.fault.is_none()
    }

    pub fn works(&self) -> bool {
        self.takes_traffic && self.can_serve()
    }

    /// Such as `192.168.10.21:6443`. The name stands in for an address that is not known.
    pub fn endpoint(&self) -> String {
        match self.addresses.first() {
            Some(&address) => SocketAddr::new(address, self.port).to_string(),
            None => format!("{}:{}", self.name().unwrap_or_default(), self.port),
        }
    }
}

/// The balancer's own /etc/hosts may still have the name.
pub(super) fn unresolved_name(name: &str, at: &Location) -> Fault {
    let fault = Fault::new(
        FaultKind::UnresolvedName,
        at,
        format!(
            "HAProxy does not start while {} has no address in DNS",
            quote(name)
        ),
        "correct the name or add its record; with `init-addr last,libc,none`, HAProxy starts \
         without that server",
    );
    fault.about(name).with(Effect::ProbablyBreaks)
}
