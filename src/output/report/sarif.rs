//! `check --format sarif`, in version 2.1.0.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::printable_lines;
use crate::checks::{self, Check, CheckResults};
use crate::diagnostic::Finding;
use crate::source::Location;

const UNSAFE_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn render(outcome: &CheckResults) -> anyhow::Result<String> {
    let used = BTreeSet::from_iter(outcome.findings().map(|(_, finding)| finding.rule));
    let rules = checks::all()
        .filter(|check| used.contains(check.id))
        .map(rule);
    // A result would count as a fault, and silence as a pass.
    let skipped = outcome.not_checked().map(|(cluster, gap)| {
        json!({"level": "note", "descriptor": {"id": gap.kind.id}, "message": message(&format!("Skipped: {}", gap.why)), "properties": {"cluster": cluster}})
    });
    let run = json!({
        "tool": {"driver": {"name": "shiftcheck", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules)}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": outcome.failures.is_empty(), "toolExecutionNotifications": Vec::from_iter(skipped)}],
        "results": Vec::from_iter(outcome.findings().map(result)),
    });
    let log = json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]});
    Ok(serde_json::to_string_pretty(&log)? + "\n")
}

fn rule(check: &Check) -> Value {
    // GitHub takes at most 1,024 characters here, and the first paragraph is well below that.
    let first_paragraph = check
        .explanation
        .split("\n\n")
        .next()
        .unwrap_or_default()
        .replace('\n', " ");
    json!({
        "id": check.id,
        "name": check.id,
        "shortDescription": {"text": check.summary},
        "fullDescription": {"text": format!("{}. {first_paragraph}", check.summary)},
        "help": {"text": check.explanation, "markdown": check.explanation},
    })
}

fn result((cluster, finding): (Option<&str>, &Finding)) -> Value {
    let related = finding
        .related
        .iter()
        .enumerate()
        .map(|(id, (at, label))| json!({"id": id, "physicalLocation": place(at), "message": message(label)}));
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&super::with_help(finding)),
        "locations": [{"physicalLocation": place(&finding.at)}],
        "relatedLocations": Vec::from_iter(related),
        "properties": {"cluster": cluster, "installerRejects": finding.installer_rejects},
    })
}

fn place(at: &Location) -> Value {
    let uri = utf8_percent_encode(&at.file.name, UNSAFE_IN_PATH).to_string();
    let (line, column) = at.position();
    let region = json!({"startLine": line, "startColumn": column, "endLine": line, "endColumn": column + at.width()});
    json!({"artifactLocation": {"uri": uri}, "region": region})
}

/// Even in plain text, `[a](b)` is a link.
fn message(text: &str) -> Value {
    json!({"text": printable_lines(text).replace("](", "] (")})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_has_what_github_requires() {
        for rule in checks::all().map(rule) {
            for pointer in ["/id", "/shortDescription/text", "/fullDescription/text"] {
                let length = rule
                    .pointer(pointer)
                    .and_then(Value::as_str)
                    .map_or(0, |text| text.chars().count());
                assert!((1..=1024).contains(&length), "{pointer} of {rule}");
            }
            assert!(rule["help"]["text"].is_string());
        }
    }
}
