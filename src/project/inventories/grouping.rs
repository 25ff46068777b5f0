//! Decides which files are inventories by themselves, and which make one together.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::neighbours;
use super::source::{InventoryFile, InventorySource};
use crate::diagnostic::prose::group_by_key;
use crate::formats::{Origin, install_config, inventory};
use crate::project::loader::Loader;
use crate::source::paths;

impl Loader<'_> {
    pub(super) fn group_into_inventories(
        &mut self,
        mut files: Vec<InventoryFile>,
    ) -> Vec<InventorySource> {
        move_to_main_folders(&mut files);
        let by_folder = group_by_key(
            files
                .into_iter()
                .map(|file| ((file.folder.clone(), file.origin), file)),
        );

        let mut sources = Vec::new();
        for ((folder, origin), mut files) in by_folder {
            let were_found = origin == Origin::Found;
            if were_found {
                files = self.leave_out_neighbours(files);
            }
            if were_found && is_inventory_directory(&folder, &files) {
                files.retain(|file| file.lists_hosts() || file.is_read_in_directory());
                sources.push(InventorySource {
                    id: paths::name(&folder),
                    folder,
                    files,
                    dynamic_source: None,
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
                    sources.push(InventorySource::of_file(file));
                }
            }
        }
        sources
    }

    /// Leaves out the files of one folder that are no part of the inventories there.
    fn leave_out_neighbours(&mut self, files: Vec<InventoryFile>) -> Vec<InventoryFile> {
        let Some(folder) = neighbours::InventoryFolder::of(&files) else {
            return files;
        };
        let mut kept = Vec::new();
        for file in files {
            match folder.why_it_is_no_part(&file) {
                Some(why) => self.skip_inventory_file(&file, why),
                None => kept.push(file),
            }
        }
        kept
    }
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
