//! The files of an inventory, before they are parsed.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::formats::Origin;
use crate::formats::inventory::{self, Inventory};
use crate::project::Candidate;
use crate::source::{File, Overlay};

/// A file that is an inventory, or may be part of one.
pub struct InventoryFile {
    pub file: Arc<File>,
    pub path: PathBuf,
    pub(super) folder: PathBuf,
    pub(super) origin: Origin,
    /// It would be an inventory without the files beside it too.
    pub(super) stands_alone: bool,
}

/// The files of one inventory, not yet parsed.
pub struct InventorySource {
    /// The name of its file or its folder.
    pub id: String,
    pub folder: PathBuf,
    pub files: Vec<InventoryFile>,
    /// The name of a script or a plugin that the command line or the search gave with the files.
    pub dynamic_source: Option<String>,
}

impl InventoryFile {
    pub fn new(file: &Arc<File>, candidate: &Candidate, stands_alone: bool) -> Self {
        Self {
            file: Arc::clone(file),
            path: candidate.path.clone(),
            folder: candidate.cluster_folder().to_owned(),
            origin: candidate.origin,
            stands_alone,
        }
    }

    /// Whether it lists a cluster's hosts, and not only variables for them.
    pub(super) fn lists_hosts(&self) -> bool {
        self.stands_alone && inventory::declares_machines(&self.file)
    }

    pub(super) fn is_read_in_directory(&self) -> bool {
        let relative = self.path.strip_prefix(&self.folder).unwrap_or(&self.path);
        inventory::is_read_in_directory(relative)
    }
}

impl InventorySource {
    pub(super) fn of_file(file: InventoryFile) -> Self {
        Self {
            id: file.file.name.clone(),
            folder: file.folder.clone(),
            files: vec![file],
            dynamic_source: None,
        }
    }

    pub(super) fn read(&self, overlay: &Overlay) -> Result<Inventory> {
        let files: Vec<_> = self
            .files
            .iter()
            .map(|file| Arc::clone(&file.file))
            .collect();
        Inventory::for_checks(&files, &self.folder, overlay, || self.find_dynamic_source())
    }

    /// A file that the user names is read as `ansible -i FILE` reads it, without its neighbours.
    fn find_dynamic_source(&self) -> Option<String> {
        if self.dynamic_source.is_some() {
            return self.dynamic_source.clone();
        }
        if self.files.iter().any(|file| file.origin.is_requested()) {
            return None;
        }
        inventory::dynamic_source_in(&self.folder)
    }

    /// Other products have masters and nodes too. `inventory` is what `read` returned.
    pub(super) fn is_for_openshift(&self, inventory: &Inventory) -> bool {
        let has_variable = inventory
            .names
            .iter()
            .any(|name| name.starts_with("openshift_") || name == "deployment_type");
        let has_osev3_variables = inventory
            .files
            .iter()
            .any(|name| name.contains("group_vars/OSEv3"));
        let is_in_text = self.files.iter().any(|file| {
            !inventory::is_dynamic_source(&file.file) && inventory::mentions_openshift(&file.file)
        });
        has_variable || has_osev3_variables || is_in_text
    }
}
