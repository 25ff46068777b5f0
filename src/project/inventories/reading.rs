//! Parses one inventory, and adds its cluster or its faults to the project.

use std::path::Path;

use anyhow::Result;

use super::neighbours;
use super::source::InventorySource;
use crate::cluster::ocp3::AnsibleInstall;
use crate::formats::{MeantAs, Origin, inventory};
use crate::project::loader::Loader;
use crate::source::{Location, paths};

impl Loader<'_> {
    pub(super) fn read_inventory(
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
        let mut inventory = source.read(self.request.overlay)?;
        if !source.is_for_openshift(&inventory) {
            if inventory::is_dynamic_source(&first.file) {
                return self.pass_over_dynamic_source(first, &inventory, has_openshift_cluster);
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
            self.project.add_unread_cluster(source.id);
            return Ok(());
        }
        let start = Location::new(&first.file, 0..0).without_excerpt();
        let settings = self.settings_files.for_folder(&source.folder)?;
        let install =
            AnsibleInstall::new(source.id, inventory, start, settings, self.request.release);
        self.add_install(install, source.folder);
        Ok(())
    }
}
