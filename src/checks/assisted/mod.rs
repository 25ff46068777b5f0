//! Checks of the objects from which a hub's assisted installer makes a cluster.

mod discovery_proxy;
mod invalid_json;
mod mac_address;
mod missing_key;
mod missing_machine_network;
mod misspelt_key;
mod node_count;
mod overrides;
mod platform;
mod unselected_nmstate;
mod wrong_reference;

pub const CHECKS: &[crate::checks::Check] = &[
    missing_key::CHECK,
    misspelt_key::CHECK,
    wrong_reference::CHECK,
    invalid_json::CHECK,
    overrides::CHECK,
    platform::CHECK,
    node_count::CHECK,
    missing_machine_network::CHECK,
    mac_address::CHECK,
    unselected_nmstate::CHECK,
    discovery_proxy::CHECK,
];
