//! The ports on which OpenShift's nodes listen.

use std::ops::RangeInclusive;

pub const API: u16 = 6443;
pub const IGNITION: u16 = 22623;
/// The machine config server again, without TLS.
pub const PLAIN_IGNITION: u16 = 22624;
pub const HTTPS: u16 = 443;
pub const HTTP: u16 = 80;
/// The router's health and metrics.
pub const ROUTER_HEALTH: u16 = 1936;
pub const NODE_PORTS: RangeInclusive<u16> = 30000..=32767;

/// A check may use these, and what they answer is not modelled: SSH, the API's readiness without
/// TLS, etcd, the kubelet, and the node's proxy.
pub const OTHERS: [u16; 6] = [22, 6080, 2379, 10250, 10256, PLAIN_IGNITION];

pub fn is_of_control_plane(port: u16) -> bool {
    [API, IGNITION].contains(&port)
}

pub fn is_of_router(port: u16) -> bool {
    [HTTPS, HTTP, ROUTER_HEALTH].contains(&port)
}
