//! What holds for the firewalls of any cloud.

mod blocked_flow;
mod dead_rule;
mod release_dependent_flow;
mod stale_snapshot;

use std::collections::BTreeSet;

use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::diagnostic::prose;
use crate::flows::{FlowResult, Need, Peer, Step};
use crate::source::Location;

pub const CHECKS: &[super::Check] = &[
    blocked_flow::CHECK,
    release_dependent_flow::CHECK,
    dead_rule::CHECK,
    stale_snapshot::CHECK,
];

/// The line of the install-config that decides which rules the machines of `role` meet.
fn anchor(cluster: &Ocp4Cluster, role: Role) -> Location {
    if let Some(azure) = cluster.config.platform.azure() {
        return azure
            .outbound_type
            .given()
            .or(azure.virtual_network.given())
            .map_or(&azure.at, |field| &field.at)
            .clone();
    }
    let Some(gcp) = cluster.config.platform.gcp() else {
        return cluster.config.platform.at.clone();
    };
    let tags = crate::platform::gcp::user_tags(cluster, gcp, role);
    tags.first().map_or_else(
        || {
            gcp.network
                .given()
                .map_or(&gcp.at, |network| &network.at)
                .clone()
        },
        |tag| tag.at.named(&tags.at.path),
    )
}

/// A line for each purpose, with the part of it that is denied.
fn describe<'a>(denials: impl Iterator<Item = (&'a FlowResult, &'a Step)>) -> Vec<String> {
    let lines = denials.map(|(FlowResult { flow, .. }, step)| {
        let denied = step
            .evaluation
            .as_ref()
            .map(|evaluation| &evaluation.decision.whole.packets);
        let service = denied.map_or_else(|| flow.service(), |packets| packets.services.to_string());
        let from = match (&flow.from, denied) {
            (Peer::Range(_), Some(packets)) => packets.source.to_string(),
            (Peer::Clients, Some(packets))
                if step
                    .evaluation
                    .as_ref()
                    .is_some_and(|evaluation| evaluation.query.each_source) =>
            {
                format!("clients in {}", packets.source)
            }
            _ if flow.route == crate::flows::Route::Proxy => "the proxy".to_owned(),
            (from, _) => from.to_string(),
        };
        (
            (format!("{}, {service}", flow.purpose), flow.need),
            (
                (Some(&flow.from).filter(|_| from != "the proxy"), from),
                &flow.to,
            ),
        )
    });
    let by_sender = prose::gather(lines.map(|(what, (from, to))| ((what, to), from)));
    let by_receiver = prose::gather(
        by_sender
            .into_iter()
            .map(|((what, to), from)| ((what, BTreeSet::from_iter(from)), to)),
    );
    let line = |((what, need), ends): ((String, Need), Vec<String>)| {
        format!(
            "{what}: {}{}",
            ends.join("; "),
            if need == Need::Degraded {
                " (degraded)"
            } else {
                ""
            }
        )
    };
    let ends = by_receiver.into_iter().map(|((what, from), to)| {
        (
            what,
            format!(
                "{} -> {}",
                prose::and(from.iter().map(|(_, name)| name)),
                prose::and(to)
            ),
        )
    });
    prose::gather(ends).into_iter().map(line).collect()
}
