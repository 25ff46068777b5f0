//! Bare metal: its part of the install-config, and the checks of those fields.

pub mod checks;
mod install_config;
#[cfg(test)]
mod testing;

pub use install_config::BareMetalPlatform;
pub use install_config::host::Host;
