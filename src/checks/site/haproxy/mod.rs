//! Checks of the site's HAProxy. `site::balancer` finds the faults, and each reports one kind.

mod does_not_start;
mod failing_check;
mod faults;
#[cfg(test)]
mod fixtures;
mod http_mode;
mod missing_control_plane;
mod missing_port;
mod no_bootstrap;
mod no_member;
mod no_router;
mod open_ignition;
mod plain_api_check;
mod proxy_protocol;
mod rejected_source;
mod shared_port;
mod sni_race;
mod sticky_api;
mod tls_not_passed;
mod unchecked_member;
mod unresolved_name;
mod wrong_port;

pub(super) use faults::FaultOnWay;

use crate::checks::Check;

pub const CHECKS: &[Check] = &[
    does_not_start::CHECK,
    unresolved_name::CHECK,
    missing_port::CHECK,
    shared_port::CHECK,
    http_mode::CHECK,
    tls_not_passed::CHECK,
    proxy_protocol::CHECK,
    rejected_source::CHECK,
    sni_race::CHECK,
    no_member::CHECK,
    wrong_port::CHECK,
    failing_check::CHECK,
    no_bootstrap::CHECK,
    missing_control_plane::CHECK,
    no_router::CHECK,
    unchecked_member::CHECK,
    sticky_api::CHECK,
    plain_api_check::CHECK,
    open_ignition::CHECK,
];
