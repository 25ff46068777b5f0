//! AWS: its part of the install-config, and the checks of those fields.

pub mod checks;
mod install_config;
#[cfg(test)]
mod testing;

pub use install_config::{AwsPlatform, AwsPool};
