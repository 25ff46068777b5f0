//! Says which entries of a baseline a run could have found.
//!
//! A run on one cluster of a fleet says nothing about the others. Their entries are neither
//! reported as stale nor dropped when the baseline is written again.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::changes::finding_id::{FindingId, cluster_name};
use crate::checks::{self, CheckResults};
use crate::cluster::identity::file_of;
use crate::flows::FlowCounts;
use crate::source::{Root, paths};

/// What a run looked at. Clusters and files have their names in the baseline.
pub struct RunExtent<'a> {
    root: &'a Root,
    /// The paths on the command line, made absolute.
    named_paths: HashSet<PathBuf>,
    flows_by_cluster: HashMap<String, FlowCounts>,
    /// The clusters that could not be read, and the files that a gap is about.
    unread: HashSet<String>,
    /// The run looked at every cluster and file that the baseline has entries for.
    covers_whole_baseline: bool,
}

impl<'a> RunExtent<'a> {
    pub fn of<'i>(
        results: &CheckResults,
        named_paths: &[PathBuf],
        mut entries: impl Iterator<Item = &'i FindingId>,
        root: &'a Root,
    ) -> Self {
        let mut flows_by_cluster = HashMap::new();
        for part in &results.parts {
            if let Some(cluster) = &part.cluster {
                flows_by_cluster.insert(cluster_name(cluster, root), part.flows);
            }
        }
        let unread_files = results.not_checked().flat_map(|(_, gap)| &gap.file);
        let unread = results.unread_clusters.iter().chain(unread_files);
        let mut extent = Self {
            root,
            named_paths: named_paths
                .iter()
                .map(|path| paths::absolute(path))
                .collect(),
            flows_by_cluster,
            unread: unread.map(|name| root.name_of(name)).collect(),
            covers_whole_baseline: false,
        };
        extent.covers_whole_baseline = entries.all(|id| extent.looked_at(id.cluster_or_file()));
        extent
    }

    /// Whether the run would have found this finding, if it still occurred.
    pub fn would_find(&self, id: &FindingId) -> bool {
        if self.could_not_read(id) || !self.looked_at(id.cluster_or_file()) {
            return false;
        }
        if self.covers_whole_baseline {
            return true;
        }
        // In a part of a fleet, the other clusters are missing, and a shared export may be too.
        let flows = self.flows_by_cluster.get(&id.cluster);
        let has_no_verdicts = flows.is_some_and(|flows| flows.allow + flows.deny == 0);
        let is_unjudged_flow = !id.flow.is_empty() && has_no_verdicts;
        let is_in_other_file = !id.file.is_empty() && !self.looked_at(&id.file);
        !is_unjudged_flow && !is_in_other_file && !checks::compares_clusters(&id.rule)
    }

    fn could_not_read(&self, id: &FindingId) -> bool {
        if id.cluster.is_empty() {
            return false;
        }
        if self.flows_by_cluster.contains_key(&id.cluster) {
            return self.unread.contains(&id.file);
        }
        self.unread.contains(&id.cluster) || self.unread.contains(file_of(&id.cluster))
    }

    /// Whether the cluster or the file was checked, lies in a named path, or is gone.
    fn looked_at(&self, name: &str) -> bool {
        if self.flows_by_cluster.contains_key(name) {
            return true;
        }
        let file = self.root.path_of(file_of(name));
        let is_named = |path: &Path| self.named_paths.contains(path);
        file.ancestors().any(is_named) || !file.exists()
    }
}
