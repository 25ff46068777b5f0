//! `flows`, as tables and as JSON.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Palette, table};
use crate::cluster::identity::Identity;
use crate::cluster::ocp3::AnsibleInstall;
use crate::cluster::role::Role;
use crate::diagnostic::Gap;
use crate::diagnostic::prose::{gather, printable};
use crate::firewall::{DecisionPart, Rule, Verdict};
use crate::flows::{FlowResult, FlowResults, Need, Peer, Route, ocp3};
use crate::net::Services;
use crate::project::{Cluster, Plan};
use crate::source::Shown;

pub(super) const MATRIX: [&str; 5] = [
    "from \\ to",
    "bootstrap",
    "control-plane",
    "compute",
    "named hosts",
];
pub(super) const COLUMNS: [&str; 8] = [
    "from", "to", "service", "need", "route", "verdict", "rule", "purpose",
];
pub(super) const LEGEND: &str =
    "nodes: control-plane and compute. all: those and bootstrap. A proxy's own rules are not read.";

/// A cluster's flows, and what could not be judged about them.
pub struct Listing<'a> {
    pub cluster: Identity<'a>,
    pub flows: Vec<FlowResult>,
    pub gaps: Vec<Gap>,
}

impl<'a> Listing<'a> {
    pub fn of(cluster: &'a Cluster) -> anyhow::Result<Self> {
        match &cluster.plan {
            Plan::Ocp4(ocp4) => Ok(Self::of_results(FlowResults::of(
                ocp4,
                &cluster.networks,
                &cluster.snapshots,
            )?)),
            Plan::Ocp3(install) => Ok(Self::of_install(install)),
        }
    }

    pub fn of_results(results: FlowResults<'a>) -> Self {
        Self {
            cluster: results.cluster.identity(),
            gaps: results.caveats(),
            flows: results.flows,
        }
    }

    fn of_install(install: &'a AnsibleInstall) -> Self {
        Self {
            cluster: install.identity(),
            flows: ocp3::required(install)
                .into_iter()
                .map(FlowResult::unchecked)
                .collect(),
            gaps: ocp3::gaps(install),
        }
    }
}

#[derive(Serialize, schemars::JsonSchema)]
pub(super) struct Row<'a> {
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
    stage: Option<super::StageId>,
    #[serde(flatten)]
    pub rule: Cited<'a>,
    pub why: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<PartRow<'a>>,
    source: &'a str,
}

#[derive(Serialize, schemars::JsonSchema)]
pub(super) struct Cited<'a> {
    pub rule: Option<&'a str>,
    rule_id: Option<String>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct PartRow<'a> {
    ports: Option<String>,
    sources: Vec<String>,
    destinations: Vec<String>,
    verdict: Verdict,
    #[serde(flatten)]
    rule: Cited<'a>,
}

fn cited(rule: Option<&Rule>) -> Cited<'_> {
    Cited {
        rule: rule.map(|rule| &*rule.name),
        rule_id: rule.map(|rule| Shown::new(&rule.id).into()),
    }
}

fn part(part: &DecisionPart) -> PartRow<'_> {
    let [sources, destinations] = [&part.packets.source, &part.packets.destination]
        .map(|set| set.cidrs().iter().map(ToString::to_string).collect());
    let ports = part
        .packets
        .services
        .by_protocol()
        .into_iter()
        .find_map(|(_, ports)| Some(ports?.to_string()));
    PartRow {
        ports,
        sources,
        destinations,
        verdict: part.verdict,
        rule: cited(part.rule.as_deref()),
    }
}

pub(super) fn row<'a>(cluster: &'a str, result: &'a FlowResult) -> Row<'a> {
    let (flow, step) = (
        &result.flow,
        result
            .path
            .deciding()
            .filter(|step| step.verdict != Verdict::Unchecked),
    );
    let parts = step
        .and_then(|step| step.evaluation.as_ref())
        .map(|evaluation| &evaluation.decision.parts)
        .filter(|parts| parts.len() > 1);
    Row {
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
        stage: step.map(|step| super::StageId(step.stage.id)),
        rule: cited(step.and_then(|step| step.rule.as_deref())),
        why: step.and_then(|step| step.why.as_deref()),
        parts: parts.into_iter().flatten().map(part).collect(),
        source: flow.source,
    }
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Report<'a> {
    what_if: bool,
    flows: Vec<Row<'a>>,
    not_checked: Vec<super::GapRow<'a>>,
}

pub fn json(all: &[Listing]) -> anyhow::Result<String> {
    let flows = all
        .iter()
        .flat_map(|each| each.flows.iter().map(|result| row(each.cluster.id, result)));
    let gaps = all.iter().flat_map(|each| {
        each.gaps
            .iter()
            .map(|gap| super::GapRow::new(Some(each.cluster.id), gap))
    });
    super::json(Report {
        what_if: all.iter().any(|each| each.cluster.is_what_if),
        flows: flows.collect(),
        not_checked: gaps.collect(),
    })
}

pub fn text(all: &[Listing], palette: Palette) -> String {
    let section = |Listing {
                       cluster,
                       flows,
                       gaps,
                   }: &Listing| {
        let is_checked = flows
            .iter()
            .any(|result| result.path.verdict() != Verdict::Unchecked);
        let mut text = palette.heading(cluster) + "\n";
        if is_checked {
            text += &table(MATRIX, matrix(flows));
            text += "\nRequired and degraded flows only. `ok`: all pass. `?`: not known.\n\n";
        }
        text += &table(COLUMNS, rows(flows));
        let has_bootstrap = flows
            .iter()
            .any(|result| result.flow.from == Peer::Role(Role::Bootstrap));
        text += &format!(
            "\nnodes: control-plane and compute.{}\n",
            if has_bootstrap {
                " all: those and bootstrap."
            } else {
                ""
            }
        );
        if !is_checked {
            text += "No firewall rules were read, so every verdict is `unchecked`.\n";
        } else if flows.iter().any(|result| result.flow.route == Route::Proxy) {
            text += "A proxied flow's verdict is the firewalls'; the proxy's own rules were not read.\n";
        }
        text.extend(
            gaps.iter()
                .map(|gap| format!("Not checked: {}.\n", printable(&gap.why))),
        );
        text
    };
    all.iter().map(section).collect::<Vec<_>>().join("\n")
}

/// Senders down, receivers across, and in each cell what does not pass.
pub(super) fn matrix(flows: &[FlowResult]) -> Vec<[String; 5]> {
    let side = |peer: &Peer| match peer {
        Peer::Role(role) => role.name(),
        Peer::Clients => "clients",
        Peer::Range(_) => "health checks",
        Peer::Host(_) => "named hosts",
    };
    let cell = |from: &str, to: &str| {
        let own = || {
            flows.iter().filter(|each| {
                each.flow.need != Need::Optional
                    && (side(&each.flow.from), side(&each.flow.to)) == (from, to)
            })
        };
        let failing = own().filter_map(|each| {
            let step = each
                .deciding()
                .filter(|step| step.verdict >= Verdict::Unknown)?;
            let denied = step
                .evaluation
                .as_ref()
                .filter(|_| step.verdict == Verdict::Deny)
                .map(|evaluation| evaluation.decision.whole.packets.services.clone());
            let services = denied
                .unwrap_or_else(|| Services::on(each.flow.protocol, each.flow.ports.as_ref()));
            Some(format!(
                "{} {services}",
                if step.verdict == Verdict::Deny {
                    "DENY"
                } else {
                    "?"
                }
            ))
        });
        let unchecked = own()
            .any(|each| each.path.verdict() == Verdict::Unchecked)
            .then(|| "unchecked".to_owned());
        let lines = BTreeSet::from_iter(failing).into_iter().chain(unchecked);
        match Vec::from_iter(lines).join("\n") {
            _ if own().next().is_none() => "-".to_owned(),
            lines if lines.is_empty() => "ok".to_owned(),
            lines => lines,
        }
    };
    let senders = Role::ALL
        .map(Role::name)
        .into_iter()
        .chain(["clients", "health checks"]);
    let rows = senders.map(|from| {
        MATRIX.map(|to| {
            if to == MATRIX[0] {
                from.to_owned()
            } else {
                cell(from, to)
            }
        })
    });
    rows.filter(|row| row[1..].iter().any(|cell| cell != "-"))
        .collect()
}

/// One row for the flows that differ only in their senders, and then only in their receiving roles.
pub(super) fn rows(flows: &[FlowResult]) -> Vec<[String; 8]> {
    let traits = |result: &FlowResult| {
        let (flow, step) = (
            &result.flow,
            result
                .path
                .deciding()
                .filter(|step| step.verdict != Verdict::Unchecked),
        );
        let rule = step.map_or("", |step| {
            step.rule.as_ref().map_or(
                if step.evaluation.is_some() {
                    "(default)"
                } else {
                    ""
                },
                |rule| &rule.name,
            )
        });
        [
            &flow.service(),
            flow.need.name(),
            flow.route.name(),
            result.path.verdict().name(),
            rule,
            flow.purpose,
        ]
        .map(printable)
    };
    let by_sender = gather(
        flows
            .iter()
            .map(|result| ((traits(result), &result.flow.to), &result.flow.from)),
    );
    let by_receiver = gather(
        by_sender
            .into_iter()
            .map(|((traits, to), from)| ((traits, from, to.role().is_none().then_some(to)), to)),
    );
    let row = |(([service, need, route, verdict, rule, purpose], from, _), to): (
        ([String; 6], Vec<&Peer>, _),
        Vec<&Peer>,
    )| {
        [
            names(&from),
            names(&to),
            service,
            need,
            route,
            verdict,
            rule,
            purpose,
        ]
    };
    by_receiver.into_iter().map(row).collect()
}

fn names(peers: &[&Peer]) -> String {
    let names = peers
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join("\n");
    names
        .replace("control-plane\ncompute", "nodes")
        .replace("bootstrap\nnodes", "all")
        .replace("bootstrap\n", "bootstrap, ")
}
