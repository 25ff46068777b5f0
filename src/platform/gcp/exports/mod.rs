//! Reads the files that describe a GCP network: gcloud's output, the API's replies and Terraform's
//! plans and states.

mod export;
pub mod policy;
mod policy_match;
mod reader;
mod resource_kind;
pub mod resources;
mod terraform;
pub mod vpc_rule;

pub use export::{FirewallListing, GcpExport};
