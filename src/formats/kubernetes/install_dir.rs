//! The `manifests/` and `openshift/` folders of an install directory, as the installer loads them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::formats::kubernetes::manifest::{Manifest, Object};
use crate::source::File;

pub const FOLDERS: [&str; 2] = ["manifests", "openshift"];
pub const STORED_CONFIG: &str = "manifests/cluster-config.yaml";
pub const PROXY_FILE: &str = "manifests/cluster-proxy-01-config.yaml";
pub const BUNDLE_FILE: &str = "manifests/user-ca-bundle-config.yaml";
/// In the name of every file that is ours alone.
pub const OWN_MARK: &str = "shiftcheck-";

#[derive(Default)]
pub struct InstallDir {
    /// Each with its path below the directory, in order.
    pub loaded: Vec<(PathBuf, Manifest)>,
    pub ignored: Vec<(PathBuf, Arc<File>)>,
    /// The install-config that lies in the directory itself.
    pub config: Option<Arc<File>>,
}

impl InstallDir {
    pub fn add(&mut self, path: &Path, file: Arc<File>) {
        let has_extension = path
            .extension()
            .is_some_and(|end| ["yaml", "yml", "json"].iter().any(|known| end == *known));
        match has_extension && path.components().count() == 2 {
            true => self.loaded.push((path.to_owned(), Manifest::read(&file))),
            false => self.ignored.push((path.to_owned(), file)),
        }
    }

    pub fn file(&self, path: &str) -> Option<&Manifest> {
        self.loaded
            .iter()
            .find(|(own, _)| own == Path::new(path))
            .map(|(_, manifest)| manifest)
    }

    /// Whether `openshift-install create manifests` made it.
    pub fn is_generated(&self) -> bool {
        self.file(STORED_CONFIG).is_some()
    }

    /// What bootstrap will create: the first object of each file.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.located().map(|(_, object)| object)
    }

    pub fn located(&self) -> impl Iterator<Item = (&Path, &Object)> {
        let first = self
            .loaded
            .iter()
            .filter_map(|(path, manifest)| Some((path.as_path(), manifest.objects.first()?)));
        first.filter(|(_, object)| {
            [&object.id.kind, &object.version, &object.id.name]
                .iter()
                .all(|part| !part.is_empty())
        })
    }

    /// What the files were meant to create. An object that is dropped has a finding, and needs no second.
    pub fn meant(&self) -> impl Iterator<Item = Object> {
        self.loaded
            .iter()
            .flat_map(|(_, manifest)| manifest.flattened())
    }
}
