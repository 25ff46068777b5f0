//! vSphere: its part of the install-config, and the checks of those fields.

pub mod checks;
mod domain_names;
mod effective;
mod install_config;
#[cfg(test)]
mod testing;

pub use effective::EffectiveVSphere;
pub use install_config::pool::VSpherePool;
pub use install_config::{Host, VCenter, VSpherePlatform};
