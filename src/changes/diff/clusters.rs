//! Finds each cluster of one run in the other.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::Serialize;

use super::ComparedRun;
use crate::changes::finding_id::cluster_name;
use crate::cluster::identity::{Identity, file_of};
use crate::source::Root;

/// The positions that one cluster's part has in the two runs.
pub struct SameCluster {
    pub old_part: usize,
    pub new_part: usize,
}

pub struct ClusterChange {
    pub kind: ClusterChangeKind,
    /// The id in the later run or, for a cluster that is not in it, in the earlier one.
    pub id: String,
    /// It is empty for a cluster that neither run could read.
    pub name: String,
    /// The id that a moved cluster had.
    pub old_id: Option<String>,
}

// In the order in which reports show them. The doc comments appear in the JSON schema.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ClusterChangeKind {
    /// Its file is still there, and can no longer be read.
    Unreadable,
    Removed,
    Added,
    /// Its file could not be read before.
    Readable,
    /// It is in another file, and has the same name.
    Moved,
}

#[derive(Default)]
pub struct MatchedClusters {
    /// The files outside every cluster count as one of these.
    pub same_clusters: Vec<SameCluster>,
    pub changes: Vec<ClusterChange>,
}

/// A cluster that was checked, with the position of its part.
#[derive(Clone, Copy)]
struct CheckedCluster<'a> {
    part: usize,
    identity: &'a Identity<'a>,
}

pub fn match_clusters(old: &ComparedRun, new: &ComparedRun) -> MatchedClusters {
    let mut matched = MatchedClusters::default();

    let mut old_by_id = HashMap::new();
    for cluster in checked_clusters(old) {
        old_by_id.insert(cluster_name(cluster.identity, &old.root), cluster);
    }
    let mut only_in_new = Vec::new();
    for cluster in checked_clusters(new) {
        match old_by_id.remove(&cluster_name(cluster.identity, &new.root)) {
            Some(earlier) => matched.add_same(earlier.part, cluster.part),
            None => only_in_new.push(cluster),
        }
    }
    let mut only_in_old: Vec<_> = old_by_id.into_values().collect();
    only_in_old.sort_by_key(|cluster| cluster.part);

    matched.pair_moved_clusters(&mut only_in_old, &mut only_in_new);
    matched.add_unpaired(&only_in_old, &only_in_new, old, new);

    if let Some(old_part) = part_of_other_files(old)
        && let Some(new_part) = part_of_other_files(new)
    {
        matched.add_same(old_part, new_part);
    }
    matched.changes.sort_by_key(|change| change.kind);
    matched
}

impl MatchedClusters {
    fn add_same(&mut self, old_part: usize, new_part: usize) {
        self.same_clusters.push(SameCluster { old_part, new_part });
    }

    /// A renamed folder would otherwise make every old finding of its cluster a new one.
    fn pair_moved_clusters(
        &mut self,
        only_in_old: &mut Vec<CheckedCluster>,
        only_in_new: &mut Vec<CheckedCluster>,
    ) {
        let old_by_name = by_unique_name(only_in_old);
        let new_by_name = by_unique_name(only_in_new);
        let is_moved = |cluster: &CheckedCluster| {
            let name = &*cluster.identity.name;
            old_by_name.contains_key(name) && new_by_name.contains_key(name)
        };
        only_in_old.retain(|cluster| !is_moved(cluster));
        for later in only_in_new.extract_if(.., |cluster| is_moved(cluster)) {
            let Some(earlier) = old_by_name.get(&*later.identity.name) else {
                continue;
            };
            self.add_same(earlier.part, later.part);
            self.changes.push(ClusterChange {
                old_id: Some(earlier.identity.id.to_owned()),
                ..later.change(ClusterChangeKind::Moved)
            });
        }
    }

    fn add_unpaired(
        &mut self,
        only_in_old: &[CheckedCluster],
        only_in_new: &[CheckedCluster],
        old: &ComparedRun,
        new: &ComparedRun,
    ) {
        let unread_before = unread_clusters(old);
        let unread_now = unread_clusters(new);
        for cluster in only_in_old {
            let kind = if is_among(cluster.identity.id, &old.root, &unread_now) {
                ClusterChangeKind::Unreadable
            } else {
                ClusterChangeKind::Removed
            };
            self.changes.push(cluster.change(kind));
        }
        for cluster in only_in_new {
            let kind = if is_among(cluster.identity.id, &new.root, &unread_before) {
                ClusterChangeKind::Readable
            } else {
                ClusterChangeKind::Added
            };
            self.changes.push(cluster.change(kind));
        }
        self.add_unread(old, new, ClusterChangeKind::Removed);
        self.add_unread(new, old, ClusterChangeKind::Added);
    }

    /// Adds the clusters that `run` could not read, and that `other` does not have at all.
    fn add_unread(&mut self, run: &ComparedRun, other: &ComparedRun, kind: ClusterChangeKind) {
        let mut in_other = unread_clusters(other);
        for cluster in checked_clusters(other) {
            let id = cluster_name(cluster.identity, &other.root);
            in_other.insert(file_of(&id).to_owned());
            in_other.insert(id);
        }
        for id in &run.results.unread_clusters {
            if !in_other.contains(&run.root.name_of(id)) {
                self.changes.push(ClusterChange {
                    kind,
                    id: id.clone(),
                    name: String::new(),
                    old_id: None,
                });
            }
        }
    }
}

impl CheckedCluster<'_> {
    fn change(&self, kind: ClusterChangeKind) -> ClusterChange {
        ClusterChange {
            kind,
            id: self.identity.id.to_owned(),
            name: self.identity.name.to_string(),
            old_id: None,
        }
    }
}

fn checked_clusters<'a>(run: &'a ComparedRun) -> Vec<CheckedCluster<'a>> {
    let mut clusters = Vec::new();
    for (part, report) in run.results.parts.iter().enumerate() {
        if let Some(identity) = &report.cluster {
            clusters.push(CheckedCluster { part, identity });
        }
    }
    clusters
}

fn part_of_other_files(run: &ComparedRun) -> Option<usize> {
    let mut parts = run.results.parts.iter();
    parts.position(|part| part.cluster.is_none())
}

fn by_unique_name<'a>(clusters: &[CheckedCluster<'a>]) -> HashMap<&'a str, CheckedCluster<'a>> {
    let mut by_name = HashMap::new();
    let mut repeated = HashSet::from([""]);
    for &cluster in clusters {
        let name = &*cluster.identity.name;
        if by_name.insert(name, cluster).is_some() {
            repeated.insert(name);
        }
    }
    by_name.retain(|name, _| !repeated.contains(name));
    by_name
}

/// Their names from the run's root.
fn unread_clusters(run: &ComparedRun) -> HashSet<String> {
    let ids = run.results.unread_clusters.iter();
    ids.map(|id| run.root.name_of(id)).collect()
}

/// A file that does not parse stands for all the clusters in it.
fn is_among(id: &str, root: &Root, unread: &HashSet<String>) -> bool {
    let id = root.name_of(id);
    unread.contains(&id) || unread.contains(file_of(&id))
}
