//! Decides which files are inventories by themselves, and which make one together.

mod named_files;
mod neighbours;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::loader::Loader;
use super::{Candidate, SkippedFile};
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

    fn is_read_in_directory(&self) -> bool {
        let relative = self.path.strip_prefix(&self.folder).unwrap_or(&self.path);
        inventory::is_read_in_directory(relative)
    }
}

impl Loader<'_> {
    /// Makes a cluster of each inventory among `files`.
    pub fn read_inventories(&mut self, files: Vec<InventoryFile>) {
        let (listings, files): (Vec<_>, Vec<_>) = files
            .into_iter()
            .partition(|file| inventory::is_listing(&file.file));
        let (dynamic_sources, files): (Vec<_>, Vec<_>) = files
            .into_iter()
            .partition(|file| inventory::is_dynamic_source(&file.file));

        let has_openshift_cluster = !self.clusters.is_empty() || files.iter().any(is_surely_meant);
        let files = self.leave_out_samples(files, has_openshift_cluster);
        let mut sources = self.group_into_inventories(files);
        self.add_dynamic_sources(&mut sources, dynamic_sources);
        for source in sources {
            let id = source.id.clone();
            if let Err(failure) = self.read_inventory(source, has_openshift_cluster) {
                self.project.unread_clusters.push(id);
                self.project.failures.push(failure);
            }
        }
        self.pass_over_listings(&listings);
        self.drop_second_copies_of_htpasswd_files();
    }

    fn skip_inventory_file(&mut self, file: &InventoryFile, why: &str) {
        self.project.skipped.push(SkippedFile {
            name: file.file.name.clone(),
            why: why.to_owned(),
        });
    }

    /// Samples are checked only if there is nothing else, as they are then what the user means.
    fn leave_out_samples(
        &mut self,
        files: Vec<InventoryFile>,
        has_openshift_cluster: bool,
    ) -> Vec<InventoryFile> {
        if !has_openshift_cluster {
            return files;
        }
        let mut kept = Vec::new();
        for file in files {
            match neighbours::why_it_is_only_a_sample(&file) {
                Some(why) => self.skip_inventory_file(&file, why),
                None => kept.push(file),
            }
        }
        kept
    }

    /// A listing fails the run only if the user named it, or if there is no cluster to check.
    fn pass_over_listings(&mut self, listings: &[InventoryFile]) {
        let has_cluster = !self.clusters.is_empty() || !self.project.malformed.is_empty();
        for listing in listings {
            if has_cluster && listing.origin == Origin::Found {
                self.skip_inventory_file(listing, neighbours::LISTING);
                continue;
            }
            let name = &listing.file.name;
            let failure = anyhow!("{name} was not checked: {}", neighbours::LISTING);
            self.project.failures.push(failure);
            self.project.input_files.push(listing.path.clone());
        }
    }

    fn read_inventory(
        &mut self,
        source: InventorySource,
        has_openshift_cluster: bool,
    ) -> Result<()> {
        let Some(first) = source.files.first() else {
            return Ok(());
        };
        self.project
            .input_files
            .extend(source.files.iter().map(|file| file.path.clone()));
        let mut inventory = source.read()?;
        if !source.is_for_openshift(&inventory) {
            if inventory::is_dynamic_source(&first.file) {
                return refuse_named_dynamic_source(first);
            }
            if has_openshift_cluster && first.origin == Origin::Found {
                for file in &source.files {
                    self.skip_inventory_file(file, neighbours::OTHER_PRODUCT);
                }
                return Ok(());
            }
        }
        for name in &inventory.files {
            self.project
                .input_files
                .push(paths::absolute(Path::new(name)));
        }
        // With one file unread, the rest of the inventory would give false alarms.
        if !inventory.faults.is_empty() {
            for fault in std::mem::take(&mut inventory.faults) {
                self.add_malformed_file(&first.file, &source.folder, fault, MeantAs::Other)?;
            }
            self.project.unread_clusters.push(source.id);
            return Ok(());
        }
        let start = Location::new(&first.file, 0..0).without_excerpt();
        let settings = self.settings_files.for_folder(&source.folder)?;
        let install =
            AnsibleInstall::new(source.id, inventory, start, settings, self.request.release);
        self.add_install(install, source.folder);
        Ok(())
    }

    fn group_into_inventories(&mut self, mut files: Vec<InventoryFile>) -> Vec<InventorySource> {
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

    /// A script or a plugin is an inventory by itself if its folder has no other.
    fn add_dynamic_sources(
        &mut self,
        sources: &mut Vec<InventorySource>,
        dynamic_sources: Vec<InventoryFile>,
    ) {
        let mut folders: HashSet<_> = sources.iter().map(|source| source.folder.clone()).collect();
        for file in dynamic_sources {
            if neighbours::why_it_is_only_a_sample(&file).is_some() {
                continue;
            }
            if folders.insert(file.folder.clone()) {
                sources.push(InventorySource::of_file(file));
            } else {
                self.skip_inventory_file(&file, neighbours::DYNAMIC);
            }
        }
    }
}

/// Whether `file` is the inventory of an OpenShift cluster, and not a sample of one.
fn is_surely_meant(file: &InventoryFile) -> bool {
    file.lists_hosts()
        && inventory::mentions_openshift(&file.file)
        && neighbours::why_it_is_only_a_sample(file).is_none()
}

/// Without variables for OpenShift beside it, a dynamic source leaves nothing to check.
fn refuse_named_dynamic_source(file: &InventoryFile) -> Result<()> {
    if file.origin == Origin::Found {
        return Ok(());
    }
    bail!(
        "{} is a dynamic inventory, which is never run, and no `group_vars` beside it configure \
         OpenShift; pipe `ansible-inventory --list --yaml` into shiftcheck, with `-` for the path",
        file.file.name
    )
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
    fn of_file(file: InventoryFile) -> Self {
        Self {
            id: file.file.name.clone(),
            folder: file.folder.clone(),
            files: vec![file],
        }
    }

    fn read(&self) -> Result<Inventory> {
        let files: Vec<_> = self
            .files
            .iter()
            .map(|file| Arc::clone(&file.file))
            .collect();
        Inventory::for_checks(&files, &self.folder)
    }

    /// Other products have masters and nodes too. `inventory` is what `read` returned.
    fn is_for_openshift(&self, inventory: &Inventory) -> bool {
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
