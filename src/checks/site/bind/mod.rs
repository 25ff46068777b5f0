//! Checks of BIND's own files. Whether they hold the right records is judged in `records`.

mod config_refused;
mod questions;
mod record_outside_zone;
mod removed_option;
mod shuts_out_nodes;
#[cfg(test)]
mod testing;
mod zone_refused;

use crate::checks::Check;

pub const CHECKS: &[Check] = &[
    config_refused::CHECK,
    removed_option::CHECK,
    zone_refused::CHECK,
    record_outside_zone::CHECK,
    shuts_out_nodes::CHECK,
];
