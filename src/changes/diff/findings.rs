//! Compares the findings and the gaps that one cluster has in two runs.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{FlowChange, FlowChangeKind};
use crate::changes::Root;
use crate::changes::known::{self, KnownFindings};
use crate::checks::FindingsAndGaps;
use crate::checks::tracked_flows::flow_id;
use crate::cluster::identity::Identity;
use crate::diagnostic::prose::group_by_key;
use crate::diagnostic::{Finding, Gap, Severity, gap};

/// The report on a cluster, or on the files outside every cluster, in one of the runs.
pub struct Scope<'a> {
    cluster: Option<&'a str>,
    report: &'a mut FindingsAndGaps,
    root: &'a Root,
}

/// A finding of the earlier run that the later one does not report.
pub struct Resolved {
    pub finding: Finding,
    /// It is set if the fault is still there, and an `ignore` entry now hides it.
    pub ignored_because: Option<Arc<str>>,
}

pub struct Outcome {
    pub resolved: Vec<Resolved>,
    /// How many errors and warnings both runs have.
    pub unchanged_faults: usize,
}

impl<'a> Scope<'a> {
    pub fn of(
        cluster: &Option<Identity<'a>>,
        report: &'a mut FindingsAndGaps,
        root: &'a Root,
    ) -> Self {
        Self {
            cluster: cluster.as_ref().map(|cluster| cluster.id),
            report,
            root,
        }
    }

    /// Among these, a finding is known only if it has not become more severe.
    fn known_findings(&self) -> KnownFindings {
        let mut known = KnownFindings::default();
        for finding in &self.report.findings {
            for (id, severity) in known::ids_of(finding, self.cluster, self.root) {
                known.add(id, severity);
            }
        }
        known
    }

    /// An error that has become a warning is still there, so the severity does not count here.
    fn still_present<'f>(&self, findings: impl IntoIterator<Item = &'f Finding>) -> KnownFindings {
        let mut known = KnownFindings::default();
        for finding in findings {
            for (id, _) in known::ids_of(finding, self.cluster, self.root) {
                known.add(id, Severity::Error);
            }
        }
        known
    }

    fn id_of(&self, gap: &Gap) -> (&'static str, Option<String>) {
        let file = gap.file.as_ref().map(|file| self.root.name_of(file));
        (gap.kind.id, file)
    }
}

/// Leaves only the new findings in `new`.
pub fn compare(old: &mut Scope, new: &mut Scope, flow_changes: &[FlowChange]) -> Outcome {
    let mut in_old = old.known_findings();
    let resolved = resolved_findings(old, new, flow_changes);

    let findings = std::mem::take(&mut new.report.findings);
    let separated = in_old.separate(findings, new.cluster, new.root);
    new.report.replace_findings(separated.new);
    let unchanged = separated.known.iter();
    Outcome {
        resolved,
        unchanged_faults: unchanged.filter(|it| it.severity != Severity::Note).count(),
    }
}

fn resolved_findings(old: &mut Scope, new: &Scope, flow_changes: &[FlowChange]) -> Vec<Resolved> {
    let findings = std::mem::take(&mut old.report.findings);
    let mut in_new = new.still_present(&new.report.findings);
    let mut gone = in_new.separate(findings, old.cluster, old.root).new;
    let mut resolved = Vec::new();
    if gone.is_empty() {
        return resolved;
    }

    let ignored = new.report.ignored.iter();
    let by_reason = ignored.filter_map(|each| Some((&each.reason, each.finding()?)));
    for (reason, ignored_findings) in group_by_key(by_reason) {
        let mut now_ignored = new.still_present(ignored_findings);
        let separated = now_ignored.separate(gone, old.cluster, old.root);
        gone = separated.new;
        for finding in separated.known {
            resolved.push(Resolved {
                finding,
                ignored_because: Some(Arc::clone(reason)),
            });
        }
    }

    let undecided = flows_without_verdict(flow_changes);
    for finding in gone {
        if let Some(finding) = without_flows(finding, &undecided) {
            resolved.push(Resolved {
                finding,
                ignored_because: None,
            });
        }
    }
    resolved
}

fn flows_without_verdict(flow_changes: &[FlowChange]) -> HashSet<String> {
    let changes = flow_changes.iter();
    changes
        .filter(|change| change.kind == FlowChangeKind::LostVerdict)
        .map(|change| flow_id(&change.flow))
        .collect()
}

/// To delete the export that denies a flow does not mend the flow. Returns `None` if no flow is left.
fn without_flows(finding: Finding, flows: &HashSet<String>) -> Option<Finding> {
    let mut kept = finding.tracked_items.clone();
    kept.retain(|item| item.flow.as_ref().is_none_or(|flow| !flows.contains(flow)));
    if kept.len() == finding.tracked_items.len() {
        return Some(finding);
    }
    if kept.is_empty() {
        return None;
    }
    Some(finding.with_only(kept))
}

/// A gap is new if the cluster now has more of its kind, about the same file, than it had.
pub fn keep_new_gaps(old: &Scope, new: &mut Scope) {
    let mut unmatched = HashMap::<_, usize>::new();
    for gap in &old.report.not_checked {
        *unmatched.entry(old.id_of(gap)).or_default() += 1;
    }

    // Of several gaps of one kind, those that read as before are taken for the old ones.
    let old_reasons: HashSet<_> = old.report.not_checked.iter().map(|gap| &gap.why).collect();
    let mut gaps = std::mem::take(&mut new.report.not_checked);
    gaps.sort_by_key(|gap| !old_reasons.contains(&gap.why));

    for gap in gaps {
        // This one counts the findings that a report has no room for, and is worked out again.
        let is_count = *gap.kind == gap::FURTHER_FINDINGS;
        match unmatched.get_mut(&new.id_of(&gap)) {
            Some(count) if *count > 0 && !is_count => *count -= 1,
            _ => new.report.not_checked.push(gap),
        }
    }
}
