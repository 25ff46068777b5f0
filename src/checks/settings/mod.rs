//! Checks of `shiftcheck.yaml` itself.

mod stale_ignore;
mod unknown_rule;

pub const CHECKS: &[crate::checks::Check] = &[stale_ignore::CHECK, unknown_rule::CHECK];
