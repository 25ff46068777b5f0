//! Checks of BIND's own files. Whether they hold the right records is judged in `records`.

mod does_not_start;
#[cfg(test)]
mod fixtures;
mod questions;
mod record_outside_zone;
mod removed_option;
mod shuts_out_nodes;
mod zone_refused;

use crate::checks::Check;

pub const CHECKS: &[Check] = &[
    does_not_start::CHECK,
    removed_option::CHECK,
    zone_refused::CHECK,
    record_outside_zone::CHECK,
    shuts_out_nodes::CHECK,
];
