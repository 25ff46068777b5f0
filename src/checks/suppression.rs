//! Applies `ignore` and `severity` from shiftcheck.yaml, and notes which entries were of use.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use super::{FindingsAndGaps, Ignored, IgnoredItem};
use crate::cluster::identity::Identity;
use crate::diagnostic::{Finding, Gap};
use crate::formats::settings::{Ignore, IgnoreTarget, Settings};
use crate::source::Field;

/// An entry may be shared by a fleet, so it is stale only if no cluster has a use for it.
pub struct Suppression<'a> {
    /// By the file and the position of the entry.
    entries: BTreeMap<(&'a str, usize), IgnoreEntry<'a>>,
    today: Date,
}

#[derive(Clone, Copy)]
pub struct IgnoreEntry<'a> {
    pub entry: &'a Field<Ignore>,
    /// Settings in which it is in force.
    pub settings: &'a Settings,
    is_used: bool,
}

impl<'a> Suppression<'a> {
    /// `now` is in seconds since 1970.
    pub fn new(now: i64) -> Self {
        let now = Timestamp::from_second(now).unwrap_or_default();
        Self {
            entries: BTreeMap::new(),
            today: Offset::UTC.to_datetime(now).date(),
        }
    }

    /// The date by which entries expire. It is that of UTC, so that a laptop and a pipeline agree.
    pub fn today(&self) -> Date {
        self.today
    }

    /// Changes the findings' severities, and moves those that the settings ignore to `ignored`.
    /// `cluster` is the one that the report is about, if any.
    pub fn apply_to_findings(
        &mut self,
        report: &mut FindingsAndGaps,
        cluster: Option<&Identity>,
        settings: &'a Settings,
    ) {
        change_severities(&mut report.findings, settings);
        for entry in &settings.ignore {
            let matches = |finding: &mut Finding| matches_finding(entry, finding, cluster);
            if let Some(last_day) = entry.expired_on(self.today) {
                for finding in &mut report.findings {
                    if matches(finding) {
                        let label = "it was ignored until this day".to_owned();
                        finding.related.push((last_day.at.clone(), label));
                    }
                }
                continue;
            }
            for finding in report.findings.extract_if(.., matches) {
                let item = IgnoredItem::Finding(Box::new(finding));
                report.ignored.push(self.use_entry(entry, settings, item));
            }
        }
    }

    /// Moves the gaps that the settings ignore to `ignored`.
    pub fn apply_to_gaps(
        &mut self,
        report: &mut FindingsAndGaps,
        cluster: Option<&Identity>,
        settings: &'a Settings,
    ) {
        for entry in self.entries_in_force(settings) {
            let matches = |gap: &mut Gap| matches_gap(entry, gap, cluster);
            for gap in report.not_checked.extract_if(.., matches) {
                let item = IgnoredItem::Gap(gap);
                report.ignored.push(self.use_entry(entry, settings, item));
            }
        }
    }

    /// From now on, each entry of `settings` counts as stale unless it matches something.
    pub fn expect_matches(&mut self, settings: &'a Settings) {
        for entry in self.entries_in_force(settings) {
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

    fn entries_in_force(&self, settings: &'a Settings) -> Vec<&'a Field<Ignore>> {
        let entries = settings.ignore.iter();
        entries
            .filter(|entry| entry.expired_on(self.today).is_none())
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

fn matches_finding(entry: &Ignore, finding: &Finding, cluster: Option<&Identity>) -> bool {
    let IgnoreTarget::Rule { rule, path } = &entry.target else {
        return false;
    };
    finding.rule == rule
        && path.as_ref().is_none_or(|path| finding.at.is_under(path))
        && matches_cluster(entry, cluster, Some(&finding.at.file.name))
}

fn matches_gap(entry: &Ignore, gap: &Gap, cluster: Option<&Identity>) -> bool {
    let IgnoreTarget::Gap { what } = &entry.target else {
        return false;
    };
    gap.kind.id == what && matches_cluster(entry, cluster, gap.file.as_deref())
}

/// A cluster that could not be read has no report of its own, and is known only by its `file`.
fn matches_cluster(entry: &Ignore, cluster: Option<&Identity>, file: Option<&str>) -> bool {
    match (cluster, file) {
        (Some(cluster), _) => entry.is_for_cluster(cluster.id, Some(&cluster.name)),
        (None, Some(file)) => entry.is_for_cluster(file, None),
        (None, None) => entry.is_for_all_clusters(),
    }
}

fn change_severities(findings: &mut [Finding], settings: &Settings) {
    for finding in findings {
        if let Some(severity) = settings.severities.get(finding.rule) {
            finding.set_severity(severity.value);
        }
    }
}
