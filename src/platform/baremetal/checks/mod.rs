//! The checks of `platform.baremetal`.

pub const CHECKS: &[crate::checks::Check] = &[];
