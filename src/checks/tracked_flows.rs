//! Names a flow so that a baseline and `diff` recognise it in another run.

use crate::diagnostic::{DeniedPart, Severity, TrackedItem};
use crate::firewall::{Packets, Query};
use crate::flows::{Denial, Flow, Need, Route, Stage};

/// Such as `ignition: compute -> control-plane, tcp 22623`. Baselines store it, so it is made only
/// of what the JSON of `flows` promises to keep.
pub fn flow_id(flow: &Flow) -> String {
    let Flow { id, from, to, .. } = flow;
    let route = match flow.route {
        Route::Direct => "",
        Route::Proxy => ", proxied",
    };
    format!("{id}: {from} -> {to}, {}{route}", flow.service())
}

/// A flow that `stage` denies.
pub fn denied_at(stage: &Stage, flow: &Flow) -> TrackedItem {
    let Flow {
        purpose, from, to, ..
    } = flow;
    let mut line = format!("{purpose}, {}: {from} -> {to}", flow.service());
    if flow.route == Route::Proxy {
        line += ", through the proxy";
    }
    if flow.need == Need::Degraded {
        line += " (degraded)";
    }
    TrackedItem {
        subject: stage.id.to_owned(),
        flow: Some(flow_id(flow)),
        denied_part: DeniedPart::default(),
        line,
        severity: match flow.need {
            Need::Required => Severity::Error,
            Need::Degraded => Severity::Warning,
            Need::Optional => Severity::Note,
        },
    }
}

pub fn of_denials(denials: &[Denial]) -> Vec<TrackedItem> {
    let mut items = Vec::new();
    for Denial { flow, step } in denials {
        let mut item = denied_at(step.stage, flow);
        if let Some(evaluation) = &step.evaluation {
            item.denied_part = denied_part(&evaluation.query, &evaluation.decision.whole.packets);
        }
        items.push(item);
    }
    items
}

/// A flow that loses one more port or one more client is then no longer the one that was recorded.
fn denied_part(query: &Query, denied: &Packets) -> DeniedPart {
    let mut part = DeniedPart::default();
    if !denied.services.covers(&query.packets.services) {
        let first_protocol = denied.services.by_protocol().into_iter().next();
        part.ports = first_protocol.and_then(|(_, ports)| ports);
    }
    if query.each_source && !denied.source.covers(&query.packets.source) {
        part.sources = Some(denied.source.clone());
    }
    part
}

/// A flow that `input` was required to decide. Its senders and receivers count as one, because a
/// missing file leaves every flow undecided.
pub fn undecided_by(input: &str, flow: &Flow) -> TrackedItem {
    let subject = format!("{input}/{}/{}", flow.id, flow.service());
    TrackedItem::new(subject, flow.label())
}
