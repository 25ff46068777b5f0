//! The step in which the sender of a flow looks up its destination.

use std::net::IpAddr;

use super::ConnectionWithoutCluster;
use crate::diagnostic::Severity;
use crate::diagnostic::prose::{self, quote};
use crate::firewall::Verdict;
use crate::flows::{Flow, Peer, Step, TraceRequest, stage};
use crate::net::Host;
use crate::site::ClusterSite;
use crate::site::dns::{Answer, Lookup, NameService};
use crate::site::needs::{Entrance, Front};
use crate::site::records::{Records, is_left_to_cloud};

/// Returns `None` if no DNS file was supplied, or if the flow does not depend on the site's DNS.
pub fn step(site: &ClusterSite, flow: &Flow, request: Option<&TraceRequest>) -> Option<Step> {
    if site.servers.dns.is_empty() {
        return None;
    }
    if let Some(entrance) = super::entrance_of(flow, site) {
        if flow.from.role().is_some() && !entrance.nodes_ask_site {
            let why = format!("the nodes answer {} themselves", quote(&entrance.name));
            let mut step = Step::with_reason(&stage::DNS, Verdict::Allow, why);
            step.addresses = entrance.virtual_ips.iter().map(|ip| ip.value).collect();
            return Some(step);
        }
        return Some(to_entrance(site, flow, &entrance));
    }

    let Peer::Host(Host::Name(name)) = &flow.to else {
        return None;
    };
    let name = name.trim_end_matches('.');
    if is_left_to_cloud(site, name) {
        return None;
    }
    let lookup = site.look_up(name);
    let is_left_to_upstream =
        lookup.answer == Answer::NotCovered && (flow.is_public || site.needs.front == Front::Cloud);
    let is_answered_elsewhere = flow.via.is_some() || name.starts_with("*.");
    if is_answered_elsewhere || (is_left_to_upstream && request.is_none()) {
        return None;
    }
    let mut step = of_lookup(name, &lookup);
    if site.are_local_to_sender(lookup.found()) {
        step.verdict = Verdict::Deny;
        step.why = Some(format!("{} leads to a loopback address", quote(name)));
    }
    Some(step)
}

/// A name that resolves is still denied if it is sure to lead to the wrong place.
fn to_entrance(site: &ClusterSite, flow: &Flow, entrance: &Entrance) -> Step {
    let mut step = of_lookup(&entrance.name, &site.look_up(&entrance.name));
    let records = Records::in_files(site);
    let faults = match flow.to {
        Peer::Host(_) => records.faults_of_name(entrance),
        _ => records.faults_of_entrance(entrance),
    };
    let mut faults = faults.into_iter();
    if let Some(error) = faults.find(|fault| fault.severity == Severity::Error) {
        step.verdict = Verdict::Deny;
        step.why = Some(error.message);
        step.line = error.line;
    }
    step
}

/// Also gives the connection its addresses, unless the user has given them.
pub fn step_without_cluster(connection: &mut ConnectionWithoutCluster) -> Option<Step> {
    let Host::Name(name) = connection.host else {
        return None;
    };
    if !connection.addresses.is_empty() {
        return None;
    }
    connection.addresses = connection.settings.single_addresses(name);
    let dns = &connection.servers.dns;
    if dns.is_empty() || !connection.addresses.is_empty() {
        return None;
    }
    let lookup = dns.addresses(name.trim_end_matches('.'), &connection.source);
    connection.addresses = lookup.found().to_vec();
    Some(of_lookup(name, &lookup))
}

fn of_lookup(name: &str, lookup: &Lookup<IpAddr>) -> Step {
    let name = quote(name);
    let (verdict, why) = match &lookup.answer {
        Answer::Found(addresses) => (
            Verdict::Allow,
            format!("{name} is {}", prose::and(addresses)),
        ),
        Answer::Absent => (Verdict::Deny, format!("{name} has no address")),
        Answer::Broken(why) => (Verdict::Deny, why.clone()),
        Answer::Unknown(why) => (Verdict::Unknown, why.clone()),
        Answer::NotCovered => (
            Verdict::Unknown,
            format!(
                "the DNS files do not cover {name}, so an upstream server may know it; supply its \
                 zone, or put it under `site.addresses` in shiftcheck.yaml"
            ),
        ),
    };
    let mut step = Step::with_reason(&stage::DNS, verdict, why);
    if let Some(at) = &lookup.at {
        step = step.decided_at(at);
    }
    step.addresses = lookup.found().to_vec();
    step
}
