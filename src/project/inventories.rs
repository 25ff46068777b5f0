//! Decides which files are inventories by themselves, and which make one together.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::Candidate;
use crate::diagnostic::prose::group_by_key;
use crate::formats::inventory::{self, Inventory};
use crate::formats::{Origin, install_config};
use crate::source::{File, paths};

/// A file that is an inventory, or may be part of one.
pub struct InventoryFile {
    pub file: Arc<File>,
    pub path: PathBuf,
    folder: PathBuf,
    origin: Origin,
    /// It would be an inventory without the files beside it too.
    stands_alone: bool,
}

/// The files of one inventory, not yet parsed.
pub struct InventorySource {
    /// The name of its file or its folder.
    pub id: String,
    pub folder: PathBuf,
    pub files: Vec<InventoryFile>,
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
    fn lists_hosts(&self) -> bool {
        self.stands_alone && inventory::declares_machines(&self.file)
    }
}

pub fn group_into_inventories(mut files: Vec<InventoryFile>) -> Vec<InventorySource> {
    move_to_main_folders(&mut files);
    let by_folder = group_by_key(
        files
            .into_iter()
            .map(|file| ((file.folder.clone(), file.origin), file)),
    );

    let mut sources = Vec::new();
    for ((folder, origin), files) in by_folder {
        let were_found = origin == Origin::Found;
        if were_found && is_inventory_directory(&folder, &files) {
            sources.push(InventorySource {
                id: paths::name(&folder),
                folder,
                files,
            });
            continue;
        }
        // A file of variables is no inventory if it lies beside one that lists the hosts.
        let needs_hosts = were_found && files.iter().any(InventoryFile::lists_hosts);
        for file in files {
            let is_inventory = if needs_hosts {
                file.lists_hosts()
            } else {
                file.stands_alone
            };
            if is_inventory {
                sources.push(InventorySource {
                    id: file.file.name.clone(),
                    folder: folder.clone(),
                    files: vec![file],
                });
            }
        }
    }
    sources
}

/// A file that the search found counts with the nearest folder in which a file lists hosts.
fn move_to_main_folders(files: &mut [InventoryFile]) {
    let mut found: Vec<_> = files
        .iter_mut()
        .filter(|file| file.origin == Origin::Found)
        .collect();
    let with_hosts = found.iter().filter(|file| file.lists_hosts());
    let main_folders: HashSet<PathBuf> = with_hosts.map(|file| file.folder.clone()).collect();
    for file in &mut found {
        if let Some(folder) = file
            .folder
            .ancestors()
            .find(|folder| main_folders.contains(*folder))
        {
            file.folder = folder.to_owned();
        }
    }
}

/// Several files are one inventory if just one of them lists hosts, and Ansible would read that one.
fn is_inventory_directory(folder: &Path, files: &[InventoryFile]) -> bool {
    let with_hosts: Vec<_> = files.iter().filter(|file| file.lists_hosts()).collect();
    let [main] = with_hosts.as_slice() else {
        return false;
    };
    files.len() > 1
        && !inventory::is_skipped(&main.file.name)
        && !folder.join(install_config::FILE_NAME).exists()
}

impl InventorySource {
    pub fn read(&self) -> Result<Inventory> {
        if let [only] = self.files.as_slice() {
            return Inventory::with_variables_in(&only.file, &self.folder);
        }
        let paths: HashSet<_> = self.files.iter().map(|file| file.path.as_path()).collect();
        Inventory::of_directory(&self.folder, |path: &Path| paths.contains(path))
    }
}
