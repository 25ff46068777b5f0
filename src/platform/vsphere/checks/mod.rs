//! The checks of `platform.vsphere`, and of the pools' `vsphere` blocks.

mod disks;
mod failure_domain;
mod flat_fields;
mod hosts;
mod inventory_path;
mod machine_pool;
mod networks;
pub mod required_keys;
mod topology;
#[path = "../../../checks/install_config/machines/undersized_control_plane.rs"]
mod undersized_control_plane;
mod vcenter;

pub const CHECKS: &[crate::checks::Check] = &[
    vcenter::CHECK,
    flat_fields::CHECK,
    failure_domain::CHECK,
    topology::CHECK,
    inventory_path::CHECK,
    networks::CHECK,
    hosts::CHECK,
    machine_pool::CHECK,
    disks::CHECK,
    undersized_control_plane::CHECK,
];
