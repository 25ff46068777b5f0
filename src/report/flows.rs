//! `flows`, as a table and as JSON.

use serde::Serialize;

use super::{Palette, table};
use crate::cluster::Cluster;
use crate::flows::{self, Flow, Need, Peer, Route};
use crate::prose::printable;

pub struct ClusterFlows<'a> {
    pub cluster: &'a Cluster,
    pub flows: Vec<Flow>,
}

#[derive(Serialize)]
struct Row<'a> {
    cluster: &'a str,
    id: &'a str,
    purpose: &'a str,
    from: String,
    to: String,
    protocol: String,
    ports: Option<String>,
    need: Need,
    route: Route,
    verdict: &'static str,
    rule: Option<&'a str>,
    rule_id: Option<&'a str>,
    source: &'a str,
}

pub fn json(all: &[ClusterFlows]) -> anyhow::Result<String> {
    #[derive(Serialize)]
    struct Report<'a> {
        flows: Vec<Row<'a>>,
    }
    let rows = all.iter().flat_map(|each| {
        each.flows.iter().map(|flow| Row {
            cluster: &each.cluster.id,
            id: flow.id,
            purpose: flow.purpose,
            from: flow.from.to_string(),
            to: flow.to.to_string(),
            protocol: flow.protocol.to_string(),
            ports: flow.ports.as_ref().map(ToString::to_string),
            need: flow.need,
            route: flow.route,
            verdict: "unchecked",
            rule: None,
            rule_id: None,
            source: flow.source,
        })
    });
    super::json(Report { flows: rows.collect() })
}

pub fn text(all: &[ClusterFlows], palette: Palette) -> String {
    let section = |each: &ClusterFlows| {
        let mut text = palette.heading(each.cluster) + "\n";
        text += &table(["from", "to", "service", "need", "route", "verdict", "purpose"], rows(&each.flows));
        text += "\nnodes: control-plane and compute. all: those and bootstrap.\nNo firewall rules were read, so every verdict is `unchecked`.\n";
        text.extend(flows::gaps(each.cluster).iter().map(|gap| format!("Not listed: {}.\n", printable(&gap.why))));
        text
    };
    all.iter().map(section).collect::<Vec<_>>().join("\n")
}

/// One row for each run of flows that differ only in their senders, and then only in their receiving roles.
fn rows(flows: &[Flow]) -> Vec<[String; 7]> {
    let alike = |a: &Flow, b: &Flow| {
        (a.purpose, a.protocol, &a.ports, a.need, a.route) == (b.purpose, b.protocol, &b.ports, b.need, b.route)
    };
    let by_sender: Vec<_> = flows
        .chunk_by(|a, b| alike(a, b) && a.to == b.to)
        .map(|run| (names(run.iter().map(|flow| &flow.from)), &run[0]))
        .collect();
    let by_receiver =
        by_sender.chunk_by(|(from, a), (other, b)| from == other && alike(a, b) && matches!(a.to, Peer::Role(_)));
    let row = |run: &[(String, &Flow)]| {
        let ((from, flow), to) = (&run[0], names(run.iter().map(|(_, flow)| &flow.to)));
        [from, &to, &flow.service(), flow.need.name(), flow.route.name(), "unchecked", flow.purpose].map(str::to_owned)
    };
    by_receiver.map(row).collect()
}

fn names<'a>(peers: impl Iterator<Item = &'a Peer>) -> String {
    let names = peers.map(Peer::to_string).collect::<Vec<_>>().join("\n");
    names
        .replace("control-plane\ncompute", "nodes")
        .replace("bootstrap\nnodes", "all")
        .replace("bootstrap\n", "bootstrap, ")
}
