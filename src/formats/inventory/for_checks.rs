//! Reads an inventory for the checks, which also take a template or a dynamic inventory.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::dynamic::is_dynamic_source;
use super::sources::{DirectoryFiles, TemplateFiles, refuse_if_encrypted};
use super::unrendered::{Template, is_plainly_template};
use super::{Inventory, Misreading, UndeclaredGroups};
use crate::formats::template::unclosed_block;
use crate::source::{File, Malformed, Overlay, Unreadable};

impl Inventory {
    /// As `for_checks`, for `file` alone, with no `group_vars` or `host_vars`.
    #[cfg(test)]
    pub fn of_file(file: &Arc<File>) -> Self {
        let mut inventory =
            Self::of_files_or_templates(std::slice::from_ref(file), UndeclaredGroups::Refused);
        if inventory.lists_no_cluster_host() {
            inventory.make_dynamic();
        }
        inventory.index_variables();
        inventory.mark_unfilled();
        inventory
    }

    /// Reads `files`, with the `group_vars` and `host_vars` in `folder`. Unlike Ansible, it allows
    /// for what a dynamic source would add, and for what a template has yet to fill in.
    ///
    /// `find_dynamic_source` returns the name of a script or a plugin that Ansible reads with them.
    pub fn for_checks(
        files: &[Arc<File>],
        folder: &Path,
        overlay: &Overlay,
        find_dynamic_source: impl FnOnce() -> Option<String>,
    ) -> Result<Self> {
        let mut directory = DirectoryFiles::default();
        match files {
            [only] => {
                refuse_if_encrypted(only)?;
                directory.read.push(Arc::clone(only));
            }
            _ => directory = DirectoryFiles::sort(files),
        }
        directory.read.retain(|file| !is_dynamic_source(file));

        let mut inventory = Self::of_files_or_templates(&directory.read, UndeclaredGroups::Refused);
        if !inventory.lists_masters_and_nodes()
            && let Some(source) = find_dynamic_source()
        {
            inventory = Self::of_files_or_templates(&directory.read, UndeclaredGroups::Allowed);
            inventory.dynamic_source = Some(source);
            inventory.make_dynamic();
        } else if inventory.lists_no_cluster_host() {
            inventory.make_dynamic();
        }
        if inventory.lists_masters_and_nodes() {
            inventory.carry_on_without_broken_files();
        }
        inventory.add_skipped_files(&directory.skipped);
        let mut inventory =
            inventory.with_vars_folders(folder, TemplateFiles::Rewritten, overlay)?;
        if inventory.is_dynamic {
            inventory.find_variables_of_unknown_groups(folder);
        }
        inventory.mark_unfilled();
        Ok(inventory)
    }

    /// As `of_files`. A file that is a template, or does not parse, is rewritten if that can be done.
    fn of_files_or_templates(files: &[Arc<File>], undeclared_groups: UndeclaredGroups) -> Self {
        let mut as_written = Self::of_files(files, undeclared_groups, &[]);
        let mut unparsed = files.iter().filter(|file| as_written.has_fault_in(file));
        if let Some(fault) = unparsed.find_map(unclosed_block) {
            as_written.faults = vec![fault];
            return as_written;
        }
        let mut templates = Vec::new();
        let mut readable_files = Vec::new();
        for file in files {
            let may_be_template = as_written.has_fault_in(file) || is_plainly_template(file);
            if may_be_template && let Some(template) = Template::of(file) {
                readable_files.push(Arc::clone(&template.file));
                templates.push(Arc::new(template));
            } else {
                readable_files.push(Arc::clone(file));
            }
        }
        if templates.is_empty() {
            return as_written;
        }
        Self::of_files(&readable_files, undeclared_groups, &templates)
    }

    fn has_fault_in(&self, file: &Arc<File>) -> bool {
        self.faults.iter().any(|fault| match fault {
            Unreadable::Malformed(malformed) => Arc::ptr_eq(&malformed.at.file, file),
            Unreadable::Limit(_) => false,
        })
    }

    /// Ansible only warns of a file that does not parse, and installs the hosts of the others.
    fn carry_on_without_broken_files(&mut self) {
        for fault in std::mem::take(&mut self.faults) {
            let Unreadable::Malformed(malformed) = fault else {
                self.faults.push(fault);
                continue;
            };
            let Malformed {
                at, cause, help, ..
            } = *malformed;
            self.add_misreading(Misreading::UnparsedFile { cause, help }, at);
            self.has_unread_part = true;
        }
    }
}
