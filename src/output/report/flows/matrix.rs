//! The flow matrix: senders down, receivers across, and in each cell what does not pass.

use std::collections::BTreeSet;

use super::passes_unread_proxy;
use super::peer_group::PeerGroup;
use crate::cluster::role::Role;
use crate::firewall::Verdict;
use crate::flows::{Flow, FlowResult, Need, Step};
use crate::net::Services;
use crate::output::report::table::{Cell, Table};

const SENDERS: [PeerGroup; 5] = [
    PeerGroup::Role(Role::Bootstrap),
    PeerGroup::Role(Role::ControlPlane),
    PeerGroup::Role(Role::Compute),
    PeerGroup::Clients,
    PeerGroup::HealthChecks,
];

const RECEIVERS: [PeerGroup; 4] = [
    PeerGroup::Role(Role::Bootstrap),
    PeerGroup::Role(Role::ControlPlane),
    PeerGroup::Role(Role::Compute),
    PeerGroup::ExternalHosts,
];

/// Optional flows are left out, and so is a sender that has no others.
pub fn table(flows: &[FlowResult]) -> Table {
    let mut receivers = Vec::from(RECEIVERS);
    if !super::has_bootstrap(flows) {
        receivers.retain(|&receiver| receiver != PeerGroup::Role(Role::Bootstrap));
    }
    let mut header = vec!["from \\ to"];
    header.extend(receivers.iter().map(|receiver| receiver.name()));
    let mut table = Table::new(header);
    for sender in SENDERS {
        let by_receiver: Vec<_> = receivers
            .iter()
            .map(|&receiver| needed_between(flows, sender, receiver))
            .collect();
        if by_receiver.iter().all(Vec::is_empty) {
            continue;
        }
        let mut row = vec![Cell::plain(sender.name())];
        row.extend(by_receiver.iter().map(|flows| cell(flows)));
        table.rows.push(row);
    }
    table
}

fn needed_between(flows: &[FlowResult], from: PeerGroup, to: PeerGroup) -> Vec<&FlowResult> {
    flows
        .iter()
        .filter(|result| result.flow.need != Need::Optional)
        .filter(|result| PeerGroup::of_sender(&result.flow) == from)
        .filter(|result| PeerGroup::of_receiver(&result.flow) == to)
        .collect()
}

/// One line for each service that is denied or in doubt.
fn cell(flows: &[&FlowResult]) -> Cell {
    if flows.is_empty() {
        return Cell::plain("-");
    }
    let mut problems = BTreeSet::new();
    let mut has_unchecked = false;
    for result in flows {
        for step in deciding_steps(result) {
            problems.extend(problem_line(&result.flow, step));
        }
        has_unchecked |= result.path.verdict() == Verdict::Unchecked;
    }
    let mut lines = Vec::from_iter(problems);
    if has_unchecked {
        lines.push("unchecked".to_owned());
    } else if flows.iter().any(|result| passes_unread_proxy(result)) {
        lines.push("proxy unchecked".to_owned());
    }
    if lines.is_empty() {
        return Cell::plain("ok");
    }
    Cell {
        is_failure: flows
            .iter()
            .flat_map(|result| deciding_steps(result))
            .any(|step| step.verdict == Verdict::Deny),
        ..Cell::plain(lines.join("\n"))
    }
}

/// The step that decides at the firewalls, and the one that decides at the site's servers.
fn deciding_steps(result: &FlowResult) -> impl Iterator<Item = &Step> {
    let at_firewalls = result.deciding().into_iter();
    at_firewalls.chain(result.path.deciding_at_site())
}

fn problem_line(flow: &Flow, step: &Step) -> Option<String> {
    let all_services = || Services::on(flow.protocol, flow.ports.as_ref());
    match (step.verdict, &step.evaluation) {
        (Verdict::Allow | Verdict::Unchecked, _) => None,
        (Verdict::Unknown, _) => Some(format!("? {}", all_services())),
        (Verdict::Deny, None) => Some(format!("DENY {}", all_services())),
        (Verdict::Deny, Some(evaluation)) => {
            // The firewall may deny only some of the flow's ports.
            let denied = &evaluation.decision.whole.packets.services;
            Some(format!("DENY {denied}"))
        }
    }
}
