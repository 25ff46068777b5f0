//! Bare metal: its part of the install-config, and the checks of those fields.

pub mod checks;
mod host;
mod install_config;
mod provisioning;

pub use install_config::BareMetalPlatform;
pub use provisioning::nth_address;
