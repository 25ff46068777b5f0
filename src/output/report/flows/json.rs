//! `flows --format json`. The CSV export has the same rows.

use schemars::JsonSchema;
use serde::Serialize;

use super::{FlowListing, checked_deciding_step};
use crate::firewall::{DecisionPart, Rule, Verdict};
use crate::flows::{FlowResult, Need, Route, Step};
use crate::output::report::json_document::{self, GapRow, StageId};
use crate::source::{Location, Shown};

#[derive(Serialize, JsonSchema)]
pub struct FlowsReport<'a> {
    what_if: bool,
    flows: Vec<FlowRow<'a>>,
    not_checked: Vec<GapRow<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Row")]
pub struct FlowRow<'a> {
    pub cluster: &'a str,
    pub id: &'a str,
    pub purpose: &'a str,
    pub from: String,
    pub to: String,
    pub protocol: String,
    pub ports: Option<String>,
    pub need: Need,
    pub route: Route,
    pub verdict: Verdict,
    stage: Option<StageId>,
    #[serde(flatten)]
    pub decided_by: DecidingRule<'a>,
    pub why: Option<&'a str>,
    /// The `file:line` that decided, at a stage of the site's own servers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<PartRow<'a>>,
    source: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub struct DecidingRule<'a> {
    pub rule: Option<&'a str>,
    rule_id: Option<String>,
}

// Those ports and addresses of a flow that one rule decides.
#[derive(Serialize, JsonSchema)]
struct PartRow<'a> {
    ports: Option<String>,
    sources: Vec<String>,
    destinations: Vec<String>,
    verdict: Verdict,
    #[serde(flatten)]
    decided_by: DecidingRule<'a>,
}

pub fn render(listings: &[FlowListing]) -> anyhow::Result<String> {
    let mut flows = Vec::new();
    let mut not_checked = Vec::new();
    for listing in listings {
        for result in &listing.flows {
            flows.push(FlowRow::new(listing.cluster.id, result));
        }
        for gap in &listing.gaps {
            not_checked.push(GapRow::new(Some(listing.cluster.id), gap));
        }
    }
    json_document::render(FlowsReport {
        what_if: listings.iter().any(|listing| listing.cluster.is_what_if),
        flows,
        not_checked,
    })
}

impl<'a> FlowRow<'a> {
    pub fn new(cluster: &'a str, result: &'a FlowResult) -> Self {
        let flow = &result.flow;
        let step = checked_deciding_step(result);
        Self {
            cluster,
            id: flow.id,
            purpose: flow.purpose,
            from: flow.from.to_string(),
            to: flow.to.to_string(),
            protocol: flow.protocol.to_string(),
            ports: flow.ports.as_ref().map(ToString::to_string),
            need: flow.need,
            route: flow.route,
            verdict: result.path.verdict(),
            stage: step.map(|step| StageId(step.stage.id)),
            decided_by: DecidingRule::new(step.and_then(|step| step.rule.as_deref())),
            why: step.and_then(|step| step.why.as_deref()),
            line: step
                .and_then(|step| step.line.as_ref())
                .map(Location::file_and_line),
            parts: step.map(part_rows).unwrap_or_default(),
            source: flow.source,
        }
    }
}

/// Empty unless the flow was decided in several parts.
fn part_rows(step: &Step) -> Vec<PartRow<'_>> {
    match &step.evaluation {
        Some(evaluation) if evaluation.decision.parts.len() > 1 => {
            evaluation.decision.parts.iter().map(PartRow::new).collect()
        }
        _ => Vec::new(),
    }
}

impl<'a> PartRow<'a> {
    fn new(part: &'a DecisionPart) -> Self {
        let services = part.packets.services.by_protocol();
        let ports = services.into_iter().find_map(|(_, ports)| ports);
        let sources = part.packets.source.cidrs();
        let destinations = part.packets.destination.cidrs();
        Self {
            ports: ports.map(|ports| ports.to_string()),
            sources: sources.iter().map(ToString::to_string).collect(),
            destinations: destinations.iter().map(ToString::to_string).collect(),
            verdict: part.verdict,
            decided_by: DecidingRule::new(part.rule.as_deref()),
        }
    }
}

impl<'a> DecidingRule<'a> {
    fn new(rule: Option<&'a Rule>) -> Self {
        Self {
            rule: rule.map(|rule| &*rule.name),
            rule_id: rule.map(|rule| Shown::new(&rule.id).into()),
        }
    }
}
