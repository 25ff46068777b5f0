//! Looks up the findings of one run among those of another run, or of a baseline.

use std::collections::{HashMap, HashSet};

use super::finding_id::FindingId;
use crate::cluster::identity::Identity;
use crate::diagnostic::{DeniedPart, Finding, Severity};
use crate::source::Root;

/// Stands in an id for a file that the other run does not have, and that may have been renamed.
const ANY_FILE: &str = "*";

/// What is compared of a finding, or of one of the things that it tracks.
#[derive(Debug, Clone)]
pub struct Record {
    pub id: FindingId,
    pub severity: Severity,
    pub denied_part: DeniedPart,
}

/// What a record needs to match another, besides the same id.
#[derive(Clone, Copy)]
pub enum Needs {
    OnlyTheId,
    /// It is at least as severe as the one that is looked up.
    AsSevere,
    /// It is at least as severe, and at least as much of its flow is denied.
    AsBad,
}

/// The records among which findings are looked up. Each is matched only once, so a second finding
/// with the same id is left over.
#[derive(Default)]
pub struct Records {
    records: Vec<Record>,
    is_matched: Vec<bool>,
    /// The positions of the records that are not matched yet.
    unmatched_by_id: HashMap<FindingId, Vec<usize>>,
}

/// A finding that tracks several things may be in both parts. Any other is in one.
#[derive(Default)]
pub struct Split {
    pub matched: Option<Finding>,
    pub unmatched: Option<Finding>,
}

impl Record {
    /// One record for the finding, or else one for each thing that it tracks.
    pub fn all_of(finding: &Finding, cluster: Option<&Identity>, root: &Root) -> Vec<Self> {
        if finding.tracked_items.is_empty() {
            return vec![Self {
                id: FindingId::of(finding, cluster, root),
                severity: finding.severity,
                denied_part: DeniedPart::default(),
            }];
        }
        let mut records = Vec::new();
        for item in &finding.tracked_items {
            records.push(Self {
                id: FindingId::of_item(item, finding, cluster, root),
                severity: finding.severity_of(item),
                denied_part: item.denied_part.clone(),
            });
        }
        records
    }

    fn satisfies(&self, needs: Needs, other: &Self) -> bool {
        let is_as_severe = !other.severity.is_worse_than(self.severity);
        match needs {
            Needs::OnlyTheId => true,
            Needs::AsSevere => is_as_severe,
            Needs::AsBad => is_as_severe && self.denied_part.covers(&other.denied_part),
        }
    }
}

impl Records {
    /// `files_in_use` are those that the record's cluster has in the other run. If its file is not
    /// among them, the record matches a finding in any file of the cluster.
    pub fn add(&mut self, record: Record, files_in_use: Option<&HashSet<String>>) {
        let mut id = record.id.clone();
        if !id.file.is_empty() && files_in_use.is_some_and(|files| !files.contains(&id.file)) {
            id.file = ANY_FILE.to_owned();
        }
        let positions = self.unmatched_by_id.entry(id).or_default();
        positions.push(self.records.len());
        self.records.push(record);
        self.is_matched.push(false);
    }

    /// Whether the record that was added at this position has been matched.
    pub fn is_matched(&self, position: usize) -> bool {
        self.is_matched.get(position) == Some(&true)
    }

    /// Looks for a record that matches `wanted`, and returns whether there was one.
    pub fn mark_match(&mut self, wanted: &Record, needs: Needs) -> bool {
        if self.mark_match_under(&wanted.id, wanted, needs) {
            return true;
        }
        if wanted.id.file.is_empty() {
            return false;
        }
        let in_any_file = FindingId {
            file: ANY_FILE.to_owned(),
            ..wanted.id.clone()
        };
        self.mark_match_under(&in_any_file, wanted, needs)
    }

    fn mark_match_under(&mut self, id: &FindingId, wanted: &Record, needs: Needs) -> bool {
        let Some(positions) = self.unmatched_by_id.get_mut(id) else {
            return false;
        };
        let is_match = |&position: &usize| self.records[position].satisfies(needs, wanted);
        let Some(index) = positions.iter().rposition(is_match) else {
            return false;
        };
        let position = positions.remove(index);
        self.is_matched[position] = true;
        true
    }

    /// Looks up a finding. `wanted` is what [`Record::all_of`] gives for it.
    pub fn split(&mut self, finding: Finding, wanted: &[Record], needs: Needs) -> Split {
        let mut have_match = Vec::new();
        for record in wanted {
            have_match.push(self.mark_match(record, needs));
        }
        Split::of(finding, &have_match)
    }
}

impl Split {
    /// `have_match` has an answer for each thing that the finding tracks, or else one for all of it.
    pub fn of(finding: Finding, have_match: &[bool]) -> Self {
        let mut split = Self::default();
        if !have_match.contains(&true) {
            split.unmatched = Some(finding);
            return split;
        }
        if !have_match.contains(&false) {
            split.matched = Some(finding);
            return split;
        }

        let mut matched_items = Vec::new();
        let mut unmatched_items = Vec::new();
        for (item, &has_match) in finding.tracked_items.iter().zip(have_match) {
            if has_match {
                matched_items.push(item.clone());
            } else {
                unmatched_items.push(item.clone());
            }
        }
        split.matched = Some(finding.with_only(matched_items));
        split.unmatched = Some(finding.with_only(unmatched_items));
        split
    }

    /// For a split into a known and a new part. The new part's message may name all of the items.
    pub fn explaining_new_part(mut self) -> Self {
        if let Some(known) = &self.matched
            && let Some(new) = &mut self.unmatched
        {
            let remark = match known.tracked_items.len() {
                1 => "Only these are new; 1 more was there before.".to_owned(),
                number => format!("Only these are new; {number} more were there before."),
            };
            new.details.insert(0, remark);
        }
        self
    }
}

/// The names, from `root`, of the files that a cluster has besides its own.
pub fn files_of(cluster: &Identity, root: &Root) -> HashSet<String> {
    let files = cluster.inputs.iter();
    files.map(|file| root.name_of(file)).collect()
}
