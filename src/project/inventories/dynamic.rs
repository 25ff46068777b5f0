//! Fits scripts and plugins, which are never run, in with the other files of the inventories.

use anyhow::{Result, bail};

use super::neighbours;
use super::source::{InventoryFile, InventorySource};
use crate::diagnostic::prose;
use crate::formats::inventory::Inventory;
use crate::project::loader::Loader;

const ADVICE: &str =
    "pipe `ansible-inventory --list --yaml` into shiftcheck, with `-` for the path";

impl Loader<'_> {
    /// A script or a plugin is an inventory by itself if its folder has no other.
    pub(super) fn add_dynamic_sources(
        &mut self,
        sources: &mut Vec<InventorySource>,
        dynamic_sources: Vec<InventoryFile>,
    ) {
        for file in dynamic_sources {
            if neighbours::why_it_is_only_a_sample(&file).is_some() {
                continue;
            }
            let name = file.file.name.clone();
            let folder = file.folder.clone();
            if sources.iter().any(|source| source.folder == folder) {
                self.skip_inventory_file(&file, neighbours::DYNAMIC);
            } else {
                sources.push(InventorySource::of_file(file));
            }
            for source in sources.iter_mut().filter(|source| source.folder == folder) {
                source.dynamic_source.get_or_insert_with(|| name.clone());
            }
        }
    }

    /// For a dynamic source none of whose known groups has variables for OpenShift. It fails the
    /// run if the user named it, or if it is the only sign of a cluster.
    pub(super) fn pass_over_dynamic_source(
        &mut self,
        file: &InventoryFile,
        inventory: &Inventory,
        has_openshift_cluster: bool,
    ) -> Result<()> {
        let name = &file.file.name;
        let is_named = file.origin.is_requested();
        let unread_files = &inventory.files_of_unknown_groups;
        if unread_files.is_empty() {
            if is_named {
                bail!(
                    "{name} is a dynamic inventory, which is never run, and no `group_vars` beside \
                     it configure OpenShift; {ADVICE}"
                );
            }
            return Ok(());
        }
        let why = format!(
            "{}, and only it says which hosts get the variables in {}; {ADVICE}",
            neighbours::DYNAMIC,
            prose::and(unread_files)
        );
        if is_named || !has_openshift_cluster {
            bail!("{name} was not checked: {why}");
        }
        self.skip_inventory_file(file, &why);
        Ok(())
    }
}
