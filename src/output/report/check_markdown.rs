//! `check --format markdown`, for a pull request or a job's summary.

use super::table::{Cell, Table};
use super::{check_summary, fleet};
use crate::checks::{CheckResults, FindingsAndGaps, ReportPart, Threshold};
use crate::diagnostic::escape::markdown;

pub fn render(results: &CheckResults, threshold: Threshold) -> String {
    let verdict = check_summary::verdict(results, threshold);
    let totals = check_summary::totals(results);
    let mut page = format!("# shiftcheck: {verdict}\n\n{totals}.\n");
    if let Some(clusters) = fleet::table(results, threshold) {
        page += "\n";
        page += &clusters.into_markdown();
    }
    for ReportPart { cluster, report } in &results.parts {
        if !report.is_empty() {
            let title = cluster.as_ref().map_or("Other files", |cluster| cluster.id);
            page += &section(title, report);
        }
    }
    page
}

fn section(title: &str, report: &FindingsAndGaps) -> String {
    let mut text = format!("\n## {}\n", markdown(title));
    let findings = findings_table(report);
    if !findings.rows.is_empty() {
        text += "\n";
        text += &findings.into_markdown();
    }
    for notes in check_summary::folded_notes(report) {
        text += &format!("\nNote `{}`: {}.\n", notes.rule, notes.text);
    }
    if !report.not_checked.is_empty() {
        text += "\nSkipped, and so not passed:\n\n";
    }
    for gap in &report.not_checked {
        let item = format!("{}: {}", gap.kind.id, gap.why);
        text += &format!("- {}\n", markdown(&item));
    }
    text
}

fn findings_table(report: &FindingsAndGaps) -> Table {
    let mut table = Table::new(["severity", "rule", "where", "what", "to do"]);
    for finding in check_summary::unfolded_findings(report) {
        table.rows.push(vec![
            Cell::plain(finding.severity.name()),
            Cell::plain(finding.rule),
            Cell::plain(finding.at.to_string()),
            Cell::plain(finding.full_message()),
            Cell::plain(&finding.help),
        ]);
    }
    table
}
