//! The checks of Azure's platform fields, networks and firewall policies.

mod data_disks;
pub mod egress_rules;
mod encryption_key;
mod existing_network;
mod invalid_destination;
mod invalid_tag;
mod loose_wildcard;
mod machine_pool;
mod missing_feature;
mod outbound_type;
mod platform;
mod policy_limit;
mod priority;
mod public_behind_firewall;
mod stack;
mod untrusted_inspection;
mod vm_security;

use super::cluster::AzureCluster;
use super::{AzurePlatform, AzurePool, AzureResources};
use crate::checks::Check;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::flows::{Firewalls, FlowResults};

pub const CHECKS: &[Check] = &[
    platform::CHECK,
    outbound_type::CHECK,
    invalid_tag::CHECK,
    stack::CHECK,
    encryption_key::CHECK,
    machine_pool::CHECK,
    vm_security::CHECK,
    data_disks::CHECK,
    public_behind_firewall::CHECK,
    existing_network::CHECK,
    untrusted_inspection::CHECK,
    priority::CHECK,
    invalid_destination::CHECK,
    loose_wildcard::CHECK,
    missing_feature::CHECK,
    policy_limit::CHECK,
];

/// Runs `check` if the install-config is for Azure.
fn on_azure(
    cluster: &Ocp4Cluster,
    check: fn(&Ocp4Cluster, &AzurePlatform) -> Vec<Finding>,
) -> Vec<Finding> {
    match cluster.config.platform.azure() {
        Some(azure) => check(cluster, azure),
        None => Vec::new(),
    }
}

/// The default pool and each pool's `azure` block, as far as they are written.
fn pool_blocks<'a>(cluster: &'a Ocp4Cluster, azure: &'a AzurePlatform) -> Vec<&'a AzurePool> {
    let mut blocks = Vec::from_iter(azure.default_pool.as_deref());
    for pool in cluster.config.pools() {
        blocks.extend(pool.azure.as_deref());
    }
    blocks
}

/// Runs `check` if the cluster is on Azure.
fn on_cluster(results: &FlowResults, check: fn(&AzureCluster) -> Vec<Finding>) -> Vec<Finding> {
    match AzureCluster::of(results) {
        Some(cluster) => check(&cluster),
        None => Vec::new(),
    }
}

/// Runs `check` if the firewalls are Azure's.
fn on_resources(
    firewalls: &dyn Firewalls,
    check: fn(&AzureResources) -> Vec<Finding>,
) -> Vec<Finding> {
    match firewalls.downcast() {
        Some(resources) => check(resources),
        None => Vec::new(),
    }
}
