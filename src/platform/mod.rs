//! The clouds whose networks are modelled. Each is one folder.

pub mod azure;
pub mod gcp;
