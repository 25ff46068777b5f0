//! Checks of the objects from which a hub's assisted installer makes a cluster.

pub const CHECKS: &[crate::checks::Check] = &[];
