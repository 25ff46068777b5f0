//! The checks of `platform.openstack`, and of the pools' `openstack` blocks.

pub const CHECKS: &[crate::checks::Check] = &[];
