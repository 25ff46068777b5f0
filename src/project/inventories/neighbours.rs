//! Tells the inventories that the user means from the files that only look like one.
//!
//! A repository may hold other products' inventories, roles, and a checkout of openshift-ansible.
//! None of those may fail a cluster, unless the command line names it.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use super::InventoryFile;
use crate::formats::template::is_named_as_template;
use crate::formats::{Origin, inventory};
use crate::source::File;

/// The folders of a role.
const ROLE_FOLDERS: [&str; 7] = [
    "defaults",
    "files",
    "meta",
    "tasks",
    "templates",
    "tests",
    "vars",
];
/// In a checkout of openshift-ansible, only these have inventories that are not the user's.
const CHECKOUT_PARTS: [&str; 5] = [
    "examples",
    "images",
    "inventory/hosts.localhost",
    "playbooks",
    "test",
];

pub const LISTING: &str = "it is a listing such as `ansible-inventory --list` prints, which \
                           Ansible cannot read as an inventory; name the inventory itself, or \
                           save the listing with `--list --yaml`";
pub const DYNAMIC: &str = "it is a dynamic inventory, which is never run";
pub const OTHER_PRODUCT: &str =
    "it is an Ansible inventory with no variable or group of openshift-ansible";

/// Why a file that the search found is not a cluster's inventory, although it may parse as one.
pub fn why_it_is_only_a_sample(file: &InventoryFile) -> Option<&'static str> {
    if file.origin != Origin::Found {
        return None;
    }
    let name = file.file.base_name();
    if name.ends_with(".example") || name.ends_with(".sample") {
        return Some("it is an example of an inventory; name it to have it checked");
    }
    if file.path.ancestors().any(is_folder_of_role) {
        return Some("it is part of an Ansible role; name it to have it checked");
    }
    if comes_with_openshift_ansible(&file.path) {
        return Some("it comes with openshift-ansible; name it to have it checked");
    }
    None
}

/// Whether `folder` is such as `roles/web/defaults`.
fn is_folder_of_role(folder: &Path) -> bool {
    let mut names = folder.iter().rev();
    let name = names.next().unwrap_or_default();
    ROLE_FOLDERS.iter().any(|known| name == *known) && names.nth(1) == Some(OsStr::new("roles"))
}

fn comes_with_openshift_ansible(path: &Path) -> bool {
    for folder in path.ancestors() {
        let relative = path.strip_prefix(folder).unwrap_or(path);
        let is_in_part = CHECKOUT_PARTS.iter().any(|part| relative.starts_with(part));
        if is_in_part && folder.join("roles/openshift_facts").is_dir() {
            return true;
        }
    }
    false
}

/// What the search found in and below one folder in which a file lists hosts.
pub struct InventoryFolder {
    /// The first file that lists hosts.
    main: Arc<File>,
    /// Some file that lists hosts is not named as a template.
    is_rendered: bool,
}

impl InventoryFolder {
    /// Returns `None` if none of `files` lists hosts.
    pub fn of(files: &[InventoryFile]) -> Option<Self> {
        let with_hosts: Vec<_> = files.iter().filter(|file| file.lists_hosts()).collect();
        let mut names = with_hosts.iter().map(|file| &file.file.name);
        Some(Self {
            main: Arc::clone(&with_hosts.first()?.file),
            is_rendered: names.any(|name| !is_named_as_template(name)),
        })
    }

    /// Why `file` is neither an inventory of its own nor a part of one.
    pub fn why_it_is_no_part(&self, file: &InventoryFile) -> Option<&'static str> {
        if is_named_as_template(&file.file.name) && !file.lists_hosts() && self.is_rendered {
            return Some(
                "it is a template beside a rendered inventory; name it in \
                 `shiftcheck check --templates` to have it checked",
            );
        }
        let belongs = file.lists_hosts()
            || inventory::mentions_openshift(&file.file)
            || inventory::shares_groups(&file.file, &self.main);
        if belongs { None } else { Some(OTHER_PRODUCT) }
    }
}
