//! The report of `probe`, as a table and as JSON.

use schemars::JsonSchema;
use serde::Serialize;

use super::json_document::{self, GapRow};
use super::table::{Cell, Table};
use super::terminal::{Palette, not_checked_line};
use crate::diagnostic::prose::{self, count, group_by_key, printable};
use crate::firewall::Verdict;
use crate::flows::{Flow, Need, Route};
use crate::live::probe::plan::{ProbeAnswer, ProbeOutcome, ProbePlan, ProbeTarget};

const VIEW_CAVEAT: &str = "This is the view from this host, not from a node: \
    the proxy and the firewalls may treat the nodes' addresses differently.";

/// If more endpoints than this fail for one reason, they are only counted.
const MOST_ENDPOINTS_NAMED: usize = 3;

/// A plan, and one answer for each of its targets.
pub type ProbeRun<'a> = (ProbePlan<'a>, Vec<ProbeAnswer>);

#[derive(Serialize, JsonSchema)]
pub struct ProbeReport<'a> {
    view: &'a str,
    flows: Vec<ProbedFlowRow<'a>>,
    not_checked: Vec<GapRow<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Row")]
struct ProbedFlowRow<'a> {
    cluster: &'a str,
    id: &'a str,
    purpose: &'a str,
    from: String,
    to: String,
    protocol: String,
    ports: String,
    need: Need,
    route: Route,
    verdict: Verdict,
    /// Always null: a proxy does not say which of its rules decided.
    rule: Option<&'a str>,
    outcome: ProbeOutcome,
    why: &'a str,
    help: Option<&'a str>,
}

pub fn json(clusters: &[ProbeRun]) -> anyhow::Result<String> {
    let mut flows = Vec::new();
    let mut not_checked = Vec::new();
    for (plan, answers) in clusters {
        for (target, answer) in plan.targets.iter().zip(answers) {
            for flow in &target.flows {
                flows.push(ProbedFlowRow::new(plan.cluster.id, flow, target, answer));
            }
        }
        for gap in &plan.gaps {
            not_checked.push(GapRow::new(Some(plan.cluster.id), gap));
        }
    }
    json_document::render(ProbeReport {
        view: VIEW_CAVEAT,
        flows,
        not_checked,
    })
}

impl<'a> ProbedFlowRow<'a> {
    fn new(cluster: &'a str, flow: &Flow, target: &ProbeTarget, answer: &'a ProbeAnswer) -> Self {
        Self {
            cluster,
            id: flow.id,
            purpose: flow.purpose,
            from: flow.from.to_string(),
            to: flow.to.to_string(),
            protocol: flow.protocol.to_string(),
            ports: target.endpoint.port.to_string(),
            need: flow.need,
            route: flow.route,
            verdict: answer.outcome.verdict(),
            rule: None,
            outcome: answer.outcome,
            why: &answer.why,
            help: answer.outcome.remedy(),
        }
    }
}

pub fn text(clusters: &[ProbeRun], palette: Palette) -> String {
    let mut text = String::new();
    for (plan, answers) in clusters {
        text += &palette.heading(&plan.cluster);
        text += &format!("\n{}\n", endpoint_table(plan, answers).into_text());
        text += &explain_failures(plan, answers, palette);
        for gap in &plan.gaps {
            text += &not_checked_line(&gap.why);
        }
        text += &totals(answers);
        text += "\n";
    }
    text + VIEW_CAVEAT + "\n"
}

fn endpoint_name(target: &ProbeTarget) -> String {
    format!("{}:{}", target.endpoint.host, target.endpoint.port)
}

fn endpoint_table(plan: &ProbePlan, answers: &[ProbeAnswer]) -> Table {
    let mut table = Table::new(["endpoint", "need", "route", "result", "purpose"]);
    for (target, answer) in plan.targets.iter().zip(answers) {
        let route = match target.proxy {
            Some(_) => Route::Proxy,
            None => Route::Direct,
        };
        let purpose = target.flows.first().map_or("", |flow| flow.purpose);
        table.rows.push(vec![
            Cell::plain(printable(&endpoint_name(target))),
            Cell::plain(target.need().name()),
            Cell::plain(route.name()),
            Cell::plain(answer.outcome.name()),
            Cell::plain(printable(purpose)),
        ]);
    }
    table
}

/// A paragraph for each outcome that has a remedy, with a line for each reason.
fn explain_failures(plan: &ProbePlan, answers: &[ProbeAnswer], palette: Palette) -> String {
    let probes = plan.targets.iter().zip(answers);
    let by_outcome =
        group_by_key(probes.map(|(target, answer)| (answer.outcome, (&answer.why, target))));
    let mut text = String::new();
    for (outcome, reasons) in by_outcome {
        let Some(remedy) = outcome.remedy() else {
            continue;
        };
        text += &format!("{}\n", palette.bold(outcome.name()));
        for (why, targets) in group_by_key(reasons.into_iter()) {
            let endpoints = if targets.len() > MOST_ENDPOINTS_NAMED {
                count(targets.len(), "endpoint")
            } else {
                prose::and(targets.into_iter().map(endpoint_name))
            };
            text += &format!("  {}\n", printable(&format!("{endpoints}: {why}")));
        }
        text += &format!("  help: {remedy}\n\n");
    }
    text
}

fn totals(answers: &[ProbeAnswer]) -> String {
    let reachable = count_with_verdict(answers, Verdict::Allow);
    let failed = count_with_verdict(answers, Verdict::Deny);
    let not_up = count_with_verdict(answers, Verdict::Unknown);
    format!(
        "{reachable} reachable, {failed} failed, {not_up} allowed but not up before the install.\n"
    )
}

fn count_with_verdict(answers: &[ProbeAnswer], verdict: Verdict) -> usize {
    answers
        .iter()
        .filter(|answer| answer.outcome.verdict() == verdict)
        .count()
}
