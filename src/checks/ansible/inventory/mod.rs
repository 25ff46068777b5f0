//! Checks of how Ansible reads an inventory, and of whether its groups make a cluster.

mod broken_template;
mod inventory_groups;
mod inventory_misread;
mod scale_up_proxy;
mod skipped_file;
mod unrendered_inventory;

/// The rule that `--templates` turns into gaps.
pub const UNRENDERED: &str = unrendered_inventory::CHECK.id;

pub const CHECKS: &[crate::checks::Check] = &[
    unrendered_inventory::CHECK,
    inventory_misread::CHECK,
    skipped_file::CHECK,
    broken_template::CHECK,
    inventory_groups::CHECK,
    scale_up_proxy::CHECK,
];
