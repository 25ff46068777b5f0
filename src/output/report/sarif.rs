//! `check --format sarif`, in version 2.1.0.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::terminal::printable_lines;
use super::{check_summary, left_out};
use crate::changes::Fingerprints;
use crate::checks::{self, Check, CheckResults, IgnoredItem, ReportPart};
use crate::diagnostic::{Finding, Gap};
use crate::source::Location;

const UNSAFE_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

const BASELINE_REASON: &str = "It is in the baseline.";

pub fn render(results: &CheckResults) -> anyhow::Result<String> {
    let mut fingerprints = Fingerprints::new(&results.root);
    let mut reported_rules = BTreeSet::new();
    let mut to_result = |part: &ReportPart, finding: &Finding| {
        reported_rules.insert(finding.rule);
        let fingerprint = fingerprints.next(part.cluster.as_ref(), finding);
        sarif_result(part.cluster_id(), finding, fingerprint)
    };
    let mut sarif_results = Vec::new();
    let mut suppressed_results = Vec::new();
    for part in &results.parts {
        // The order is that of the JSON report, so that both give the same fingerprints.
        for finding in part.report.listed_baselined() {
            let result = to_result(part, finding);
            suppressed_results.push(suppressed(result, finding, BASELINE_REASON));
        }
        for finding in part.report.listed_findings() {
            sarif_results.push(to_result(part, finding));
        }
        for ignored in part.report.listed_ignored() {
            if let Some(finding) = ignored.finding() {
                let result = to_result(part, finding);
                suppressed_results.push(suppressed(result, finding, &ignored.reason));
            }
        }
    }
    sarif_results.append(&mut suppressed_results);

    let rules: Vec<_> = checks::all()
        .filter(|check| reported_rules.contains(check.id))
        .map(rule_descriptor)
        .collect();
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {
                "driver": {
                    "name": "shiftcheck",
                    "version": env!("CARGO_PKG_VERSION"),
                    "rules": rules,
                },
            },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": results.failures.is_empty(),
                "toolExecutionNotifications": notifications(results),
            }],
            "results": sarif_results,
            "properties": {"flows": results.flows()},
        }],
    });
    Ok(serde_json::to_string_pretty(&log)? + "\n")
}

fn rule_descriptor(check: &Check) -> Value {
    // GitHub takes at most 1,024 characters here, and the first paragraph is well below that.
    let first_paragraph = check.explanation.split("\n\n").next().unwrap_or_default();
    let description = format!("{}. {}", check.summary, first_paragraph.replace('\n', " "));
    json!({
        "id": check.id,
        "name": check.id,
        "shortDescription": {"text": check.summary},
        "fullDescription": {"text": description},
        "help": {"text": check.explanation, "markdown": check.explanation},
    })
}

fn sarif_result(cluster: Option<&str>, finding: &Finding, fingerprint: String) -> Value {
    let mut related = Vec::new();
    for (id, (at, label)) in finding.related.iter().enumerate() {
        related.push(json!({
            "id": id,
            "physicalLocation": physical_location(at),
            "message": message(label),
        }));
    }
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&check_summary::message_with_help(finding)),
        "locations": [{"physicalLocation": physical_location(&finding.at)}],
        "relatedLocations": related,
        "partialFingerprints": {"shiftcheck/v1": fingerprint},
        "properties": {"cluster": cluster, "installerRejects": finding.installer_rejects},
    })
}

/// Not every viewer honours `suppressions`. The level is therefore `note`, so that a finding which
/// the user has accepted fails no pull request.
fn suppressed(mut result: Value, finding: &Finding, reason: &str) -> Value {
    result["level"] = "note".into();
    result["suppressions"] = json!([{
        "kind": "external",
        "status": "accepted",
        "justification": plain_text(reason),
    }]);
    result["properties"]["severity"] = finding.severity.name().into();
    result
}

/// What was not checked is a notification. A result would count as a problem in the files, and
/// silence would count as a pass.
fn notifications(results: &CheckResults) -> Vec<Value> {
    let mut notifications = Vec::new();
    for (cluster, gap) in results.not_checked() {
        let text = format!("Skipped: {}", gap.why);
        notifications.push(gap_notification(cluster, gap, &text));
    }
    for part in &results.parts {
        for ignored in part.report.listed_ignored() {
            if let IgnoredItem::Gap(gap) = &ignored.item {
                let text = format!("Ignored: {}\nreason: {}", gap.why, ignored.reason);
                let mut notification = gap_notification(part.cluster_id(), gap, &text);
                notification["properties"]["ignored"] = true.into();
                notifications.push(notification);
            }
        }
    }
    if let Some(text) = left_out::files_message(results) {
        notifications.push(json!({"level": "none", "message": message(&text)}));
    }
    notifications
}

fn gap_notification(cluster: Option<&str>, gap: &Gap, text: &str) -> Value {
    let mut notification = json!({
        "level": "note",
        "descriptor": {"id": gap.kind.id},
        "message": message(text),
        "properties": {"cluster": cluster},
    });
    if let Some(file) = &gap.file {
        let location = json!({"physicalLocation": {"artifactLocation": artifact_location(file)}});
        notification["locations"] = json!([location]);
    }
    notification
}

fn artifact_location(file: &str) -> Value {
    json!({"uri": utf8_percent_encode(file, UNSAFE_IN_PATH).to_string()})
}

fn physical_location(at: &Location) -> Value {
    let (line, column) = at.position();
    json!({
        "artifactLocation": artifact_location(&at.file.name),
        "region": {
            "startLine": line,
            "startColumn": column,
            "endLine": line,
            "endColumn": column + at.width(),
        },
    })
}

fn message(text: &str) -> Value {
    json!({"text": plain_text(text)})
}

/// SARIF takes `[a](b)` for a link even in plain text, so a space is put between the brackets.
fn plain_text(text: &str) -> String {
    printable_lines(text).replace("](", "] (")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_rule_has_what_github_requires() {
        for rule in checks::all().map(rule_descriptor) {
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
