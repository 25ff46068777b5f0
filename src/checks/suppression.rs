//! Applies `ignore` and `severity` from shiftcheck.yaml, and notes which entries were of use.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{FindingsAndGaps, Ignored, IgnoredItem};
use crate::diagnostic::{Finding, Severity};
use crate::formats::settings::{Ignore, IgnoreTarget, Settings};
use crate::source::Field;

/// An entry may be shared by a fleet, so it is stale only if no cluster has a use for it.
#[derive(Default)]
pub struct Suppression<'a> {
    /// By the file and the position of the entry.
    entries: BTreeMap<(&'a str, usize), IgnoreEntry<'a>>,
}

#[derive(Clone, Copy)]
pub struct IgnoreEntry<'a> {
    pub entry: &'a Field<Ignore>,
    /// Settings in which it is in force.
    pub settings: &'a Settings,
    is_used: bool,
}

impl<'a> Suppression<'a> {
    /// Changes the findings' severities, and moves those that the settings ignore to `ignored`.
    pub fn apply_to_findings(&mut self, report: &mut FindingsAndGaps, settings: &'a Settings) {
        change_severities(&mut report.findings, settings);
        for entry in &settings.ignore {
            let IgnoreTarget::Rule { rule, path } = &entry.target else {
                continue;
            };
            let matches = |finding: &mut Finding| is_ignored(finding, rule, path.as_deref());
            for finding in report.findings.extract_if(.., matches) {
                let item = IgnoredItem::Finding(Box::new(finding));
                report.ignored.push(self.use_entry(entry, settings, item));
            }
        }
    }

    /// Moves the gaps that the settings ignore to `ignored`.
    pub fn apply_to_gaps(&mut self, report: &mut FindingsAndGaps, settings: &'a Settings) {
        for entry in &settings.ignore {
            let IgnoreTarget::Gap { what } = &entry.target else {
                continue;
            };
            for gap in report.not_checked.extract_if(.., |gap| gap.kind.id == what) {
                let item = IgnoredItem::Gap(gap);
                report.ignored.push(self.use_entry(entry, settings, item));
            }
        }
    }

    /// From now on, each entry of `settings` counts as stale unless it matches something.
    pub fn expect_matches(&mut self, settings: &'a Settings) {
        for entry in &settings.ignore {
            self.record(entry, settings);
        }
    }

    /// The entries that were expected to match something, and have not.
    pub fn unused_entries(&self) -> Vec<IgnoreEntry<'a>> {
        self.entries
            .values()
            .copied()
            .filter(|entry| !entry.is_used)
            .collect()
    }

    fn use_entry(
        &mut self,
        entry: &'a Field<Ignore>,
        settings: &'a Settings,
        item: IgnoredItem,
    ) -> Ignored {
        self.record(entry, settings).is_used = true;
        Ignored {
            item,
            reason: Arc::clone(&entry.reason),
        }
    }

    fn record(&mut self, entry: &'a Field<Ignore>, settings: &'a Settings) -> &mut IgnoreEntry<'a> {
        let key = (entry.at.file.name.as_str(), entry.at.offset());
        self.entries.entry(key).or_insert(IgnoreEntry {
            entry,
            settings,
            is_used: false,
        })
    }
}

fn is_ignored(finding: &Finding, rule: &str, path: Option<&str>) -> bool {
    finding.rule == rule && path.is_none_or(|path| finding.at.is_under(path))
}

fn change_severities(findings: &mut [Finding], settings: &Settings) {
    for finding in findings {
        if let Some(severity) = settings.severities.get(finding.rule) {
            finding.severity = severity.value;
            // Only notes are ever folded into a count.
            finding.is_folded &= severity.value == Severity::Note;
        }
    }
}
