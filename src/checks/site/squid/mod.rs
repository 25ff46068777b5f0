//! Checks of the site's Squid, and of the cluster's flows through it.

mod blocked;
mod cannot_forward;
mod dead_entry;
mod denies_flow;
mod does_not_start;
#[cfg(test)]
mod fixtures;
mod login_required;
mod port_mismatch;
mod untrusted;

use crate::checks::Check;

pub const CHECKS: &[Check] = &[
    does_not_start::CHECK,
    port_mismatch::CHECK,
    denies_flow::CHECK,
    login_required::CHECK,
    untrusted::CHECK,
    cannot_forward::CHECK,
    dead_entry::CHECK,
];
