//! Decides which files are inventories by themselves, and which make one together.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::loader::Loader;
use super::{Candidate, Installer};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::prose::group_by_key;
use crate::formats::inventory::{self, Inventory};
use crate::formats::{MeantAs, Origin, install_config};
use crate::source::{File, Location, paths};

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

impl Loader<'_> {
    /// Makes a cluster of each inventory among `files`.
    pub fn read_inventories(&mut self, files: Vec<InventoryFile>) {
        for source in group_into_inventories(files) {
            if let Err(failure) = self.read_inventory(source) {
                self.project.failures.push(failure);
            }
        }
    }

    fn read_inventory(&mut self, source: InventorySource) -> Result<()> {
        self.project
            .input_files
            .extend(source.files.iter().map(|file| file.path.clone()));
        let mut inventory = source.read()?;
        for name in &inventory.files {
            self.project
                .input_files
                .push(paths::absolute(Path::new(name)));
        }
        let Some(first_file) = source.files.first().map(|first| &first.file) else {
            return Ok(());
        };
        // With one file unread, the rest of the inventory would give false alarms.
        if !inventory.faults.is_empty() {
            for fault in std::mem::take(&mut inventory.faults) {
                self.add_malformed_file(first_file, &source.folder, fault, MeantAs::Other)?;
            }
            return Ok(());
        }
        let start = Location::new(first_file, 0..0).without_excerpt();
        let settings = self.settings_files.for_folder(&source.folder)?;
        let install =
            AnsibleInstall::new(source.id, inventory, start, settings, self.request.release);
        self.add_cluster(Installer::Ocp3(Box::new(install)), &source.folder);
        Ok(())
    }
}

fn group_into_inventories(mut files: Vec<InventoryFile>) -> Vec<InventorySource> {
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
