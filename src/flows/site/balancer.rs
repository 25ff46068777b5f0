//! The step of a flow at the site's load balancer.

use super::LoneConnection;
use crate::flows::{Flow, Step, TraceRequest};
use crate::site::ClusterSite;
use crate::site::needs::Entrance;

/// Returns `None` if no supplied balancer is on the way to `entrance`.
pub fn step(
    _site: &ClusterSite,
    _flow: &Flow,
    _entrance: &Entrance,
    _request: Option<&TraceRequest>,
) -> Option<Step> {
    None
}

pub fn step_without_cluster(_connection: &LoneConnection) -> Option<Step> {
    None
}
