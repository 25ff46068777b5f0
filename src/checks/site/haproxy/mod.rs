//! Checks of haproxy.

use crate::checks::Check;

pub const CHECKS: &[Check] = &[];
