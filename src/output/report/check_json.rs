//! `check --format json`.

use schemars::JsonSchema;
use serde::Serialize;

use super::json_document::{self, GapRow};
use crate::changes::Fingerprints;
use crate::checks::{CheckResults, Ignored, IgnoredItem, ReportPart};
use crate::cluster::identity::Identity;
use crate::cluster::method::MethodChoice;
use crate::diagnostic::{Finding, Severity};
use crate::flows::FlowCounts;
use crate::source::Location;

#[derive(Serialize, JsonSchema)]
pub struct CheckReport<'a> {
    clusters: Vec<ClusterRow<'a>>,
    exports: Vec<ExportRow<'a>>,
    findings: Vec<FindingRow<'a>>,
    /// The findings that the baseline records. They fail nothing.
    baselined: Vec<FindingRow<'a>>,
    not_checked: Vec<GapRow<'a>>,
    ignored: Vec<IgnoredRow<'a>>,
    skipped: Vec<SkippedRow<'a>>,
    summary: Totals,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Checked")]
struct ClusterRow<'a> {
    id: &'a str,
    name: &'a str,
    release: String,
    release_origin: String,
    /// `installer`, `agent` or `hive`. An inventory has none.
    method: Option<&'static str>,
    method_origin: Option<String>,
    inputs: &'a [String],
    what_if: bool,
    flows: FlowCounts,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub(super) struct FindingRow<'a> {
    rule: &'a str,
    severity: Severity,
    cluster: Option<&'a str>,
    message: String,
    help: &'a str,
    installer_rejects: bool,
    location: LocationRow<'a>,
    related: Vec<LocationRow<'a>>,
    /// It stays the same when lines move or the message is reworded.
    fingerprint: String,
    /// `check --fix` would correct it.
    fixable: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Place")]
struct LocationRow<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
}

/// A finding, which has `rule`, or a gap, which has `what`, that `ignore` removed.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Ignored")]
struct IgnoredRow<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    what: Option<&'a str>,
    cluster: Option<&'a str>,
    reason: &'a str,
    /// The first line of the finding's message, or the gap's `why`.
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    severity: Option<Severity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<LocationRow<'a>>,
}

/// A file that was left out on purpose. It is no gap, and fails nothing.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Skipped")]
struct SkippedRow<'a> {
    file: &'a str,
    why: &'a str,
}

// A file of firewall rules.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Export")]
struct ExportRow<'a> {
    file: &'a str,
    rules: usize,
    /// When a snapshot was taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    taken: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    age_seconds: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Summary")]
struct Totals {
    errors: usize,
    warnings: usize,
    notes: usize,
    ignored: usize,
    baselined: usize,
    flows: FlowCounts,
}

pub fn render(results: &CheckResults) -> anyhow::Result<String> {
    let mut clusters = Vec::new();
    let mut findings = Vec::new();
    let mut baselined = Vec::new();
    let mut not_checked = Vec::new();
    let mut ignored = Vec::new();
    let mut fingerprints = Fingerprints::new(&results.root);
    for part in &results.parts {
        if let Some(cluster) = &part.cluster {
            clusters.push(ClusterRow::new(cluster, part.flows));
        }
        let cluster_id = part.cluster_id();
        let report = &part.report;
        // These come first, so that they keep their fingerprints if a new finding has the same id.
        for finding in report.listed_baselined() {
            baselined.push(FindingRow::new(part, finding, &mut fingerprints));
        }
        for finding in report.listed_findings() {
            findings.push(FindingRow::new(part, finding, &mut fingerprints));
        }
        for gap in &report.not_checked {
            not_checked.push(GapRow::new(cluster_id, gap));
        }
        for each in report.listed_ignored() {
            ignored.push(IgnoredRow::new(cluster_id, each));
        }
    }
    json_document::render(CheckReport {
        clusters,
        exports: export_rows(results),
        findings,
        baselined,
        not_checked,
        ignored,
        skipped: skipped_rows(results),
        summary: Totals {
            errors: results.count(Severity::Error),
            warnings: results.count(Severity::Warning),
            notes: results.count(Severity::Note),
            ignored: results.ignored_count(),
            baselined: results.baselined_count(),
            flows: results.flows(),
        },
    })
}

fn skipped_rows<'a>(results: &'a CheckResults) -> Vec<SkippedRow<'a>> {
    let mut rows = Vec::new();
    for file in &results.skipped_files {
        rows.push(SkippedRow {
            file: &file.name,
            why: &file.why,
        });
    }
    rows
}

fn export_rows<'a>(results: &'a CheckResults) -> Vec<ExportRow<'a>> {
    let mut rows = Vec::new();
    for (file, &rules) in &results.rule_counts {
        let snapshot = results.snapshots.get(file);
        rows.push(ExportRow {
            file,
            rules,
            taken: snapshot.map(|snapshot| snapshot.taken.to_string()),
            age_seconds: snapshot.map(|snapshot| snapshot.age(results.now)),
        });
    }
    rows
}

impl<'a> ClusterRow<'a> {
    fn new(cluster: &'a Identity, flows: FlowCounts) -> Self {
        Self {
            id: cluster.id,
            name: &cluster.name,
            release: cluster.release.to_string(),
            release_origin: cluster.origin.clone(),
            method: cluster.method.map(|choice| choice.method().name()),
            method_origin: cluster.method.map(MethodChoice::describe_choice),
            inputs: cluster.inputs,
            what_if: cluster.is_what_if,
            flows,
        }
    }
}

impl<'a> FindingRow<'a> {
    pub(super) fn new(
        part: &'a ReportPart,
        finding: &'a Finding,
        fingerprints: &mut Fingerprints,
    ) -> Self {
        let mut related = Vec::new();
        for (at, label) in &finding.related {
            related.push(LocationRow::new(at, Some(label)));
        }
        Self {
            rule: finding.rule,
            severity: finding.severity,
            cluster: part.cluster_id(),
            message: finding.full_message(),
            help: &finding.help,
            installer_rejects: finding.installer_rejects,
            location: LocationRow::new(&finding.at, None),
            related,
            fingerprint: fingerprints.next(part.cluster.as_ref(), finding),
            fixable: finding.is_fixable(),
        }
    }
}

impl<'a> IgnoredRow<'a> {
    fn new(cluster: Option<&'a str>, ignored: &'a Ignored) -> Self {
        let reason = &ignored.reason;
        match &ignored.item {
            IgnoredItem::Finding(finding) => Self {
                rule: Some(finding.rule),
                what: None,
                cluster,
                reason,
                message: finding.title(),
                severity: Some(finding.severity),
                location: Some(LocationRow::new(&finding.at, None)),
            },
            IgnoredItem::Gap(gap) => Self {
                rule: None,
                what: Some(gap.kind.id),
                cluster,
                reason,
                message: &gap.why,
                severity: None,
                location: None,
            },
        }
    }
}

impl<'a> LocationRow<'a> {
    fn new(at: &'a Location, label: Option<&'a str>) -> Self {
        let (line, column) = at.position();
        Self {
            file: &at.file.name,
            line,
            column,
            path: &at.path,
            label,
        }
    }
}
