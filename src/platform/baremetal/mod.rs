//! Bare metal: its part of the install-config, and the checks of those fields.

pub mod checks;
mod host;
mod host_network;
mod install_config;
mod provisioning;

pub use host_network::{HostNetwork, Route};
pub use install_config::BareMetalPlatform;
pub use provisioning::nth_address;
