//! Nutanix: its part of the install-config, and the checks of those fields.

pub mod checks;
mod install_config;
#[cfg(test)]
pub mod testing;

pub use install_config::{NutanixPlatform, NutanixPool, PrismEndpoint};
