//! The checks of `platform.nutanix`, and of the pools' `nutanix` blocks.

pub const CHECKS: &[crate::checks::Check] = &[];
