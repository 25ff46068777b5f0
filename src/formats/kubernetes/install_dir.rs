//! The `manifests/` and `openshift/` folders of an install directory, as the installer loads them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::formats::kubernetes::manifest::{Manifest, Object};
use crate::source::File;

pub const FOLDERS: [&str; 2] = ["manifests", "openshift"];
/// The ConfigMap in which the installer keeps a copy of the install-config.
pub const STORED_CONFIG: &str = "manifests/cluster-config.yaml";
pub const PROXY_FILE: &str = "manifests/cluster-proxy-01-config.yaml";
pub const BUNDLE_FILE: &str = "manifests/user-ca-bundle-config.yaml";
/// Part of the name of every file that only shiftcheck writes.
pub const OWN_MARK: &str = "shiftcheck-";

/// The installer loads only files with these extensions.
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

#[derive(Default)]
pub struct InstallDir {
    /// The files that the installer loads, in order, each with its path below the directory.
    pub loaded: Vec<(PathBuf, Manifest)>,
    /// The files that it passes over, because of their extension or because of a subfolder.
    pub ignored: Vec<(PathBuf, Arc<File>)>,
    /// The install-config that lies in the directory itself.
    pub config: Option<Arc<File>>,
}

impl InstallDir {
    /// `path` is relative to the directory, and starts with one of [`FOLDERS`].
    pub fn add(&mut self, path: &Path, file: Arc<File>) {
        let extension = path.extension().unwrap_or_default();
        let has_known_extension = EXTENSIONS.iter().any(|known| extension == *known);
        let is_directly_in_folder = path.components().count() == 2;
        if has_known_extension && is_directly_in_folder {
            self.loaded.push((path.to_owned(), Manifest::read(&file)));
        } else {
            self.ignored.push((path.to_owned(), file));
        }
    }

    pub fn file(&self, path: &str) -> Option<&Manifest> {
        self.loaded
            .iter()
            .find(|(loaded_path, _)| loaded_path == Path::new(path))
            .map(|(_, manifest)| manifest)
    }

    /// Whether `openshift-install create manifests` made the directory.
    pub fn is_generated(&self) -> bool {
        self.file(STORED_CONFIG).is_some()
    }

    /// The names of the files in `manifests/`, if the installer passes over that whole folder
    /// because its own copy of the install-config is not there.
    pub fn files_left_unloaded(&self) -> HashSet<&str> {
        if self.is_generated() {
            return HashSet::new();
        }
        let loaded = self
            .loaded
            .iter()
            .map(|(path, manifest)| (path, &manifest.file));
        let ignored = self.ignored.iter().map(|(path, file)| (path, file));
        loaded
            .chain(ignored)
            .filter(|(path, _)| path.starts_with("manifests"))
            .map(|(_, file)| file.name.as_str())
            .collect()
    }

    /// What bootstrap will create: the first object of each file.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.objects_with_paths().map(|(_, object)| object)
    }

    /// The same objects as [`Self::objects`], each with the path of its file.
    /// `mastersSchedulable` in the Scheduler's manifest, if there is one.
    pub fn masters_schedulable(&self) -> Option<bool> {
        let mut objects = self.objects();
        let scheduler = objects.find(|object| object.is("config.openshift.io", "Scheduler"))?;
        scheduler
            .get("spec.mastersSchedulable")?
            .to_json()
            .as_bool()
    }

    pub fn objects_with_paths(&self) -> impl Iterator<Item = (&Path, &Object)> {
        self.loaded
            .iter()
            .filter_map(|(path, manifest)| Some((path.as_path(), manifest.objects.first()?)))
            .filter(|(_, object)| can_be_created(object))
    }

    /// Every object that the files were meant to create. One that bootstrap drops has a finding of
    /// its own, so other checks count it as present.
    pub fn intended_objects(&self) -> impl Iterator<Item = Object> {
        self.loaded
            .iter()
            .flat_map(|(_, manifest)| manifest.flattened())
    }
}

fn can_be_created(object: &Object) -> bool {
    !object.id.kind.is_empty() && !object.version.is_empty() && !object.id.name.is_empty()
}
