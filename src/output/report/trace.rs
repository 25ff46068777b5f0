//! `trace`: one connection, stage by stage.

use serde::Serialize;

use super::Palette;
use crate::diagnostic::prose::{count, printable};
use crate::firewall::{Rule, Verdict};
use crate::flows::{self, Evaluation, Miss, NearMiss, PassedOver, StageKind, Step, Trace};
use crate::net::Names;
use crate::source::Shown;

const MOST_MISSES: usize = 8;

#[derive(Serialize, schemars::JsonSchema)]
pub struct Report<'a> {
    verdict: Verdict,
    route: flows::Route,
    what_if: bool,
    steps: Vec<Row<'a>>,
    not_checked: &'a [String],
}

#[derive(Serialize, schemars::JsonSchema)]
struct Row<'a> {
    stage: super::StageId,
    verdict: Verdict,
    rule: Option<&'a str>,
    rule_id: Option<String>,
    why: Option<&'a str>,
    near_misses: Vec<MissRow>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct MissRow {
    rule: String,
    why: String,
}

fn near_misses(step: &Step) -> Vec<NearMiss> {
    step.evaluation
        .iter()
        .filter(|_| step.verdict != Verdict::Allow)
        .flat_map(|evaluation| evaluation.near_misses())
        .collect()
}

pub fn json(trace: &Trace) -> anyhow::Result<String> {
    let steps = trace.steps().map(|step| Row {
        stage: super::StageId(step.stage.id),
        verdict: step.verdict,
        rule: step.rule.as_ref().map(|rule| &*rule.name),
        rule_id: step.rule.as_ref().map(|rule| Shown::new(&rule.id).into()),
        why: step.why.as_deref(),
        near_misses: near_misses(step)
            .into_iter()
            .take(MOST_MISSES)
            .map(|miss| MissRow {
                rule: miss.rule.name.to_string(),
                why: miss.describe(),
            })
            .collect(),
    });
    super::json(Report {
        verdict: trace.path.verdict(),
        route: trace.flow.route,
        what_if: trace.is_what_if,
        steps: steps.collect(),
        not_checked: &trace.caveats,
    })
}

pub fn text(trace: &Trace, palette: Palette) -> String {
    let flow = &trace.flow;
    let mut text = trace
        .cluster
        .map(|cluster| palette.heading(&cluster.identity()) + "\n")
        .unwrap_or_default();
    text += &palette.bold(&printable(&format!(
        "{} -> {}, {}",
        flow.from,
        flow.to,
        flow.service()
    )));
    text += "\n";
    for step in trace.steps() {
        let cause = step.rule.as_deref().map_or_else(|| step.cause(), cited);
        text += &format!(
            "\n{}: {}, {}{}\n",
            step.stage.id,
            palette.verdict(step.verdict),
            if step.rule.is_some() || step.why.is_none() {
                "by "
            } else {
                ""
            },
            printable(&cause)
        );
        text.extend(
            details(step)
                .iter()
                .map(|line| format!("  {}\n", printable(line))),
        );
    }
    text += &format!(
        "\nverdict: {}{}\n",
        palette.verdict(trace.path.verdict()),
        if trace.is_what_if {
            ", as a what-if"
        } else {
            ""
        }
    );
    text.extend(
        trace
            .caveats
            .iter()
            .map(|caveat| format!("Not checked: {}.\n", printable(caveat))),
    );
    text
}

fn cited(rule: &Rule) -> String {
    rule.at
        .as_ref()
        .map_or_else(|| rule.to_string(), |at| format!("{rule} at {at}"))
}

fn details(step: &Step) -> Vec<String> {
    let mut lines = Vec::from_iter(step.why.clone().filter(|_| step.rule.is_some()));
    let Some(evaluation) = &step.evaluation else {
        return lines;
    };
    if step.stage.kind == StageKind::Firewall {
        lines.extend(order(step, evaluation));
    }
    let (asked, denied) = (
        &evaluation.query.packets,
        &evaluation.decision.whole.packets,
    );
    if step.verdict == Verdict::Deny
        && (&asked.source, &asked.destination) != (&denied.source, &denied.destination)
    {
        lines.push(format!(
            "denied from {} to {}",
            denied.source, denied.destination
        ));
    }
    if step.stage.selects_by_tag && step.verdict != Verdict::Allow {
        let is_ingress = step.stage.kind == StageKind::Ingress;
        lines.extend(
            (is_ingress && asked.sender != Names::nameless())
                .then(|| format!("the sender carries {}", flows::describe_tags(&asked.sender))),
        );
        lines.push(format!(
            "the {} carries {}",
            if is_ingress { "receiver" } else { "sender" },
            flows::describe_tags(&asked.target)
        ));
    }
    let mut misses = near_misses(step);
    // The order has shown those that come before the deciding rule.
    misses.retain(|miss| step.stage.kind != StageKind::Firewall || miss.miss == Miss::Outranked);
    lines.extend(
        misses
            .iter()
            .take(MOST_MISSES)
            .map(|miss| format!("near miss: {} {}", miss.rule, miss.describe())),
    );
    lines.extend((misses.len() > MOST_MISSES).then(|| {
        format!(
            "and {} further off",
            count(misses.len() - MOST_MISSES, "rule")
        )
    }));
    lines
}

/// The rules in the order in which they are tried, up to the deciding one. In a long list, the far-off ones are folded.
fn order(step: &Step, evaluation: &Evaluation) -> Vec<String> {
    const FEW: usize = 6;
    let passed = evaluation.passed_over();
    let close = passed.iter().filter(|each| each.why.is_some()).count();
    let (mut lines, mut folded, mut seen) = (vec!["tried in this order:".to_owned()], 0, 0);
    let fold = |folded: &mut usize| {
        Some(std::mem::take(folded))
            .filter(|&rules| rules > 0)
            .map(|rules| format!("  ({} further off)", count(rules, "rule")))
    };
    for PassedOver { rule, why } in &passed {
        seen += usize::from(why.is_some());
        // Of many that come close, the last are the nearest to the decision.
        if passed.len() > FEW && (why.is_none() || close - seen >= 2 * MOST_MISSES) {
            folded += 1;
            continue;
        }
        lines.extend(fold(&mut folded));
        lines.push(format!(
            "  {:5} {rule} {}",
            rule.action.name(),
            why.as_deref().unwrap_or("is for other traffic")
        ));
    }
    lines.extend(fold(&mut folded));
    let outcome = if step.verdict == Verdict::Unknown {
        "may decide"
    } else {
        "decides"
    };
    lines.push(
        step.rule
            .as_ref()
            .map_or("  deny  the default decides".to_owned(), |rule| {
                format!("  {:5} {rule} {outcome}", rule.action.name())
            }),
    );
    lines
}
