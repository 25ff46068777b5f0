//! What builds an image or passes the hub, and then stops the install once the hosts have booted.

pub const CHECKS: &[crate::checks::Check] = &[];
