//! The checks of `platform.aws`, and of the pools' `aws` blocks.

mod host_placement;
mod machine_pool;
mod platform;
mod root_volume;
mod service_endpoint;
mod subnet_roles;
mod subnets;
mod user_tags;

use super::{AwsPlatform, AwsPool};
use crate::checks::Check;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECKS: &[Check] = &[
    platform::CHECK,
    subnets::CHECK,
    subnet_roles::CHECK,
    service_endpoint::CHECK,
    user_tags::CHECK,
    machine_pool::CHECK,
    root_volume::CHECK,
    host_placement::CHECK,
];

/// Runs `check` if the cluster is on AWS.
fn on_aws(
    cluster: &Ocp4Cluster,
    check: fn(&Ocp4Cluster, &AwsPlatform) -> Vec<Finding>,
) -> Vec<Finding> {
    match cluster.config.platform.aws() {
        Some(aws) => check(cluster, aws),
        None => Vec::new(),
    }
}

/// The default pool and each pool's `aws` block, as far as they are written.
fn pool_blocks<'a>(cluster: &'a Ocp4Cluster, aws: &'a AwsPlatform) -> Vec<&'a AwsPool> {
    let mut blocks = Vec::from_iter(aws.default_pool.as_deref());
    for pool in cluster.config.pools() {
        blocks.extend(pool.aws.as_deref());
    }
    blocks
}
