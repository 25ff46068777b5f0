//! The checks of GCP's platform fields, network tags and exports.

mod api_endpoint;
mod export_mismatch;
mod exposed_port;
mod firewall_owner;
mod foreign_automatic_tag;
mod instance_tags;
mod invalid_label;
mod invalid_tag;
mod machine_pool;
mod manifest_tags;
mod platform;
mod replaced_default_tags;
mod restricted_public_routes;
mod subnet_range;
mod tag_near_miss;
mod unused_tag;
mod user_tags_as_network_tags;

use super::cluster::GcpCluster;
use crate::checks::Check;
use crate::diagnostic::Finding;
use crate::flows::FlowResults;

pub const CHECKS: &[Check] = &[
    platform::CHECK,
    api_endpoint::CHECK,
    invalid_label::CHECK,
    machine_pool::CHECK,
    subnet_range::CHECK,
    firewall_owner::CHECK,
    export_mismatch::CHECK,
    invalid_tag::CHECK,
    replaced_default_tags::CHECK,
    user_tags_as_network_tags::CHECK,
    unused_tag::CHECK,
    tag_near_miss::CHECK,
    foreign_automatic_tag::CHECK,
    manifest_tags::CHECK,
    instance_tags::CHECK,
    exposed_port::CHECK,
    restricted_public_routes::CHECK,
];

/// Runs `check` if the cluster is on GCP.
fn run_on_gcp(results: &FlowResults, check: fn(&GcpCluster) -> Vec<Finding>) -> Vec<Finding> {
    match GcpCluster::of(results) {
        Some(cluster) => check(&cluster),
        None => Vec::new(),
    }
}
