//! One reader for each kind of file. Each reads it as its real consumer does, and judges nothing.

pub mod htpasswd;
pub mod install_config;
pub mod inventory;
pub mod kubernetes;
pub mod settings;
pub mod snapshot;
pub mod terraform;
