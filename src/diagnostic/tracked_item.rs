//! One of the things that a finding lists, such as a blocked flow.
//!
//! A baseline and `diff` follow each by itself. Otherwise, to accept a deny rule once would hide
//! every flow that it blocks later.

use std::collections::HashSet;

use super::{Finding, Severity};

#[derive(Debug, Clone)]
pub struct TrackedItem {
    /// With `flow`, it tells the item from the others of its rule and cluster. It holds no wording.
    pub subject: String,
    /// The id of the flow, if the item is one.
    pub flow: Option<String>,
    /// Its line in a finding that lists only some of the items.
    pub line: String,
    /// The worst severity that this item alone would give the finding.
    pub severity: Severity,
}

impl TrackedItem {
    /// An item that is no flow, and that is as severe as its finding.
    pub fn new(subject: impl ToString, line: String) -> Self {
        Self {
            subject: subject.to_string(),
            flow: None,
            line,
            severity: Severity::Error,
        }
    }
}

impl Finding {
    /// Names the things that the finding lists. Of several with one id, the first is kept.
    pub fn tracking(self, mut tracked_items: Vec<TrackedItem>) -> Self {
        let mut seen = HashSet::new();
        tracked_items.retain(|item| seen.insert((item.subject.clone(), item.flow.clone())));
        Self {
            tracked_items,
            ..self
        }
    }

    /// For a finding that has one line for each of the things that it tracks.
    pub fn listing(self, items: Vec<TrackedItem>) -> Self {
        let lines = items.iter().map(|item| item.line.clone()).collect();
        self.with_items(lines).tracking(items)
    }

    /// No item is more severe than its finding.
    pub fn severity_of(&self, item: &TrackedItem) -> Severity {
        self.severity.max(item.severity)
    }

    /// The same finding, with only these of its tracked items.
    pub fn with_only(&self, tracked_items: Vec<TrackedItem>) -> Self {
        let severities = tracked_items.iter().map(|item| self.severity_of(item));
        Self {
            severity: severities.min().unwrap_or(self.severity),
            items: tracked_items.iter().map(|item| item.line.clone()).collect(),
            tracked_items,
            ..self.clone()
        }
    }
}
