//! Checks of squid.

use crate::checks::Check;

pub const CHECKS: &[Check] = &[];
