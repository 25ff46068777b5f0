//! Finds each cluster of one run in the other.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use super::Side;
use crate::changes::Root;
use crate::cluster::identity::{Identity, file_of};

/// Two parts of the reports that are about the same cluster, or about the files outside all of them.
pub struct Pair {
    /// The position of the part in the earlier run.
    pub old: usize,
    pub new: usize,
    /// The folders from which their files have the same names.
    pub old_root: Root,
    pub new_root: Root,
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
pub struct Matching {
    pub pairs: Vec<Pair>,
    pub changes: Vec<ClusterChange>,
}

/// A cluster that was checked, with the position of its part.
#[derive(Clone, Copy)]
struct Checked<'a> {
    part: usize,
    identity: &'a Identity<'a>,
}

pub fn pair_up(old: &Side, new: &Side) -> Matching {
    let mut matching = Matching::default();
    let at_same_place = |old_part, new_part| Pair {
        old: old_part,
        new: new_part,
        old_root: old.root.clone(),
        new_root: new.root.clone(),
    };

    let mut old_by_id = HashMap::new();
    for cluster in checked_clusters(old) {
        old_by_id.insert(old.root.name_of(cluster.identity.id), cluster);
    }
    let mut only_in_new = Vec::new();
    for cluster in checked_clusters(new) {
        match old_by_id.remove(&new.root.name_of(cluster.identity.id)) {
            Some(earlier) => matching
                .pairs
                .push(at_same_place(earlier.part, cluster.part)),
            None => only_in_new.push(cluster),
        }
    }
    let mut only_in_old: Vec<_> = old_by_id.into_values().collect();
    only_in_old.sort_by_key(|cluster| cluster.part);

    matching.pair_moved_clusters(&mut only_in_old, &mut only_in_new);
    matching.add_unpaired(&only_in_old, &only_in_new, old, new);

    if let Some(old_part) = part_of_other_files(old)
        && let Some(new_part) = part_of_other_files(new)
    {
        matching.pairs.push(at_same_place(old_part, new_part));
    }
    matching.changes.sort_by_key(|change| change.kind);
    matching
}

impl Matching {
    /// A renamed folder would otherwise make every old finding of its cluster a new one.
    fn pair_moved_clusters(
        &mut self,
        only_in_old: &mut Vec<Checked>,
        only_in_new: &mut Vec<Checked>,
    ) {
        let old_by_name = by_unique_name(only_in_old);
        let new_by_name = by_unique_name(only_in_new);
        let is_moved = |cluster: &Checked| {
            let name = &*cluster.identity.name;
            old_by_name.contains_key(name) && new_by_name.contains_key(name)
        };
        only_in_old.retain(|cluster| !is_moved(cluster));
        for later in only_in_new.extract_if(.., |cluster| is_moved(cluster)) {
            let Some(earlier) = old_by_name.get(&*later.identity.name) else {
                continue;
            };
            self.pairs.push(Pair {
                old: earlier.part,
                new: later.part,
                old_root: Root::at(Path::new(earlier.identity.id)),
                new_root: Root::at(Path::new(later.identity.id)),
            });
            self.changes.push(ClusterChange {
                old_id: Some(earlier.identity.id.to_owned()),
                ..later.change(ClusterChangeKind::Moved)
            });
        }
    }

    fn add_unpaired(
        &mut self,
        only_in_old: &[Checked],
        only_in_new: &[Checked],
        old: &Side,
        new: &Side,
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

    /// Adds the clusters that `side` could not read, and that `other` does not have at all.
    fn add_unread(&mut self, side: &Side, other: &Side, kind: ClusterChangeKind) {
        let mut in_other = unread_clusters(other);
        for cluster in checked_clusters(other) {
            let id = other.root.name_of(cluster.identity.id);
            in_other.insert(file_of(&id).to_owned());
            in_other.insert(id);
        }
        for id in &side.results.unread_clusters {
            if !in_other.contains(&side.root.name_of(id)) {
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

impl Checked<'_> {
    fn change(&self, kind: ClusterChangeKind) -> ClusterChange {
        ClusterChange {
            kind,
            id: self.identity.id.to_owned(),
            name: self.identity.name.to_string(),
            old_id: None,
        }
    }
}

fn checked_clusters<'a>(side: &'a Side) -> Vec<Checked<'a>> {
    let mut clusters = Vec::new();
    for (part, report) in side.results.parts.iter().enumerate() {
        if let Some(identity) = &report.cluster {
            clusters.push(Checked { part, identity });
        }
    }
    clusters
}

fn part_of_other_files(side: &Side) -> Option<usize> {
    let mut parts = side.results.parts.iter();
    parts.position(|part| part.cluster.is_none())
}

fn by_unique_name<'a>(clusters: &[Checked<'a>]) -> HashMap<&'a str, Checked<'a>> {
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

/// Their names from the side's root.
fn unread_clusters(side: &Side) -> HashSet<String> {
    let ids = side.results.unread_clusters.iter();
    ids.map(|id| side.root.name_of(id)).collect()
}

/// A file that does not parse stands for all the clusters in it.
fn is_among(id: &str, root: &Root, unread: &HashSet<String>) -> bool {
    let id = root.name_of(id);
    unread.contains(&id) || unread.contains(file_of(&id))
}
