//! Checks of the cluster's name and domain, its pull secret and its SSH key.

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
