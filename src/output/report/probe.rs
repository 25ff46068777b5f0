//! `probe`, as a table and as JSON.

use serde::Serialize;

use super::{GapRow, Palette, table};
use crate::diagnostic::prose::{self, count, gather, printable};
use crate::firewall::Verdict;
use crate::flows::{Need, Route};
use crate::live::probe::plan::{ProbeAnswer, ProbeOutcome, ProbePlan, ProbeTarget};

const VIEW: &str = "This is the view from this host, not from a node: the proxy and the firewalls may treat the nodes' addresses otherwise.";

/// A plan, and one answer for each of its targets.
pub type Probed<'a> = (ProbePlan<'a>, Vec<ProbeAnswer>);

#[derive(Serialize, schemars::JsonSchema)]
pub struct Report<'a> {
    view: &'a str,
    flows: Vec<Row<'a>>,
    not_checked: Vec<GapRow<'a>>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Row<'a> {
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

pub fn json(all: &[Probed]) -> anyhow::Result<String> {
    let mut report = Report {
        view: VIEW,
        flows: Vec::new(),
        not_checked: Vec::new(),
    };
    for (plan, answers) in all {
        for (target, ProbeAnswer { outcome, why }) in plan.targets.iter().zip(answers) {
            report.flows.extend(target.flows.iter().map(|flow| Row {
                cluster: plan.cluster.id,
                id: flow.id,
                purpose: flow.purpose,
                from: flow.from.to_string(),
                to: flow.to.to_string(),
                protocol: flow.protocol.to_string(),
                ports: target.endpoint.port.to_string(),
                need: flow.need,
                route: flow.route,
                verdict: outcome.verdict(),
                rule: None,
                outcome: *outcome,
                why,
                help: outcome.words().1,
            }));
        }
        report.not_checked.extend(
            plan.gaps
                .iter()
                .map(|gap| GapRow::new(Some(plan.cluster.id), gap)),
        );
    }
    super::json(report)
}

pub fn text(all: &[Probed], palette: Palette) -> String {
    String::from_iter(
        all.iter()
            .map(|(plan, answers)| section(plan, answers, palette) + "\n"),
    ) + VIEW
        + "\n"
}

fn section(plan: &ProbePlan, answers: &[ProbeAnswer], palette: Palette) -> String {
    let tried = || plan.targets.iter().zip(answers);
    let name = |target: &ProbeTarget| format!("{}:{}", target.endpoint.host, target.endpoint.port);
    let row = |(target, answer): (&ProbeTarget, &ProbeAnswer)| {
        let route = if target.proxy.is_some() {
            Route::Proxy
        } else {
            Route::Direct
        };
        let purpose = target.flows.first().map_or("", |flow| flow.purpose);
        [
            &name(target),
            target.need().name(),
            route.name(),
            answer.outcome.words().0,
            purpose,
        ]
        .map(printable)
    };
    let mut text = palette.heading(&plan.cluster)
        + "\n"
        + &table(
            ["endpoint", "need", "route", "result", "purpose"],
            tried().map(row),
        )
        + "\n";

    let by_cause =
        gather(tried().map(|(target, answer)| ((answer.outcome, &answer.why), name(target))));
    for (outcome, causes) in gather(
        by_cause
            .into_iter()
            .map(|((outcome, why), names)| (outcome, (why, names))),
    ) {
        let (title, Some(remedy)) = outcome.words() else {
            continue;
        };
        text += &format!("{}\n", palette.bold(title));
        for (why, names) in causes {
            let names = if names.len() > 3 {
                count(names.len(), "endpoint")
            } else {
                prose::and(names)
            };
            text += &format!("  {}\n", printable(&format!("{names}: {why}")));
        }
        text += &format!("  help: {remedy}\n\n");
    }
    text.extend(
        plan.gaps
            .iter()
            .map(|gap| format!("Not checked: {}.\n", printable(&gap.why))),
    );
    let [reached, failed, later] =
        [Verdict::Allow, Verdict::Deny, Verdict::Unknown].map(|verdict| {
            answers
                .iter()
                .filter(|answer| answer.outcome.verdict() == verdict)
                .count()
        });
    text + &format!(
        "{reached} reachable, {failed} failed, {later} allowed but not up before the install.\n"
    )
}
