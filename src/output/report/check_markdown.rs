//! `check --format markdown`, for a pull request or a job's summary.

use super::{fleet, markdown_table};
use crate::checks::{CheckResults, Threshold};
use crate::diagnostic::Finding;
use crate::diagnostic::escape::markdown;

pub fn render(outcome: &CheckResults, threshold: Threshold) -> String {
    let mut page = format!(
        "# shiftcheck: {}\n\n{}.\n",
        super::verdict(outcome, threshold),
        super::totals(outcome)
    );
    page.extend(
        fleet::rows(outcome, threshold)
            .map(|rows| format!("\n{}", markdown_table(fleet::HEADER, rows))),
    );
    for (cluster, part) in outcome.parts.iter().filter(|(_, part)| !part.is_empty()) {
        page += &format!(
            "\n## {}\n",
            markdown(cluster.as_ref().map_or("Other files", |cluster| cluster.id))
        );
        let row = |finding: &Finding| {
            [
                finding.severity.name().to_owned(),
                finding.rule.to_owned(),
                finding.at.to_string(),
                finding.full_message(),
                finding.help.clone(),
            ]
        };
        let rows = Vec::from_iter(
            part.listed_findings()
                .filter(|finding| !finding.is_folded)
                .map(row),
        );
        page.extend((!rows.is_empty()).then(|| {
            format!(
                "\n{}",
                markdown_table(["severity", "rule", "where", "what", "to do"], rows)
            )
        }));
        page.extend(super::folded(part).map(|(rule, text)| format!("\nNote `{rule}`: {text}.\n")));
        page.extend((!part.not_checked.is_empty()).then_some("\nSkipped, and so not passed:\n\n"));
        page.extend(
            part.not_checked
                .iter()
                .map(|gap| format!("- {}\n", markdown(&format!("{}: {}", gap.kind.id, gap.why)))),
        );
    }
    page
}
