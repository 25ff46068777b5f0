//! The checks of `platform.aws`, and of the pools' `aws` blocks.

pub const CHECKS: &[crate::checks::Check] = &[];
