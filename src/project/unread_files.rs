//! Lists the files that bear on an install and were not used, and the clusters that they hide.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::binding::{SupportingDocument, SupportingFile};
use super::loader::Loader;
use super::{Candidate, Cluster, SkippedFile, UnreadFile};
use crate::formats::export::{Export, Tool};
use crate::formats::install_config::{PlatformKind, Wrapper};
use crate::formats::unusable::{Content, Unusable};
use crate::platform;
use crate::source::paths;

/// An unusable file, with what is known of the clusters around it.
struct Entry<'a> {
    file: &'a SupportingFile,
    unusable: &'a Unusable,
    /// The exports that could have been made from it.
    exports: Vec<&'a Export>,
}

/// `positions_by_cluster` is the result of binding `files`.
pub fn list(loader: &mut Loader, files: &[SupportingFile], positions_by_cluster: &[Vec<usize>]) {
    let entries = entries(files, positions_by_cluster);
    let hidden_clusters = hidden_clusters(&entries, loader);
    loader.project.unread_clusters.extend(hidden_clusters);

    let clusters = &loader.project.clusters;
    let has_cloud = clusters.iter().any(is_in_modelled_cloud) || clusters.is_empty();
    let manifests = names_of_manifests(clusters);
    let mut listed = HashSet::new();
    for entry in entries {
        let name = Candidate::found(entry.file.path.clone()).name();
        let why = entry.unusable.sentence_about(&name);
        let is_irrelevant = entry.unusable.content == Content::PossibleExport && !has_cloud;
        if is_irrelevant || manifests.contains(&name) || !listed.insert(why.clone()) {
            continue;
        }
        if entry.unusable.content == Content::EmptyList {
            loader.project.skipped.push(SkippedFile::empty_list(name));
            continue;
        }
        if let Some(export) = entry.export_made_from_it() {
            let why = format!(
                "it is source code, and {} was read in its place",
                export.file
            );
            loader.project.skipped.push(SkippedFile { name, why });
            continue;
        }
        let settings = loader.settings_or_default(paths::folder(&entry.file.path));
        let unread = UnreadFile {
            name,
            why,
            settings,
        };
        loader.project.unread_files.push(unread);
    }
}

/// A file that belongs to some clusters goes with their exports, and any other with all exports.
fn entries<'a>(files: &'a [SupportingFile], positions_by_cluster: &[Vec<usize>]) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for (position, file) in files.iter().enumerate() {
        let SupportingDocument::Unusable(unusable) = &file.document else {
            continue;
        };
        let mut exports = Vec::new();
        if matches!(unusable.content, Content::Source(..)) {
            let mut clusters = positions_by_cluster.iter();
            exports = match clusters.find(|positions| positions.binary_search(&position).is_ok()) {
                Some(positions) => positions
                    .iter()
                    .filter_map(|&at| files[at].export())
                    .collect(),
                None => files.iter().filter_map(SupportingFile::export).collect(),
            };
        }
        entries.push(Entry {
            file,
            unusable,
            exports,
        });
    }
    entries
}

impl Entry<'_> {
    fn export_made_from_it(&self) -> Option<&Export> {
        let Content::Source(tool, platform) = self.unusable.content else {
            return None;
        };
        let mut exports = self.exports.iter().copied();
        exports.find(|export| is_made_by(export, tool, platform))
    }
}

fn is_made_by(export: &Export, tool: Tool, platform: Option<PlatformKind>) -> bool {
    export.made_by == Some(tool) && platform.is_none_or(|platform| platform == export.platform)
}

fn is_in_modelled_cloud(cluster: &Cluster) -> bool {
    cluster.ocp4().and_then(platform::of_cluster).is_some()
}

/// The checks of an install directory look at each of these files, whatever its kind.
fn names_of_manifests(clusters: &[Cluster]) -> HashSet<String> {
    clusters
        .iter()
        .filter_map(|cluster| cluster.directory.as_ref())
        .flat_map(|directory| &directory.loaded)
        .map(|(_, manifest)| manifest.file.name.clone())
        .collect()
}

/// The ids under which a fleet's table lists the clusters that only an unusable file shows.
fn hidden_clusters(entries: &[Entry], loader: &Loader) -> Vec<String> {
    let mut known = KnownClusters::of(loader);
    let mut ids = Vec::new();
    for entry in entries {
        if let Content::Cluster { secret } = &entry.unusable.content {
            known.add(&entry.file.path, secret.as_deref());
            ids.push(paths::name(&entry.file.path));
        }
    }
    for entry in entries {
        if let Content::Deployment { secret } = &entry.unusable.content
            && !known.has_cluster_for(&entry.file.path, secret.as_deref())
        {
            ids.push(paths::name(&entry.file.path));
        }
    }
    ids.dedup();
    ids
}

/// Where the clusters lie that are in the report already.
#[derive(Default)]
struct KnownClusters {
    /// The names of the Secrets that hold an install-config.
    secrets: HashSet<String>,
    /// The folders of the others. Kustomize can wrap such a file in a Secret of any name.
    folders: HashSet<PathBuf>,
}

impl KnownClusters {
    fn of(loader: &Loader) -> Self {
        let mut known = Self::default();
        for (_, ocp4) in loader.project.ocp4_clusters() {
            let secret = match &ocp4.config.container {
                Wrapper::Secret(name) => Some(&**name),
                Wrapper::File | Wrapper::ConfigMap(_) => None,
            };
            known.add(&paths::absolute(Path::new(&ocp4.id)), secret);
        }
        for id in &loader.project.unread_clusters {
            known.add(&paths::absolute(Path::new(id)), None);
        }
        known
    }

    fn add(&mut self, path: &Path, secret: Option<&str>) {
        match secret {
            Some(name) => self.secrets.insert(name.to_owned()),
            None => self.folders.insert(paths::folder(path).to_owned()),
        };
    }

    /// Whether the object at `path`, which takes its install-config from `secret`, is one of these.
    fn has_cluster_for(&self, path: &Path, secret: Option<&str>) -> bool {
        // An agent-based install keeps its objects one folder down, in `cluster-manifests/`.
        let mut folders_above = path.ancestors().skip(1).take(2);
        secret.is_some_and(|name| self.secrets.contains(name))
            || folders_above.any(|folder| self.folders.contains(folder))
    }
}
