//! Checks of `shiftcheck.yaml` itself, and of the baseline.

mod expired_ignore;
pub mod stale_baseline;
mod stale_ignore;
mod unknown_rule;

pub const CHECKS: &[crate::checks::Check] = &[
    stale_ignore::CHECK,
    expired_ignore::CHECK,
    unknown_rule::CHECK,
    stale_baseline::CHECK,
];
