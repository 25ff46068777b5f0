//! The steps of a flow at the site's proxy.

use super::LoneConnection;
use crate::flows::{Flow, Step, TraceRequest};
use crate::site::ClusterSite;

/// What the proxy's own rules say of a proxied flow. Returns `None` if they were not supplied.
pub fn rules_step(
    _site: &ClusterSite,
    _flow: &Flow,
    _request: Option<&TraceRequest>,
) -> Option<Step> {
    None
}

/// Whether the proxy takes the connection that a node makes to it.
pub fn port_step(_site: &ClusterSite, _flow: &Flow) -> Option<Step> {
    None
}

/// Returns `None` unless this is an HTTP or HTTPS request, and a proxy was supplied.
pub fn step_without_cluster(_connection: &LoneConnection) -> Option<Step> {
    None
}
