//! The checks of `platform.nutanix`. The installer looks at the pools only once it reaches Prism.

mod failure_domain;
mod prism;
mod subnets;

pub const CHECKS: &[crate::checks::Check] = &[prism::CHECK, subnets::CHECK, failure_domain::CHECK];
