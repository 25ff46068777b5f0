//! `check --format json`.

use serde::Serialize;

use super::GapRow;
use crate::checks::CheckResults;
use crate::cluster::identity::Identity;
use crate::diagnostic::{self, Severity};
use crate::source::Location;

#[derive(Serialize, schemars::JsonSchema)]
pub struct Report<'a> {
    clusters: Vec<Checked<'a>>,
    exports: Vec<Export<'a>>,
    findings: Vec<Finding<'a>>,
    not_checked: Vec<GapRow<'a>>,
    summary: Summary,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Checked<'a> {
    id: &'a str,
    name: &'a str,
    release: String,
    release_origin: String,
    inputs: &'a [String],
    what_if: bool,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    cluster: Option<&'a str>,
    message: String,
    help: &'a str,
    installer_rejects: bool,
    location: Place<'a>,
    related: Vec<Place<'a>>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Place<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Export<'a> {
    file: &'a str,
    rules: usize,
    /// When a snapshot was taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    taken: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    age_seconds: Option<i64>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Summary {
    errors: usize,
    warnings: usize,
    notes: usize,
    ignored: usize,
}

pub fn render(outcome: &CheckResults) -> anyhow::Result<String> {
    let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| outcome.count(severity));
    let summary = Summary {
        errors,
        warnings,
        notes,
        ignored: outcome.ignored,
    };
    let exports = outcome
        .rule_counts
        .iter()
        .map(|(file, &rules)| {
            let snapshot = outcome.snapshots.get(file);
            Export {
                file,
                rules,
                taken: snapshot.map(|snapshot| snapshot.taken.to_string()),
                age_seconds: snapshot.map(|snapshot| snapshot.age(outcome.now)),
            }
        })
        .collect();
    let mut report = Report {
        clusters: Vec::new(),
        exports,
        findings: Vec::new(),
        not_checked: Vec::new(),
        summary,
    };
    for (cluster, part) in &outcome.parts {
        report.clusters.extend(cluster.as_ref().map(checked));
        let cluster = cluster.as_ref().map(|cluster| cluster.id);
        report
            .findings
            .extend(part.listed_findings().map(|each| finding(each, cluster)));
        report
            .not_checked
            .extend(part.not_checked.iter().map(|gap| GapRow::new(cluster, gap)));
    }
    super::json(report)
}

fn checked<'a>(cluster: &'a Identity) -> Checked<'a> {
    Checked {
        id: cluster.id,
        name: &cluster.name,
        release: cluster.release.to_string(),
        release_origin: cluster.origin.clone(),
        inputs: cluster.inputs,
        what_if: cluster.is_what_if,
    }
}

fn finding<'a>(finding: &'a diagnostic::Finding, cluster: Option<&'a str>) -> Finding<'a> {
    Finding {
        rule: finding.rule,
        severity: finding.severity,
        cluster,
        message: finding.full_message(),
        help: &finding.help,
        installer_rejects: finding.installer_rejects,
        location: place(&finding.at, None),
        related: finding
            .related
            .iter()
            .map(|(at, label)| place(at, Some(label)))
            .collect(),
    }
}

fn place<'a>(at: &'a Location, label: Option<&'a str>) -> Place<'a> {
    let (line, column) = at.position();
    Place {
        file: &at.file.name,
        line,
        column,
        path: &at.path,
        label,
    }
}
