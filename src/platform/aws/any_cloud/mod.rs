//! What the readers and the checks of AWS, Azure and GCP have in common.

pub mod pools;
pub mod read;
pub mod rules;
pub mod service_endpoint;
