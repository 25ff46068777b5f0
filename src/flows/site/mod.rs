//! Adds what the site's own DNS, proxy and load balancer decide to a flow's path.

mod balancer;
mod dns;
mod proxy;

use std::net::IpAddr;

use super::{Flow, FlowPath, Peer, Route, Step, TraceRequest};
use crate::formats::settings::Site;
use crate::net::{Addresses, Endpoint, Host, Ports, Protocol};
use crate::site::needs::Entrance;
use crate::site::{ClusterSite, SiteServers};

/// A connection that `trace` follows through the site's files when there is no cluster.
pub struct LoneConnection<'a> {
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

/// `request` is set if the user of `trace` described the flow.
pub fn add_steps(
    path: &mut FlowPath,
    flow: &Flow,
    site: &ClusterSite,
    request: Option<&TraceRequest>,
) {
    if site.servers.is_empty() {
        return;
    }
    if flow.route == Route::Proxy {
        if let Some(to_proxy) = flow.first_hop() {
            path.to_proxy
                .splice(..0, dns::step(site, &to_proxy, request));
        }
        path.steps
            .splice(..0, proxy::rules_step(site, flow, request));
    } else {
        path.steps.splice(..0, dns::step(site, flow, request));
    }
    if flow.is_to_proxy() {
        path.steps.extend(proxy::port_step(site, flow));
    }
    if let Some(entrance) = entrance_of(flow, site) {
        path.steps
            .extend(balancer::step(site, flow, &entrance, request));
    }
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
    let mut connection = LoneConnection {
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

/// The entrance of the cluster to which `flow` goes, under the name that the flow uses.
fn entrance_of(flow: &Flow, site: &ClusterSite) -> Option<Entrance> {
    let service = flow.entrance?;
    let mut entrance = site.needs.entrance(service)?.clone();
    if let Peer::Host(Host::Name(name)) = &flow.to {
        entrance.name.clone_from(name);
    }
    Some(entrance)
}
