//! Reads the files that show a GCP network: gcloud's output, the API's replies and Terraform.

pub mod export;
pub mod policy;
pub mod resources;
pub mod terraform;
pub mod vpc_rule;
