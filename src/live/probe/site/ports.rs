//! Opens a TCP connection to each port by which the cluster is reached.
//!
//! A load balancer must listen before the install, though it has no member to pass the connection
//! to. A virtual IP and a node listen only later.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use tokio::net::TcpStream;

use super::answers::{RealAnswers, all_of};
use super::{SiteFinding, SiteOutcome, SiteResults, SiteTest, SiteTestKind};
use crate::diagnostic::Severity;
use crate::diagnostic::prose::{self, quote};
use crate::net::Addresses;
use crate::site::ClusterSite;
use crate::site::dns::NameService;
use crate::site::needs::{Entrance, Front, Service};
use crate::site::nodes::is_node_name;
use crate::site::records::Records;

/// Of a name with more addresses than this, only the first are tried.
const MAX_ADDRESSES_TRIED: usize = 8;

/// One port of one entrance.
pub struct PortTarget<'a> {
    entrance: &'a Entrance,
    listeners: Vec<Listener>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Listener {
    address: SocketAddr,
    /// The site provides it, so it should be there before the install.
    is_balancer: bool,
}

pub fn targets<'a>(
    site: &'a ClusterSite,
    records: &Records,
    answers: &RealAnswers,
) -> Vec<PortTarget<'a>> {
    let mut targets: Vec<PortTarget> = Vec::new();
    for entrance in &site.needs.entrances {
        let mut listeners = Vec::new();
        for address in addresses_of(entrance, records) {
            let is_balancer = site.needs.front == Front::Balancer
                && !may_be_router_of_inventory(site, entrance)
                && !is_node(address, records, answers);
            listeners.push(Listener {
                address: SocketAddr::new(address, entrance.port),
                is_balancer,
            });
        }
        // `api` and `api-int` usually share their address.
        if targets.iter().all(|other| other.listeners != listeners) {
            targets.push(PortTarget {
                entrance,
                listeners,
            });
        }
    }
    targets
}

fn addresses_of(entrance: &Entrance, records: &Records) -> Vec<IpAddr> {
    let mut addresses = if entrance.needs_record() {
        records.look_up(&entrance.name).found().to_vec()
    } else {
        entrance.virtual_ips.iter().map(|ip| ip.value).collect()
    };
    addresses.retain(|&address| can_be_at_site(address));
    addresses.truncate(MAX_ADDRESSES_TRIED);
    addresses
}

/// The others would reach this host itself, or a service of its own link.
fn can_be_at_site(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => !address.is_unspecified() && !address.is_link_local(),
        IpAddr::V6(address) => !address.is_unspecified() && !address.is_unicast_link_local(),
    }
}

/// An inventory needs a balancer only for its API. The routers may hold an address themselves.
fn may_be_router_of_inventory(site: &ClusterSite, entrance: &Entrance) -> bool {
    site.ocp4().is_none() && entrance.service.is_for_routes()
}

/// Where no input lists the nodes, an address's PTR record may still show that it is one.
fn is_node(address: IpAddr, records: &Records, answers: &RealAnswers) -> bool {
    let lookup = answers.names(address, &Addresses::all());
    records.node_at(address).is_some() || lookup.found().iter().any(|name| is_node_name(name))
}

pub async fn add_tests(results: &mut SiteResults, targets: &[PortTarget<'_>], timeout: Duration) {
    let attempts = targets.iter().map(|target| {
        let listeners = target.listeners.iter();
        all_of(listeners.map(|listener| connect(listener.address, timeout)))
    });
    for (target, attempts) in targets.iter().zip(all_of(attempts).await) {
        let mut closed = Vec::new();
        for (listener, attempt) in target.listeners.iter().zip(attempts) {
            let test = test_of(target.entrance, listener, attempt);
            if test.outcome == SiteOutcome::Failed {
                closed.push(listener.address);
            }
            results.tests.push(test);
        }
        if !closed.is_empty() {
            results.findings.push(closed_port(target, &closed));
        }
    }
}

async fn connect(address: SocketAddr, timeout: Duration) -> io::Result<()> {
    match tokio::time::timeout(timeout, TcpStream::connect(address)).await {
        Ok(connection) => connection.map(drop),
        Err(_) => Err(io::Error::other(format!("no answer came in {timeout:?}"))),
    }
}

fn test_of(entrance: &Entrance, listener: &Listener, attempt: io::Result<()>) -> SiteTest {
    let purpose = entrance.service.description();
    let (outcome, why) = match attempt {
        Ok(()) => (SiteOutcome::Passed, format!("open, for {purpose}")),
        Err(_) if !listener.is_balancer => (
            SiteOutcome::NotUpYet,
            format!("the install brings up {purpose}"),
        ),
        Err(error) if entrance.service == Service::Ignition => (
            SiteOutcome::Undecided,
            format!("{error}; it need only be open to the nodes"),
        ),
        Err(error) => (SiteOutcome::Failed, error.to_string()),
    };
    SiteTest {
        kind: SiteTestKind::Port,
        subject: listener.address.to_string(),
        outcome,
        why,
    }
}

/// It is a warning if clients have another address to try, or lose only the plain HTTP routes.
fn closed_port(target: &PortTarget, closed: &[SocketAddr]) -> SiteFinding {
    let entrance = target.entrance;
    let is_required = entrance.service != Service::HttpRoutes;
    let severity = if is_required && closed.len() == target.listeners.len() {
        Severity::Error
    } else {
        Severity::Warning
    };
    SiteFinding {
        rule: "balancer-port-closed",
        severity,
        message: format!(
            "the load balancer takes no connection at {}, where {} leads for {}",
            prose::and(closed),
            quote(&entrance.name),
            entrance.service.description()
        ),
        help: format!(
            "have the balancer listen on port {} before the install, and open the firewall to it; \
             if the address is a node's, list that under `site.hosts` in shiftcheck.yaml",
            entrance.port
        ),
    }
}
