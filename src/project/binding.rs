//! Decides which supporting files belong to which cluster.
//!
//! A cluster gets a file that it can use if one of these holds:
//!
//! 1. The command line names the file.
//! 2. `inputs` in the cluster's shiftcheck.yaml lists it.
//! 3. The search found it, and the cluster's folder is the nearest one above it.
//! 4. The search found it outside every cluster's folder, and it names the cluster's network.
//!
//! A proposal counts only by the first rule. It is not deployed, so it must not turn a gate green
//! by lying in a folder.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::loader::FoundCluster;
use super::{Cluster, Plan};
use crate::formats::Origin;
use crate::formats::export::Export;
use crate::formats::htpasswd::Logins;
use crate::formats::inventory::SavedFacts;
use crate::formats::kubernetes::workloads::Workloads;
use crate::platform;

/// A document that is not a cluster itself, with the file that it came from.
pub struct SupportingFile {
    pub path: PathBuf,
    pub origin: Origin,
    pub document: SupportingDocument,
}

pub enum SupportingDocument {
    Export(Export),
    /// An export that could not be read. No verdict can be drawn from the others alone.
    UnreadableExport,
    Logins(Logins),
    HostFacts(Arc<SavedFacts>),
    Workloads(Arc<Workloads>),
}

impl SupportingFile {
    pub fn export(&self) -> Option<&Export> {
        match &self.document {
            SupportingDocument::Export(export) => Some(export),
            _ => None,
        }
    }

    pub fn is_proposal(&self) -> bool {
        self.export().is_some_and(|export| export.is_proposal)
    }
}

/// For each cluster, the positions in `files` of those that belong to it, in order.
pub fn bind(clusters: &[FoundCluster], files: &[SupportingFile]) -> Vec<Vec<usize>> {
    let index = FileIndex::new(clusters, files);
    clusters.iter().map(|found| index.files_of(found)).collect()
}

/// The positions of the files, sorted by rule, so that a large fleet needs no search per cluster.
struct FileIndex<'a> {
    files: &'a [SupportingFile],
    named: Vec<usize>,
    by_path: HashMap<&'a Path, Vec<usize>>,
    /// The files that the search found, by the nearest cluster folder above them.
    by_cluster_folder: HashMap<&'a Path, Vec<usize>>,
    outside_cluster_folders: Vec<usize>,
}

impl<'a> FileIndex<'a> {
    fn new(clusters: &'a [FoundCluster], files: &'a [SupportingFile]) -> Self {
        let cluster_folders: HashSet<&Path> = clusters
            .iter()
            .map(|found| found.folder.as_path())
            .collect();
        let mut index = Self {
            files,
            named: Vec::new(),
            by_path: HashMap::new(),
            by_cluster_folder: HashMap::new(),
            outside_cluster_folders: Vec::new(),
        };
        for (position, file) in files.iter().enumerate() {
            index.by_path.entry(&file.path).or_default().push(position);
            if file.origin == Origin::Named {
                index.named.push(position);
            }
            match file
                .path
                .ancestors()
                .find(|folder| cluster_folders.contains(folder))
            {
                Some(folder) => index
                    .by_cluster_folder
                    .entry(folder)
                    .or_default()
                    .push(position),
                None => index.outside_cluster_folders.push(position),
            }
        }
        index
    }

    fn files_of(&self, found: &FoundCluster) -> Vec<usize> {
        let cluster = &found.cluster;
        let mut positions = BTreeSet::new();

        let in_its_folder = self.by_cluster_folder.get(found.folder.as_path());
        positions.extend(in_its_folder.into_iter().flatten());
        positions.extend(self.naming_the_network_of(cluster));
        // A file that one cluster lists is not thereby found for its neighbours.
        positions.retain(|&position: &usize| self.files[position].origin != Origin::Listed);

        for path in &cluster.settings().inputs {
            positions.extend(self.by_path.get(path.as_path()).into_iter().flatten());
        }
        positions.retain(|&position| !self.files[position].is_proposal());

        positions.extend(&self.named);
        positions.retain(|&position| can_use(cluster, &self.files[position].document));
        positions.into_iter().collect()
    }

    /// The exports outside every cluster's folder that describe this cluster's network.
    fn naming_the_network_of(&self, cluster: &Cluster) -> Vec<usize> {
        let Some(cluster) = cluster.ocp4() else {
            return Vec::new();
        };
        let Some(platform) = platform::of_cluster(cluster) else {
            return Vec::new();
        };
        let mut positions = Vec::new();
        let mut their_folders = HashSet::new();
        for (position, export) in self.exports_outside_cluster_folders() {
            if platform.names_network(export, cluster) {
                positions.push(position);
                their_folders.insert(self.files[position].path.parent());
            }
        }
        // A firewall policy names no network, so it goes with the export beside it that does.
        for (position, export) in self.exports_outside_cluster_folders() {
            if export.goes_with_its_folder
                && their_folders.contains(&self.files[position].path.parent())
            {
                positions.push(position);
            }
        }
        positions
    }

    fn exports_outside_cluster_folders(&self) -> impl Iterator<Item = (usize, &Export)> {
        let positions = self.outside_cluster_folders.iter();
        positions.filter_map(|&position| Some((position, self.files[position].export()?)))
    }
}

fn can_use(cluster: &Cluster, document: &SupportingDocument) -> bool {
    match document {
        SupportingDocument::Export(export) => cluster
            .ocp4()
            .is_some_and(|cluster| cluster.config.platform.is(export.platform)),
        SupportingDocument::UnreadableExport => {
            cluster.ocp4().and_then(platform::of_cluster).is_some()
        }
        SupportingDocument::Logins(_) => true,
        SupportingDocument::HostFacts(_) | SupportingDocument::Workloads(_) => {
            matches!(cluster.plan, Plan::Ocp3(_))
        }
    }
}
