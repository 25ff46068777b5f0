//! `diff --format github`: annotations for the new findings, and one for the rest.

use super::{statements, summary};
use crate::changes::diff::Changes;
use crate::checks::Threshold;
use crate::diagnostic::prose::printable;
use crate::output::report::fleet::ClusterNames;
use crate::output::report::github;

pub fn render(changes: &Changes, threshold: Threshold) -> String {
    let names = ClusterNames::of(&changes.new);
    let mut text = github::failure_commands(&changes.new);
    text += &github::fleet_commands(&changes.new, threshold);

    // GitHub shows only the first few annotations of a step, so these share one.
    let mut all = statements::about_flows_and_clusters(changes, &names);
    all.extend(statements::about_changed_findings(changes, &names));
    let mut lines = Vec::new();
    for statement in all {
        lines.push(printable(&statement.headline));
        for item in &statement.items {
            lines.push(format!("- {}", printable(item)));
        }
    }
    if !lines.is_empty() {
        text += &github::notice(None, "what this change does", &lines.join("\n"));
    }

    text += &summary::totals(changes);
    for line in summary::closing_lines(changes) {
        text += &format!("\n{}", printable(&line));
    }
    text + "\n"
}
