//! What the checks came to, and whether that passes.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::cluster::identity::Identity;
use crate::diagnostic::{Finding, Gap, Severity};
use crate::formats::snapshot::Snapshot;

#[derive(Default)]
pub struct ClusterReport {
    pub findings: Vec<Finding>,
    pub not_checked: Vec<Gap>,
}

#[derive(Default)]
pub struct CheckResults<'a> {
    /// Each cluster's judgement, and last the one for what belongs to no cluster.
    pub parts: Vec<(Option<Identity<'a>>, ClusterReport)>,
    pub ignored: usize,
    pub rule_counts: BTreeMap<String, usize>,
    /// By the names of their files.
    pub snapshots: BTreeMap<String, Arc<Snapshot>>,
    /// The Unix time, against which they are aged.
    pub now: i64,
    /// The exports of no cluster.
    pub loose: Vec<String>,
    pub unread_clusters: Vec<String>,
    /// Why some inputs could not be opened, or were past a limit.
    pub failures: Vec<String>,
}

/// What fails a run. Each includes those before it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Threshold {
    #[default]
    Error,
    Warning,
    Unchecked,
}

impl Threshold {
    pub fn includes(self, severity: Severity) -> bool {
        severity == Severity::Error || (severity == Severity::Warning && self >= Self::Warning)
    }
}

impl ClusterReport {
    pub fn is_empty(&self) -> bool {
        self.findings.is_empty() && self.not_checked.is_empty()
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    }

    pub fn fails(&self, threshold: Threshold) -> bool {
        self.findings
            .iter()
            .any(|finding| threshold.includes(finding.severity))
            || (threshold == Threshold::Unchecked && !self.not_checked.is_empty())
    }
}

impl CheckResults<'_> {
    /// Each with the id of its cluster.
    pub fn findings(&self) -> impl Iterator<Item = (Option<&str>, &Finding)> {
        self.parts.iter().flat_map(|(cluster, part)| {
            part.findings
                .iter()
                .map(|each| (cluster.as_ref().map(|own| own.id), each))
        })
    }

    /// Whether every input was opened, and every cluster read.
    pub fn is_whole(&self) -> bool {
        self.failures.is_empty() && self.unread_clusters.is_empty()
    }

    pub fn not_checked(&self) -> impl Iterator<Item = (Option<&str>, &Gap)> {
        self.parts.iter().flat_map(|(cluster, part)| {
            part.not_checked
                .iter()
                .map(|each| (cluster.as_ref().map(|own| own.id), each))
        })
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.parts
            .iter()
            .map(|(_, part)| part.count(severity))
            .sum()
    }

    pub fn fails(&self, threshold: Threshold) -> bool {
        self.parts.iter().any(|(_, part)| part.fails(threshold))
    }
}
