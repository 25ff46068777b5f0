//! vSphere: its part of the install-config, and the checks of those fields.

pub mod checks;
mod converted;
mod domain_names;
mod install_config;
mod pool;
#[cfg(test)]
mod testing;

pub use install_config::VSpherePlatform;
pub use pool::VSpherePool;
