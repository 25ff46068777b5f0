//! Checks of bind.

use crate::checks::Check;

pub const CHECKS: &[Check] = &[];
