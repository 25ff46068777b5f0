//! The cluster's name and domain, and the secrets that it is born with.

mod api_version;
mod base_domain;
mod cluster_name;
mod pull_secret;
mod ssh_key;

pub const CHECKS: &[crate::checks::Check] = &[
    api_version::CHECK,
    cluster_name::CHECK,
    base_domain::CHECK,
    pull_secret::CHECK,
    ssh_key::CHECK,
];
