//! `check --format github`: workflow commands, which GitHub Actions shows on the lines that they name.

use super::printable_lines;
use crate::checks::CheckResults;
use crate::diagnostic::Severity;
use crate::diagnostic::prose::printable;

pub fn render(outcome: &CheckResults) -> String {
    let findings = outcome
        .findings()
        .filter(|(_, finding)| !finding.is_folded)
        .map(|(_, finding)| {
            let level = if finding.severity == Severity::Note {
                "notice"
            } else {
                finding.severity.name()
            };
            let (file, (line, column)) = (property(&finding.at.file.name), finding.at.position());
            format!(
                "::{level} file={file},line={line},col={column},title={}::{}\n",
                finding.rule,
                data(&super::with_help(finding))
            )
        });
    let gaps = outcome.not_checked().map(|(cluster, gap)| {
        let file = cluster.map_or(String::new(), |id| format!("file={},", property(id)));
        format!(
            "::notice {file}title=skipped {}::{}\n",
            property(gap.kind.id),
            data(&gap.why)
        )
    });
    let failures = outcome
        .failures
        .iter()
        .map(|why| format!("::error title=not read::{}\n", data(why)));
    failures.chain(findings).chain(gaps).collect::<String>() + &super::totals(outcome) + "\n"
}

fn data(text: &str) -> String {
    printable_lines(text)
        .replace('%', "%25")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&printable(text))
        .replace(':', "%3A")
        .replace(',', "%2C")
}
