//! The checks of `platform.vsphere`, and of the pools' `vsphere` blocks.

mod disks;
mod failure_domain;
mod flat_fields;
mod hosts;
mod inventory_path;
mod machine_pool;
mod networks;
mod topology;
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
];
