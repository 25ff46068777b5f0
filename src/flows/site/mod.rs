//! What the site's own DNS, proxy and load balancer decide about a flow.

mod balancer;
mod dns;
mod proxy;

use std::net::IpAddr;

use super::{Flow, Peer, Route, Step, TraceRequest};
use crate::formats::settings::Site;
use crate::net::{Addresses, Endpoint, Host, Ports, Protocol};
use crate::site::needs::Entrance;
use crate::site::{ClusterSite, SiteServers};

/// A connection that `trace` follows through the site's files when there is no cluster.
pub struct ConnectionWithoutCluster<'a> {
    pub servers: &'a SiteServers,
    pub settings: &'a Site,
    pub source: Addresses,
    pub host: &'a Host,
    /// The addresses of `host`. It is empty if they are not known.
    pub addresses: Vec<IpAddr>,
    pub port: u16,
    /// Set if it is an HTTP or HTTPS request.
    pub endpoint: Option<Endpoint>,
    pub proxy_user: Option<&'a str>,
}

/// The steps in the order in which the flow meets them. `request` is set if the user of `trace`
/// described the flow.
pub fn steps(flow: &Flow, site: &ClusterSite, request: Option<&TraceRequest>) -> Vec<Step> {
    let mut steps = Vec::new();
    // The sender of a proxied request looks up only the proxy.
    if let Some(first_hop) = flow.first_hop() {
        steps.extend(dns::step(site, &first_hop, request));
    }
    if flow.route == Route::Proxy {
        steps.extend(proxy::rules_step(site, flow, request));
    } else if flow.is_to_proxy() {
        steps.extend(proxy::port_step(site, flow));
    }
    if let Some(entrance) = entrance_of(flow, site) {
        steps.extend(balancer::step(site, flow, &entrance, request));
    }
    steps
}

/// The steps of a connection through the site's files alone.
pub fn steps_without_cluster(
    flow: &Flow,
    servers: &SiteServers,
    settings: &Site,
    request: &TraceRequest,
) -> Vec<Step> {
    let Peer::Host(host) = &flow.to else {
        return Vec::new();
    };
    let mut connection = ConnectionWithoutCluster {
        servers,
        settings,
        source: flow
            .from
            .stated_addresses()
            .unwrap_or_else(Addresses::private),
        host,
        addresses: Vec::from_iter(request.to_address()),
        port: flow
            .ports
            .as_ref()
            .and_then(Ports::single)
            .unwrap_or_default(),
        endpoint: flow.endpoint(),
        proxy_user: request.proxy_user.as_deref(),
    };
    let name_step = dns::step_without_cluster(&mut connection);
    // The proxy resolves the name itself, and makes a connection of its own.
    if let Some(step) = proxy::step_without_cluster(&connection) {
        return vec![step];
    }
    let mut steps = Vec::from_iter(name_step);
    if flow.protocol == Protocol::TCP {
        steps.extend(balancer::step_without_cluster(&connection));
    }
    steps
}

/// The entrance of the cluster to which `flow` goes, with the name and the port that the flow uses.
fn entrance_of(flow: &Flow, site: &ClusterSite) -> Option<Entrance> {
    let service = flow.entrance?;
    let mut entrance = site.needs.entrance(service)?.clone();
    if let Peer::Host(Host::Name(name)) = &flow.to {
        entrance.name.clone_from(name);
    }
    if let Some(port) = flow.ports.as_ref().and_then(Ports::single) {
        entrance.port = port;
    }
    Some(entrance)
}
