//! Reads the files that show Azure resources: az's output, ARM replies, templates and Terraform.

pub mod export;
pub mod expression;
pub mod group;
pub mod id;
pub mod peering;
pub mod policy;
pub mod rule_spec;
pub mod template;
pub mod terraform;
pub mod vnet;
