//! Lists the files that bear on an install and were not used, and the clusters that they hide.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::binding::{SupportingDocument, SupportingFile};
use super::loader::Loader;
use super::{Cluster, Project, SkippedFile, UnreadFile};
use crate::formats::export::Export;
use crate::formats::install_config::Wrapper;
use crate::formats::unusable::{Content, Unusable};
use crate::platform;
use crate::source::paths;

/// An unusable file, with the clusters that it belongs to.
struct Entry<'a> {
    path: &'a Path,
    unusable: &'a Unusable,
    /// Their positions in the project's list.
    clusters: Vec<usize>,
}

/// `files_by_cluster` has, for each of the project's clusters, the positions of its own `files`.
pub fn list(loader: &mut Loader, files: &[SupportingFile], files_by_cluster: &[&[usize]]) {
    let mut entries = entries(files, files_by_cluster);
    add_hidden_clusters(&mut entries, &mut loader.project);
    drop_irrelevant(&mut entries, &loader.project.clusters);

    let mut listed = HashSet::new();
    for entry in entries {
        let name = paths::name(entry.path);
        let why = entry.unusable.sentence_about(&name);
        // Several objects in one file may have the same fault.
        if !listed.insert(why.clone()) {
            continue;
        }
        if entry.unusable.content == Content::EmptyList {
            loader.project.skipped.push(SkippedFile::empty_list(name));
        } else if let Some(export) = export_made_from(&entry, files, files_by_cluster) {
            let why = format!(
                "it is source code, and {} was read in its place",
                export.file
            );
            loader.project.skipped.push(SkippedFile { name, why });
        } else {
            let settings = loader.settings_or_default(paths::folder(entry.path));
            let file = UnreadFile {
                name,
                why,
                may_hold_rules: entry.unusable.may_hold_rules(),
                settings,
            };
            add_unread_file(&mut loader.project, file, &entry.clusters);
        }
    }
}

fn entries<'a>(files: &'a [SupportingFile], files_by_cluster: &[&[usize]]) -> Vec<Entry<'a>> {
    let mut entries = BTreeMap::new();
    for (position, file) in files.iter().enumerate() {
        if let SupportingDocument::Unusable(unusable) = &file.document {
            let entry = Entry {
                path: &file.path,
                unusable,
                clusters: Vec::new(),
            };
            entries.insert(position, entry);
        }
    }
    for (cluster, positions) in files_by_cluster.iter().enumerate() {
        for position in *positions {
            if let Some(entry) = entries.get_mut(position) {
                entry.clusters.push(cluster);
            }
        }
    }
    entries.into_values().collect()
}

fn drop_irrelevant(entries: &mut Vec<Entry>, clusters: &[Cluster]) {
    let may_have_exports = clusters.is_empty() || clusters.iter().any(is_in_modelled_cloud);
    let manifests = names_of_manifests(clusters);
    entries.retain(|entry| match entry.unusable.content {
        Content::PossibleExport => may_have_exports,
        Content::Other => !manifests.contains(&paths::name(entry.path)),
        _ => true,
    });
}

fn add_unread_file(project: &mut Project, file: UnreadFile, clusters: &[usize]) {
    for &cluster in clusters {
        project.clusters[cluster].unread_files.push(file.clone());
    }
    if clusters.is_empty() {
        project.unread_files.push(file);
    }
}

/// Source code in a cluster's folder goes with that cluster's exports, and any other with all.
fn export_made_from<'a>(
    entry: &Entry,
    files: &'a [SupportingFile],
    files_by_cluster: &[&[usize]],
) -> Option<&'a Export> {
    let Content::Source(source) = &entry.unusable.content else {
        return None;
    };
    let nearby_files: Vec<_> = match entry.clusters.first() {
        Some(&cluster) => files_by_cluster[cluster]
            .iter()
            .map(|&position| &files[position])
            .collect(),
        None => files.iter().collect(),
    };
    let mut exports = nearby_files.into_iter().filter_map(SupportingFile::export);
    exports.find(|export| source.may_have_made(export))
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

/// Lists the clusters that only an unusable file shows, so that they stay in a fleet's table.
fn add_hidden_clusters(entries: &mut [Entry], project: &mut Project) {
    let mut known = KnownClusters::of(project);
    let mut ids = Vec::new();
    for entry in entries.iter() {
        if let Content::Cluster { secret } = &entry.unusable.content {
            known.add(entry.path, secret.as_deref());
            ids.push(paths::name(entry.path));
        }
    }
    for entry in entries {
        if let Content::Deployment { secret, .. } = &entry.unusable.content
            && !known.has_cluster_for(entry.path, secret.as_deref())
        {
            ids.push(paths::name(entry.path));
            // It is a cluster of its own, and no part of the one whose folder it lies in.
            entry.clusters.clear();
        }
    }
    ids.dedup();
    project.unread_clusters.extend(ids);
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
    fn of(project: &Project) -> Self {
        let mut known = Self::default();
        for (_, ocp4) in project.ocp4_clusters() {
            let secret = match &ocp4.config.container {
                Wrapper::Secret(name) => Some(&**name),
                Wrapper::File | Wrapper::ConfigMap(_) => None,
            };
            known.add(&paths::absolute(Path::new(&ocp4.id)), secret);
        }
        for id in &project.unread_clusters {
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
