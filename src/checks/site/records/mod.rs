//! Checks of records.

use crate::checks::Check;

pub const CHECKS: &[Check] = &[];
