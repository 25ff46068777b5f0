//! Says which entries of a baseline a run could have found.
//!
//! A run on one cluster of a fleet says nothing about the others. Their entries are neither
//! reported as stale nor dropped when the baseline is written again.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::changes::finding_id::{FindingId, cluster_name};
use crate::changes::matching;
use crate::checks::{self, CheckResults};
use crate::cluster::identity::file_of;
use crate::diagnostic::gap;
use crate::flows::FlowCounts;
use crate::source::{Root, paths};

/// What a run looked at. Clusters and files have their names in the baseline.
pub struct RunExtent<'a> {
    root: &'a Root,
    /// The paths on the command line, made absolute.
    named_paths: HashSet<PathBuf>,
    flows_by_cluster: HashMap<String, FlowCounts>,
    /// The files that the clusters used.
    used_files: HashSet<String>,
    unread_clusters: HashSet<String>,
    /// A file that is no cluster's own does not parse, so any finding that needs it may be missing.
    has_malformed_supporting_file: bool,
    /// The run includes every cluster that the baseline has entries for.
    has_all_clusters: bool,
}

impl<'a> RunExtent<'a> {
    pub fn of<'i>(
        results: &CheckResults,
        named_paths: &[PathBuf],
        mut entries: impl Iterator<Item = &'i FindingId>,
        root: &'a Root,
    ) -> Self {
        let mut flows_by_cluster = HashMap::new();
        let mut used_files = HashSet::new();
        for part in &results.parts {
            if let Some(cluster) = &part.cluster {
                flows_by_cluster.insert(cluster_name(cluster, root), part.flows);
                used_files.extend(matching::files_of(cluster, root));
            }
        }
        let unread = results.unread_clusters.iter();
        let mut extent = Self {
            root,
            named_paths: named_paths
                .iter()
                .map(|path| paths::absolute(path))
                .collect(),
            flows_by_cluster,
            used_files,
            unread_clusters: unread.map(|id| root.name_of(id)).collect(),
            has_malformed_supporting_file: has_malformed_supporting_file(results),
            has_all_clusters: false,
        };
        extent.has_all_clusters =
            entries.all(|id| extent.includes_or_is_gone(id.cluster_or_file()));
        extent
    }

    /// Whether the run would have found this finding, if it still occurred.
    pub fn would_find(&self, id: &FindingId) -> bool {
        if !self.includes_or_is_gone(id.cluster_or_file()) {
            return false;
        }
        if id.cluster.is_empty() {
            return true;
        }
        if checks::compares_clusters(&id.rule) && !self.has_all_clusters {
            return false;
        }
        let Some(flows) = self.flows_by_cluster.get(&id.cluster) else {
            let is_unread = |name: &str| self.unread_clusters.contains(name);
            return !is_unread(&id.cluster) && !is_unread(file_of(&id.cluster));
        };
        // The run may have been given the cluster without its export or its site's files.
        let is_unjudged_flow = !id.flow.is_empty() && flows.allow + flows.deny == 0;
        let is_in_other_file = !id.file.is_empty() && !self.includes_or_is_gone(&id.file);
        !self.has_malformed_supporting_file && !is_unjudged_flow && !is_in_other_file
    }

    /// Whether the cluster or the file was used, lies in a named path, or no longer exists.
    fn includes_or_is_gone(&self, name: &str) -> bool {
        if self.flows_by_cluster.contains_key(name) || self.used_files.contains(name) {
            return true;
        }
        let file = self.root.path_of(file_of(name));
        let is_named = |path: &Path| self.named_paths.contains(path);
        file.ancestors().any(is_named) || !file.exists()
    }
}

fn has_malformed_supporting_file(results: &CheckResults) -> bool {
    let gaps = results.not_checked().map(|(_, gap)| gap);
    let of_malformed_files = gaps.filter(|gap| *gap.kind == gap::FILE);
    let mut files = of_malformed_files.flat_map(|gap| &gap.file);
    files.any(|file| !results.unread_clusters.contains(file))
}
