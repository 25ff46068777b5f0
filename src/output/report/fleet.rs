//! The table of clusters, for every format that has one.

use crate::checks::{CheckResults, Threshold};
use crate::diagnostic::Severity;
use crate::diagnostic::prose::printable;

pub const HEADER: [&str; 6] = [
    "cluster",
    "name",
    "errors",
    "warnings",
    "not checked",
    "result",
];

/// `None` unless there are several.
pub fn rows(outcome: &CheckResults, threshold: Threshold) -> Option<Vec<[String; 6]>> {
    let checked = outcome.parts.iter().filter_map(|(cluster, part)| {
        let (cluster, result) = (
            cluster.as_ref()?,
            if part.fails(threshold) {
                "FAILED"
            } else {
                "passed"
            },
        );
        let [errors, warnings, gaps] = [
            part.count(Severity::Error),
            part.count(Severity::Warning),
            part.not_checked.len(),
        ]
        .map(|number| number.to_string());
        Some([cluster.id, &cluster.name, &errors, &warnings, &gaps, result].map(printable))
    });
    let unread = outcome
        .unread_clusters
        .iter()
        .map(|id| [id, "", "", "", "all", "NOT READ"].map(printable));
    let mut rows = Vec::from_iter(checked.chain(unread));
    rows.sort();
    (rows.len() > 1).then_some(rows)
}
