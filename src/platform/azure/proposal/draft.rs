//! The rules of a proposed collection: one for each purpose, with no host or source to spare.

use super::Leg;
use crate::diagnostic::prose::gather;
use crate::flows::proposal::Taken;
use crate::flows::{Flow, Peer};
use crate::net::{Addresses, Application, Names, Ports, Protocol};
use crate::platform::azure::RuleType;

pub struct Draft {
    pub name: String,
    pub purpose: &'static str,
    pub sources: Addresses,
    pub service: Service,
    /// Host names for an application rule, and CIDRs for a network rule.
    pub destinations: Vec<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Service {
    Web { is_https: bool, port: u16 },
    Network(Protocol, Option<Ports>),
}

impl Service {
    fn of(flow: &Flow, kind: RuleType) -> Self {
        match flow
            .ports
            .as_ref()
            .and_then(Ports::single)
            .filter(|_| kind == RuleType::Application)
        {
            Some(port) => Self::Web {
                is_https: flow.application == Application::Https,
                port,
            },
            None => Self::Network(flow.protocol, flow.ports.clone()),
        }
    }
}

pub(super) fn rules(legs: &[&Leg]) -> Vec<Draft> {
    let wants = legs.iter().flat_map(|leg| {
        let (flow, packets) = (&leg.result.flow, &leg.evaluation.query.packets);
        let destinations = match &flow.to {
            Peer::Host(host) if leg.kind == RuleType::Application => vec![host.to_string()],
            _ => packets
                .destination
                .cidrs()
                .iter()
                .map(ToString::to_string)
                .collect(),
        };
        destinations.into_iter().map(move |destination| {
            (
                (destination, Service::of(flow, leg.kind)),
                (flow, &packets.source),
            )
        })
    });
    // The flow with the most senders names the rule.
    let wants: Vec<_> = gather(wants)
        .into_iter()
        .filter_map(|(what, users)| {
            let (id, purpose) = gather(users.iter().map(|(flow, _)| ((flow.id, flow.purpose), ())))
                .into_iter()
                .max_by_key(|(_, uses)| uses.len())?
                .0;
            Some((
                what,
                id,
                purpose,
                Addresses::union(users.iter().map(|(_, sources)| *sources)),
            ))
        })
        .collect();
    let is_covered = |host: &String, service: &Service, sources: &Addresses| {
        let mut wider = wants.iter().filter(|((other, own), .., from)| {
            other != host && own == service && from.covers(sources)
        });
        wider.any(|((other, _), ..)| {
            other.starts_with('*') && Names::matching([other]).covers(&Names::host(host))
        })
    };
    let needed = wants
        .iter()
        .filter(|((host, service), .., sources)| !is_covered(host, service, sources));

    let mut taken = Taken::default();
    let by_purpose = gather(
        needed.map(|((destination, service), id, purpose, sources)| {
            ((*id, *purpose, service, sources), destination.clone())
        }),
    );
    let draft =
        |((id, purpose, service, sources), destinations): ((_, _, &Service, &Addresses), _)| {
            Draft {
                name: taken.name(id),
                purpose,
                sources: sources.clone(),
                service: service.clone(),
                destinations,
            }
        };
    by_purpose.into_iter().map(draft).collect()
}

impl Draft {
    pub fn sources(&self) -> Vec<String> {
        self.sources
            .cidrs()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    /// Why it opens more than its flows need.
    pub fn excess(&self) -> Option<String> {
        let wildcard = self
            .destinations
            .iter()
            .find(|host| host.starts_with('*'))?;
        Some(format!(
            "{} opens all of {wildcard}, because the real name is partly random",
            self.name
        ))
    }
}
