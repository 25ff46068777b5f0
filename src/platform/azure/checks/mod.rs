//! The checks of Azure's platform fields, networks and firewall policies.

pub mod egress_rules;
mod existing_network;
mod invalid_destination;
mod loose_wildcard;
mod missing_feature;
mod outbound_type;
mod platform;
mod policy_limit;
mod priority;
mod public_behind_firewall;
mod untrusted_inspection;

use super::AzureResources;
use super::cluster::AzureCluster;
use crate::checks::Check;
use crate::diagnostic::Finding;
use crate::flows::{Firewalls, FlowResults};

pub const CHECKS: &[Check] = &[
    platform::CHECK,
    outbound_type::CHECK,
    public_behind_firewall::CHECK,
    existing_network::CHECK,
    untrusted_inspection::CHECK,
    priority::CHECK,
    invalid_destination::CHECK,
    loose_wildcard::CHECK,
    missing_feature::CHECK,
    policy_limit::CHECK,
];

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
