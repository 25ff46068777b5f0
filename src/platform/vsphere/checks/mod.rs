//! The checks of `platform.vsphere`, and of the pools' `vsphere` blocks.

pub const CHECKS: &[crate::checks::Check] = &[];
