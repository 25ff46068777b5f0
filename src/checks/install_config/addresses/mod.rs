//! Checks of the virtual IPs and the hosts' static addresses, on the platforms that have them.

pub const CHECKS: &[crate::checks::Check] = &[];
