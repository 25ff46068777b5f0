//! Applies `ignore` and `severity` from shiftcheck.yaml, and notes which entries were of use.

use std::collections::BTreeMap;

use crate::diagnostic::{Finding, Gap, Severity};
use crate::formats::settings::{Ignore, Settings};
use crate::source::Field;

/// An entry may be shared by a fleet, so it is stale only if no cluster has a use for it.
#[derive(Default)]
pub struct Suppression<'a> {
    /// How many findings and gaps were removed in all.
    pub ignored: usize,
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
    /// Removes the findings that the settings ignore, and changes the severities of the rest.
    pub fn apply_to_findings(&mut self, findings: &mut Vec<Finding>, settings: &'a Settings) {
        for entry in &settings.ignore {
            if let Ignore::Rule { rule, path } = &entry.value {
                let before = findings.len();
                findings.retain(|finding| !is_ignored(finding, rule, path.as_deref()));
                self.count(entry, settings, before - findings.len());
            }
        }
        change_severities(findings, settings);
    }

    /// Removes the gaps that the settings ignore.
    pub fn apply_to_gaps(&mut self, gaps: &mut Vec<Gap>, settings: &'a Settings) {
        for entry in &settings.ignore {
            if let Ignore::Gap { what } = &entry.value {
                let before = gaps.len();
                gaps.retain(|gap| gap.kind.id != what);
                self.count(entry, settings, before - gaps.len());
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

    fn count(&mut self, entry: &'a Field<Ignore>, settings: &'a Settings, removed: usize) {
        if removed > 0 {
            self.ignored += removed;
            self.record(entry, settings).is_used = true;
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
