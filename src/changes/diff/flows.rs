//! Compares the verdicts that one cluster's flows have in two runs.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::checks::JudgedFlow;
use crate::checks::tracked_flows::flow_id;
use crate::firewall::Verdict;
use crate::flows::{Flow, Need};

pub struct FlowChange {
    pub kind: FlowChangeKind,
    pub flow: Flow,
    /// `None` if the cluster did not need the flow.
    pub before: Option<Verdict>,
    pub after: Verdict,
    /// The rule or the line that let a broken flow pass before, or that lets a mended one pass now.
    pub allowed_by: Option<String>,
}

// The doc comments appear in the JSON schema.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FlowChangeKind {
    /// It is denied, and was not.
    Broken,
    /// It was allowed or denied, and is now unknown or not judged.
    LostVerdict,
    /// The cluster did not need it before, and it is unknown or not judged.
    NewlyNeeded,
    /// It was denied, and is allowed.
    Mended,
}

impl FlowChangeKind {
    /// In the order in which reports show them.
    pub const ALL: [Self; 4] = [
        Self::Broken,
        Self::LostVerdict,
        Self::NewlyNeeded,
        Self::Mended,
    ];
}

pub fn compare(old: &[JudgedFlow], new: &[JudgedFlow]) -> Vec<FlowChange> {
    // Most clusters of a fleet need the same flows as before, and then in the same order.
    let is_same = |(a, b): (&JudgedFlow, &JudgedFlow)| is_same_flow(&a.flow, &b.flow);
    if old.len() == new.len() && old.iter().zip(new).all(is_same) {
        let pairs = old.iter().zip(new);
        return pairs
            .filter_map(|(old, new)| change(Some(old), new))
            .collect();
    }

    let old_by_id: HashMap<_, _> = old.iter().map(|old| (flow_id(&old.flow), old)).collect();
    let mut changes = Vec::new();
    for new in new {
        let old = old_by_id.get(&flow_id(&new.flow));
        changes.extend(change(old.copied(), new));
    }
    changes
}

fn is_same_flow(a: &Flow, b: &Flow) -> bool {
    a.id == b.id
        && a.from == b.from
        && a.to == b.to
        && a.protocol == b.protocol
        && a.ports == b.ports
        && a.route == b.route
}

fn change(old: Option<&JudgedFlow>, new: &JudgedFlow) -> Option<FlowChange> {
    use Verdict::{Allow, Deny, Unchecked, Unknown};

    let before = old.map(|old| old.verdict);
    let kind = match (before, new.verdict) {
        // An optional flow gets no finding, so it matters only if it worked before.
        (None | Some(Unknown | Unchecked), _) if new.flow.need == Need::Optional => return None,
        (None | Some(Allow | Unknown | Unchecked), Deny) => FlowChangeKind::Broken,
        (Some(Allow | Deny), Unknown | Unchecked) => FlowChangeKind::LostVerdict,
        (None, Unknown | Unchecked) => FlowChangeKind::NewlyNeeded,
        (Some(Deny), Allow) => FlowChangeKind::Mended,
        _ => return None,
    };
    let allowed_by = match (kind, old) {
        (FlowChangeKind::Broken, Some(old)) => what_allows(old, new),
        (FlowChangeKind::Mended, Some(old)) => what_allows(new, old),
        _ => None,
    };
    Some(FlowChange {
        kind,
        flow: new.flow.clone(),
        before,
        after: new.verdict,
        allowed_by,
    })
}

/// What lets the flow pass in one run, at the stage that denies it in the other.
fn what_allows(allowed: &JudgedFlow, denied: &JudgedFlow) -> Option<String> {
    allowed.what_allows_at(denied.deciding_stage?)
}
