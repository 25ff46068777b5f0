//! How Ansible reads an inventory, and what its groups make.

mod inventory_groups;
mod inventory_misread;
mod runaway_template;
mod scale_up_proxy;
mod skipped_file;

pub const CHECKS: &[super::Check] = &[
    inventory_misread::CHECK,
    skipped_file::CHECK,
    runaway_template::CHECK,
    inventory_groups::CHECK,
    scale_up_proxy::CHECK,
];
