//! `trace`: one connection, stage by stage.

use serde::Serialize;

use super::Palette;
use crate::firewall::{Rule, Verdict};
use crate::flows::{self, NearMiss, Stage, Step, Trace};
use crate::prose::{count, printable};

const MOST_MISSES: usize = 8;

#[derive(Serialize)]
struct Report<'a> {
    verdict: Verdict,
    route: flows::Route,
    what_if: bool,
    steps: Vec<Row<'a>>,
    not_checked: &'a [String],
}

#[derive(Serialize)]
struct Row<'a> {
    stage: Stage,
    verdict: Verdict,
    rule: Option<&'a str>,
    rule_id: Option<&'a str>,
    why: Option<&'a str>,
    near_misses: Vec<Miss>,
}

#[derive(Serialize)]
struct Miss {
    rule: String,
    why: String,
}

fn near_misses(step: &Step) -> Vec<NearMiss> {
    step.trial.iter().filter(|_| step.verdict != Verdict::Allow).flat_map(|trial| trial.near_misses()).collect()
}

pub fn json(trace: &Trace) -> anyhow::Result<String> {
    let steps = trace.steps.iter().map(|step| Row {
        stage: step.stage,
        verdict: step.verdict,
        rule: step.rule.as_ref().map(|rule| rule.name.as_str()),
        rule_id: step.rule.as_ref().map(|rule| rule.id.as_str()),
        why: step.why.as_deref(),
        near_misses: near_misses(step)
            .into_iter()
            .take(MOST_MISSES)
            .map(|miss| Miss { rule: miss.rule.name.clone(), why: miss.why })
            .collect(),
    });
    super::json(Report {
        verdict: trace.verdict(),
        route: trace.flow.route,
        what_if: trace.is_what_if,
        steps: steps.collect(),
        not_checked: &trace.caveats,
    })
}

pub fn text(trace: &Trace, palette: Palette) -> String {
    let flow = &trace.flow;
    let mut text = trace.subject.map(|subject| palette.heading(&subject.cluster) + "\n").unwrap_or_default();
    text += &palette.bold(&printable(&format!("{} -> {}, {}", flow.from, flow.to, flow.service())));
    text += "\n";
    for step in &trace.steps {
        let cause = step.rule.as_deref().map_or_else(|| step.cause(), cited);
        text += &format!(
            "\n{}: {}, {}{}\n",
            step.stage.name(),
            palette.verdict(step.verdict),
            if step.rule.is_some() || step.why.is_none() { "by " } else { "" },
            printable(&cause)
        );
        text.extend(details(step).iter().map(|line| format!("  {}\n", printable(line))));
    }
    text += &format!(
        "\nverdict: {}{}\n",
        palette.verdict(trace.verdict()),
        if trace.is_what_if { ", as a what-if" } else { "" }
    );
    text.extend(trace.caveats.iter().map(|caveat| format!("Not checked: {}.\n", printable(caveat))));
    text
}

fn cited(rule: &Rule) -> String {
    rule.at.as_ref().map_or_else(|| rule.to_string(), |at| format!("{rule} at {at}"))
}

fn details(step: &Step) -> Vec<String> {
    let mut lines = Vec::from_iter(step.why.clone().filter(|_| step.rule.is_some()));
    let Some(trial) = step.trial.as_ref().filter(|_| step.verdict != Verdict::Allow) else { return lines };
    let (asked, denied) = (&trial.query.packets, &trial.decision.whole.packets);
    if step.verdict == Verdict::Deny && (&asked.source, &asked.destination) != (&denied.source, &denied.destination) {
        lines.push(format!("denied from {} to {}", denied.source, denied.destination));
    }
    if step.stage == Stage::GcpIngress && asked.sender != crate::net::Names::nameless() {
        lines.push(format!("the sender carries {}", flows::symbols(&asked.sender)));
    }
    lines.push(format!(
        "the {} carries {}",
        if step.stage == Stage::GcpIngress { "receiver" } else { "sender" },
        flows::symbols(&asked.target)
    ));
    let misses = near_misses(step);
    lines.extend(misses.iter().take(MOST_MISSES).map(|miss| format!("near miss: {} {}", miss.rule, miss.why)));
    lines.extend(
        (misses.len() > MOST_MISSES).then(|| format!("and {} further off", count(misses.len() - MOST_MISSES, "rule"))),
    );
    lines
}
