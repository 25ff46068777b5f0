//! `check --format github`: workflow commands, which GitHub Actions shows on the lines they name.

use super::check_summary;
use super::terminal::printable_lines;
use crate::checks::CheckResults;
use crate::diagnostic::prose::printable;
use crate::diagnostic::{Finding, Gap, Severity};

pub fn render(results: &CheckResults) -> String {
    let mut text = String::new();
    for why in &results.failures {
        text += &format!("::error title=not read::{}\n", escape_message(why));
    }
    for (_, finding) in results.listed_findings() {
        if !finding.is_folded {
            text += &finding_command(finding);
        }
    }
    for (cluster, gap) in results.not_checked() {
        text += &gap_command(cluster, gap);
    }
    text + &check_summary::totals(results) + "\n"
}

fn finding_command(finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let file = escape_property(&finding.at.file.name);
    let (line, column) = finding.at.position();
    let title = finding.rule;
    let message = escape_message(&check_summary::message_with_help(finding));
    format!("::{level} file={file},line={line},col={column},title={title}::{message}\n")
}

fn gap_command(cluster_id: Option<&str>, gap: &Gap) -> String {
    let file = match cluster_id {
        Some(id) => format!("file={},", escape_property(id)),
        None => String::new(),
    };
    let kind = escape_property(gap.kind.id);
    let message = escape_message(&gap.why);
    format!("::notice {file}title=skipped {kind}::{message}\n")
}

fn escape_message(text: &str) -> String {
    printable_lines(text)
        .replace('%', "%25")
        .replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_message(&printable(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
