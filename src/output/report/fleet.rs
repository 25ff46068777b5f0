//! The table of clusters, for every format of `check` that has one.

use super::table::{Cell, Table};
use crate::checks::{CheckResults, FindingsAndGaps, ReportPart, Threshold};
use crate::cluster::identity::Identity;
use crate::diagnostic::Severity;
use crate::diagnostic::prose::printable;

const HEADER: [&str; 6] = [
    "cluster",
    "name",
    "errors",
    "warnings",
    "not checked",
    "result",
];

/// Returns `None` unless there are several clusters.
pub fn table(results: &CheckResults, threshold: Threshold) -> Option<Table> {
    let mut table = Table::new(HEADER);
    for ReportPart { cluster, report } in &results.parts {
        if let Some(cluster) = cluster {
            table.rows.push(checked_row(cluster, report, threshold));
        }
    }
    for id in &results.unread_clusters {
        table.rows.push(unread_row(id));
    }
    table.rows.sort();
    (table.rows.len() > 1).then_some(table)
}

fn checked_row(cluster: &Identity, report: &FindingsAndGaps, threshold: Threshold) -> Vec<Cell> {
    let result = if report.fails(threshold) {
        Cell::failure("FAILED")
    } else {
        Cell::plain("passed")
    };
    vec![
        Cell::plain(printable(cluster.id)),
        Cell::plain(printable(&cluster.name)),
        Cell::plain(report.count(Severity::Error).to_string()),
        Cell::plain(report.count(Severity::Warning).to_string()),
        Cell::plain(report.not_checked.len().to_string()),
        result,
    ]
}

fn unread_row(cluster_id: &str) -> Vec<Cell> {
    vec![
        Cell::plain(printable(cluster_id)),
        Cell::plain(""),
        Cell::plain(""),
        Cell::plain(""),
        Cell::plain("all"),
        Cell::failure("NOT READ"),
    ]
}
