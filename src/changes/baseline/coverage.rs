//! Says which entries of a baseline a run could have found.
//!
//! A run on one cluster of a fleet says nothing about the others. Their entries are neither
//! reported as stale nor dropped when the baseline is written again.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::file::Entry;
use crate::changes::Root;
use crate::checks::{self, CheckResults};
use crate::cluster::identity::file_of;
use crate::flows::FlowCounts;
use crate::source::{Field, paths};

pub struct Coverage<'a> {
    root: &'a Root,
    /// The paths on the command line, made absolute.
    named_paths: HashSet<PathBuf>,
    /// The clusters that were checked, by their names in the baseline.
    flows_by_cluster: HashMap<String, FlowCounts>,
    unread_clusters: HashSet<String>,
    /// The named paths hold all that the baseline has entries for.
    is_whole: bool,
}

impl<'a> Coverage<'a> {
    pub fn of(
        results: &CheckResults,
        named_paths: &[PathBuf],
        entries: &[Field<Entry>],
        root: &'a Root,
    ) -> Self {
        let mut flows_by_cluster = HashMap::new();
        for part in &results.parts {
            if let Some(id) = part.cluster_id() {
                flows_by_cluster.insert(root.name_of(id), part.flows);
            }
        }
        let unread = results.unread_clusters.iter();
        let mut coverage = Self {
            root,
            named_paths: named_paths
                .iter()
                .map(|path| paths::absolute(path))
                .collect(),
            flows_by_cluster,
            unread_clusters: unread.map(|id| root.name_of(id)).collect(),
            is_whole: false,
        };
        let mut owners = entries.iter().map(|entry| entry.id.owner());
        coverage.is_whole = owners.all(|owner| coverage.was_looked_at(owner));
        coverage
    }

    /// Whether the run would have found this entry's finding, if it still occurred.
    pub fn includes(&self, entry: &Entry) -> bool {
        let id = &entry.id;
        let is_unread = self.unread_clusters.contains(&id.cluster)
            || self.unread_clusters.contains(file_of(&id.cluster));
        if is_unread || !self.was_looked_at(id.owner()) {
            return false;
        }
        if self.is_whole {
            return true;
        }
        // In a part of a fleet, the other clusters are missing, and a shared export may be too.
        let flows = self.flows_by_cluster.get(&id.cluster);
        let has_no_verdicts = flows.is_some_and(|flows| flows.allow + flows.deny == 0);
        let is_unjudged_flow = !id.flow.is_empty() && has_no_verdicts;
        let is_in_other_file = !id.file.is_empty() && !self.was_looked_at(&id.file);
        !is_unjudged_flow && !is_in_other_file && !checks::compares_clusters(&id.rule)
    }

    /// Whether the cluster or the file was checked, lies in a named path, or is gone.
    fn was_looked_at(&self, name: &str) -> bool {
        if self.flows_by_cluster.contains_key(name) {
            return true;
        }
        let file = self.root.path_of(file_of(name));
        let is_named = |path: &Path| self.named_paths.contains(path);
        file.ancestors().any(is_named) || !file.exists()
    }
}
