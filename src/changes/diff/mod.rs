//! What differs between two runs: on two versions of the files, or for two releases.

mod clusters;
mod findings;
mod flows;

use clusters::Pair;
pub use clusters::{ClusterChange, ClusterChangeKind};
pub use findings::Resolved;
use findings::Scope;
pub use flows::{FlowChange, FlowChangeKind};

use super::Root;
use crate::checks::{CheckResults, ReportPart, Threshold};

/// One of the two runs.
pub struct Side<'a> {
    pub results: CheckResults<'a>,
    /// Files that have the same name from the two sides' roots are the same file.
    pub root: Root,
}

#[derive(Default)]
pub struct Changes<'a> {
    /// The later run, with only the findings and the gaps that the earlier one did not have.
    pub new: CheckResults<'a>,
    /// The numbers in this and in `flows` are the positions of the clusters' parts in `new`.
    pub resolved: Vec<(usize, Resolved)>,
    pub flows: Vec<(usize, FlowChange)>,
    pub clusters: Vec<ClusterChange>,
    /// How many errors and warnings both runs have.
    pub unchanged_faults: usize,
    /// The files that are in no commit, so that both runs read today's.
    pub files_outside_git: Vec<String>,
}

impl<'a> Changes<'a> {
    pub fn between(old: &mut Side, mut new: Side<'a>) -> Self {
        let mut changes = Self::default();
        let matching = clusters::pair_up(old, &new);
        for pair in &matching.pairs {
            if let Some(old_part) = old.results.parts.get_mut(pair.old)
                && let Some(new_part) = new.results.parts.get_mut(pair.new)
            {
                changes.compare(old_part, new_part, pair);
            }
        }
        changes.clusters = matching.changes;
        changes.new = new.results;
        changes.new.failures.append(&mut old.results.failures);
        changes
    }

    /// With `--fail-on unchecked`, a new gap fails too, and so does a flow that loses its verdict.
    pub fn fails(&self, threshold: Threshold) -> bool {
        let mut flows = self.flows.iter();
        let loses_verdict = flows.any(|(_, change)| change.kind == FlowChangeKind::LostVerdict);
        self.new.fails(threshold) || (threshold == Threshold::Unchecked && loses_verdict)
    }

    /// A finding that is only ignored does not count.
    pub fn resolved_count(&self) -> usize {
        let all = self.resolved.iter();
        all.filter(|(_, each)| each.ignored_because.is_none())
            .count()
    }

    pub fn is_empty(&self) -> bool {
        self.new.parts.iter().all(|part| part.report.is_empty())
            && self.resolved.is_empty()
            && self.flows.is_empty()
            && self.clusters.is_empty()
    }

    /// Records what differs in one cluster, and leaves only what is new in `new`.
    fn compare(&mut self, old: &mut ReportPart, new: &mut ReportPart, pair: &Pair) {
        let mut old_scope = Scope::of(&old.cluster, &mut old.report, &pair.old_root);
        let mut new_scope = Scope::of(&new.cluster, &mut new.report, &pair.new_root);
        let flow_changes = flows::compare(&old.judged_flows, &new.judged_flows);

        findings::keep_new_gaps(&old_scope, &mut new_scope);
        let outcome = findings::compare(&mut old_scope, &mut new_scope, &flow_changes);

        self.unchanged_faults += outcome.unchanged_faults;
        for resolved in outcome.resolved {
            self.resolved.push((pair.new, resolved));
        }
        for change in flow_changes {
            self.flows.push((pair.new, change));
        }
    }
}
