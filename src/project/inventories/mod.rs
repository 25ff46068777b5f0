//! Makes clusters of the files that are inventories, or parts of one.
//!
//! `neighbours` tells which files the user means, `grouping` which of them belong together, and
//! `dynamic` where scripts and plugins fit in. `reading` then parses each inventory, and
//! `named_files` opens the files that it points at.

mod dynamic;
mod grouping;
mod named_files;
mod neighbours;
mod reading;
mod source;

use anyhow::anyhow;

pub use source::InventoryFile;

use super::SkippedFile;
use super::loader::Loader;
use crate::formats::{Origin, inventory};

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
                self.project.add_unread_cluster(id);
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
}

/// Whether `file` is the inventory of an OpenShift cluster, and not a sample of one.
fn is_surely_meant(file: &InventoryFile) -> bool {
    file.lists_hosts()
        && inventory::mentions_openshift(&file.file)
        && neighbours::why_it_is_only_a_sample(file).is_none()
}
