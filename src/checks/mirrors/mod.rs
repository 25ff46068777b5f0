//! Checks of an install-config against what oc-mirror was asked for, and what it wrote.

pub const CHECKS: &[crate::checks::Check] = &[];
