//! The checks of `platform.openstack`, and of the pools' `openstack` blocks.

mod conflicting_fields;
mod machine_pool;
mod network;

pub const CHECKS: &[crate::checks::Check] = &[
    conflicting_fields::CHECK,
    network::CHECK,
    machine_pool::CHECK,
];
