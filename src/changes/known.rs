//! The findings of an earlier run, among which those of a later one are looked up.

use std::collections::{BTreeMap, HashMap};

use super::Root;
use super::finding_id::FindingId;
use crate::diagnostic::{Finding, Severity};

/// Each known finding stands for one later finding, so a second one with the same id is new.
#[derive(Default)]
pub struct KnownFindings {
    /// How many have not been matched yet, for each id and severity.
    unmatched: HashMap<FindingId, BTreeMap<Severity, usize>>,
}

/// A finding that lists several flows may be partly new and partly known. Any other is one of the two.
#[derive(Default)]
pub struct NewAndKnown {
    pub new: Vec<Finding>,
    pub known: Vec<Finding>,
}

/// The ids under which a finding is recorded: its own, or one for each item that it tracks.
pub fn ids_of(finding: &Finding, cluster: Option<&str>, root: &Root) -> Vec<(FindingId, Severity)> {
    if finding.tracked_items.is_empty() {
        return vec![(FindingId::of(finding, cluster, root), finding.severity)];
    }
    let mut ids = Vec::new();
    for item in &finding.tracked_items {
        let id = FindingId::of_item(item, finding, cluster, root);
        ids.push((id, finding.severity_of(item)));
    }
    ids
}

impl KnownFindings {
    pub fn add(&mut self, id: FindingId, severity: Severity) {
        let counts = self.unmatched.entry(id).or_default();
        *counts.entry(severity).or_default() += 1;
    }

    /// Sorts the findings of one cluster into the new and the known ones.
    pub fn separate(
        &mut self,
        findings: Vec<Finding>,
        cluster: Option<&str>,
        root: &Root,
    ) -> NewAndKnown {
        let mut result = NewAndKnown::default();
        for finding in findings {
            let mut are_known = Vec::new();
            for (id, severity) in ids_of(&finding, cluster, root) {
                are_known.push(self.take(&id, severity));
            }
            if !are_known.contains(&true) {
                result.new.push(finding);
            } else if !are_known.contains(&false) {
                result.known.push(finding);
            } else {
                result.add_in_two_parts(&finding, &are_known);
            }
        }
        result
    }

    /// Matches one known finding that has this id and is at least as severe. A warning that has
    /// become an error is therefore new.
    fn take(&mut self, id: &FindingId, severity: Severity) -> bool {
        let Some(counts) = self.unmatched.get_mut(id) else {
            return false;
        };
        // The most severe sorts first, so this takes the closest.
        let mut candidates = counts.range_mut(..=severity).rev();
        let Some((_, count)) = candidates.find(|(_, count)| **count > 0) else {
            return false;
        };
        *count -= 1;
        true
    }

    /// Matches one known finding that has this id, whatever its severity.
    pub fn take_any(&mut self, id: &FindingId) -> bool {
        self.take(id, Severity::Note)
    }
}

impl NewAndKnown {
    /// `are_known` has an answer for each tracked item of the finding.
    fn add_in_two_parts(&mut self, finding: &Finding, are_known: &[bool]) {
        let mut new_items = Vec::new();
        let mut known_items = Vec::new();
        for (item, &is_known) in finding.tracked_items.iter().zip(are_known) {
            if is_known {
                known_items.push(item.clone());
            } else {
                new_items.push(item.clone());
            }
        }
        let mut new_part = finding.with_only(new_items);
        let remark = format!("Not listed: {} that it had before.", known_items.len());
        new_part.details.insert(0, remark);
        self.new.push(new_part);
        self.known.push(finding.with_only(known_items));
    }
}
