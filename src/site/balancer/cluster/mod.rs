//! What the supplied balancers do with the connections to one entrance of a cluster.
//!
//! The checks and the flows both ask [`judge`], so that they cannot disagree.

mod control_plane;
mod missing_port;
mod placement;
mod pools;
mod sender;

use std::net::IpAddr;

pub use sender::Sender;

use super::members::unresolved_name;
use super::{Connection, Effect, Fault, FaultKind, SiteContext, Traffic, Visit};
use crate::cluster::role::Role;
use crate::diagnostic::prose::{self, quote};
use crate::site::ClusterSite;
use crate::site::dns::Answer;
use crate::site::needs::{Entrance, Front, Service};
use crate::source::Location;

/// With more sections on a port, it takes an address to tell which is the cluster's.
const MAX_CANDIDATES: usize = 16;

/// All of it is empty if no supplied balancer is on the way.
#[derive(Default)]
pub struct Judgement<'a> {
    pub visits: Vec<Visit<'a>>,
    pub faults: Vec<Fault>,
    /// Why the connection needs no balancer.
    pub bypass: Option<String>,
}

/// What the sender connects to. Only the user of `trace` gives an address.
#[derive(Clone, Copy)]
pub enum Target {
    /// The entrance's name, wherever that leads.
    Name,
    NameAt(IpAddr),
    /// The sender then puts no name in its TLS hello.
    Address(IpAddr),
}

/// The connections of one sender to one entrance.
struct EntranceCheck<'a> {
    site: &'a ClusterSite<'a>,
    entrance: &'a Entrance,
    sender: &'a Sender,
    target: Target,
    /// Where they go. It is empty if that is not known.
    addresses: Vec<IpAddr>,
}

pub fn judge<'a>(
    site: &'a ClusterSite<'a>,
    entrance: &'a Entrance,
    sender: &'a Sender,
    target: Target,
) -> Judgement<'a> {
    let addresses = match target {
        Target::NameAt(address) | Target::Address(address) => vec![address],
        Target::Name if sender.is_node && !entrance.nodes_ask_site => {
            entrance.virtual_ips.iter().map(|ip| ip.value).collect()
        }
        Target::Name => site.addresses_at(entrance),
    };
    let check = EntranceCheck {
        site,
        entrance,
        sender,
        target,
        addresses,
    };
    check.judge()
}

impl<'a> EntranceCheck<'a> {
    fn judge(&self) -> Judgement<'a> {
        let mut judgement = Judgement::default();
        if let Some(why) = self.bypass() {
            if !self.site.servers.dns.is_empty() {
                judgement.bypass = Some(why);
            }
            return judgement;
        }
        // Whether those are the right nodes is a matter of the DNS records.
        if self.leads_to_nodes() {
            return judgement;
        }
        let mut has_listener = false;
        for address in self.addresses_to_try() {
            let Some(candidates) = self.candidates(address) else {
                judgement.faults.extend(self.too_many_candidates(address));
                return judgement;
            };
            has_listener |= !candidates.is_empty();
            let connection = self.connection(address);
            let visits = self.on_the_way(candidates, address);
            judgement
                .faults
                .extend(self.faults_of(&visits, &connection));
            judgement.visits.extend(visits);
        }
        if self.site.needs.front == Front::Balancer {
            if judgement.visits.is_empty() && has_listener {
                judgement.faults.extend(self.may_be_another_service());
            } else if judgement.visits.is_empty() {
                judgement.faults.extend(self.missing_port());
            } else {
                judgement.faults.extend(self.unserved_addresses());
            }
        }
        judgement
    }

    fn context(&self) -> SiteContext<'a> {
        SiteContext::Cluster(self.site, self.entrance)
    }

    fn addresses_to_try(&self) -> Vec<Option<IpAddr>> {
        if self.addresses.is_empty() {
            return vec![None];
        }
        self.addresses.iter().copied().map(Some).collect()
    }

    fn connection(&self, address: Option<IpAddr>) -> Connection<'a> {
        Connection {
            source: self.sender.source_towards(address),
            address,
            port: self.entrance.port,
            name: match self.target {
                Target::Name | Target::NameAt(_) => Some(&self.entrance.name),
                Target::Address(_) => None,
            },
            traffic: match self.entrance.service {
                Service::HttpRoutes => Traffic::PlainHttp,
                _ => Traffic::Tls,
            },
        }
    }

    /// A visit to each listener that would take the connection, were its balancer on the way.
    /// Returns `None` if there are too many.
    fn candidates(&self, address: Option<IpAddr>) -> Option<Vec<Visit<'a>>> {
        let context = self.context();
        let connection = self.connection(address);
        let mut visits = Vec::new();
        for balancer in &self.site.servers.balancers {
            let resolve = |name: &str| context.resolve(name);
            for listener in balancer.listeners_at(address, connection.port, resolve) {
                if visits.len() == MAX_CANDIDATES {
                    return None;
                }
                visits.push(Visit::new(balancer, listener, &connection, context));
            }
        }
        Some(visits)
    }

    fn too_many_candidates(&self, address: Option<IpAddr>) -> Option<Fault> {
        let mut balancers = self.site.servers.balancers.iter();
        let port = self.entrance.port;
        let first =
            balancers.find_map(|each| each.listeners_at(address, port, |_| Vec::new()).pop());
        Some(self.unknown_section(&first?.bind.at))
    }

    fn unknown_section(&self, at: &Location) -> Fault {
        let why = format!(
            "several sections listen on port {}, and it is not known which is this cluster's; \
             supply the DNS files, or put {} under `site.addresses` in shiftcheck.yaml",
            self.entrance.port,
            quote(&self.entrance.name)
        );
        Fault::undecided(at, why)
    }

    fn faults_of(&self, visits: &[Visit], connection: &Connection) -> Vec<Fault> {
        if let Some(fault) = shared_port(visits, connection.port) {
            return vec![fault];
        }
        let mut faults = Vec::new();
        for visit in visits {
            if let Some(fault) = visit.reason_not_to_judge() {
                faults.push(fault);
                continue;
            }
            for fault in &visit.faults {
                faults.extend(self.sender.reconsider(fault, visit, connection));
            }
            faults.extend(pools::faults(self.site, self.entrance, visit));
            faults.extend(self.unresolved_names(visit));
            faults.extend(visit.balancer.possible_refusal());
        }
        // Many keep a second file without the bootstrap machine, for after the install.
        let mut members = visits.iter().flat_map(|visit| &visit.members);
        if visits.len() > 1
            && members.any(|each| each.role == Some(Role::Bootstrap) && !each.is_idle)
        {
            faults.retain(|fault| fault.kind != FaultKind::NoBootstrap);
        }
        if let Some(first) = faults.first()
            && placement::serve_different_machines(visits)
        {
            return vec![self.unknown_section(&first.at)];
        }
        faults
    }

    /// One name that does not resolve stops HAProxy, whichever section it is in.
    fn unresolved_names(&self, visit: &Visit) -> Vec<Fault> {
        let domain = self.site.needs.cluster_domain.as_ref();
        let names = domain.and_then(|domain| visit.balancer.names_by_domain.get(&domain.value));
        let mut faults = Vec::new();
        let mut resolves_others = false;
        for name in names.into_iter().flatten() {
            match self.site.look_up(name).answer {
                Answer::Absent => faults.push(unresolved_name(name, &name.at)),
                Answer::Found(_) => resolves_others = true,
                _ => {}
            }
        }
        // The balancer plainly gets the cluster's names from DNS, and not from /etc/hosts.
        if resolves_others {
            for fault in &mut faults {
                fault.effect = Effect::Breaks;
            }
        }
        faults
    }
}

fn shared_port(visits: &[Visit], port: u16) -> Option<Fault> {
    for (index, second) in visits.iter().enumerate() {
        let shares = |first: &&Visit| {
            std::ptr::eq(first.balancer, second.balancer)
                && first.listener.shares_socket_with(second.listener)
                && first.reason_not_to_judge().is_none()
                && second.reason_not_to_judge().is_none()
        };
        let Some(first) = visits[..index].iter().find(shares) else {
            continue;
        };
        let sections = [first, second].map(|visit| visit.listener.frontend.title());
        let fault = Fault::new(
            FaultKind::SharedPort,
            &second.listener.bind.at,
            format!(
                "{} both listen on port {port}, and each gets a share of the connections",
                prose::and(sections)
            ),
            "remove one of the two, or give each an address of its own",
        );
        let fault = fault.related(&first.listener.bind.at, "the other `bind`");
        return Some(fault.about(port).with(Effect::MayBreak));
    }
    None
}
