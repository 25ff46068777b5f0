//! Checks of dnsmasq.

use crate::checks::Check;

pub const CHECKS: &[Check] = &[];
