//! Checks of the objects from which a hub's assisted installer makes a cluster.

mod discovery_proxy;
mod hub_defaults;
mod invalid_json;
mod mac_address;
mod machine_network;
mod missing_field;
mod misspelt_field;
mod node_count;
mod overrides;
mod platform;
mod unselected_nmstate;

pub use hub_defaults::{fit_to_hub, gap};

pub const CHECKS: &[crate::checks::Check] = &[
    missing_field::CHECK,
    misspelt_field::CHECK,
    invalid_json::CHECK,
    overrides::CHECK,
    platform::CHECK,
    node_count::CHECK,
    machine_network::CHECK,
    mac_address::CHECK,
    unselected_nmstate::CHECK,
    discovery_proxy::CHECK,
];
