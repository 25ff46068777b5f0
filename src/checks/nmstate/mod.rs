//! Checks of the hosts' static network configuration, in whichever file it stands.

pub const CHECKS: &[crate::checks::Check] = &[];
