//! Checks of `shiftcheck.yaml` itself.

mod expired_ignore;
mod stale_ignore;
mod unknown_rule;

pub const CHECKS: &[crate::checks::Check] = &[
    stale_ignore::CHECK,
    expired_ignore::CHECK,
    unknown_rule::CHECK,
];
