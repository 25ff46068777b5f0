//! Reads `platform.aws`, and the `aws` block of a machine pool.

use crate::source::{Cursor, Field, Location};

/// The regions with these prefixes are in partitions that have their own API hosts.
const SEPARATE_PARTITIONS: [&str; 3] = ["cn-", "us-gov-", "us-iso"];

#[derive(Debug)]
pub struct AwsPlatform {
    pub at: Location,
    pub region: Field<String>,
    pub ip_family: Field<String>,
}

impl AwsPlatform {
    pub fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
            region: block.get("region").text(),
            ip_family: block.get("ipFamily").text(),
        }
    }

    pub fn is_dual_stack(&self) -> bool {
        self.ip_family.starts_with("DualStack")
    }

    pub fn is_in_separate_partition(&self) -> bool {
        let mut prefixes = SEPARATE_PARTITIONS.iter();
        prefixes.any(|prefix| self.region.starts_with(prefix))
    }
}

#[derive(Debug)]
pub struct AwsPool {
    pub at: Location,
}

impl AwsPool {
    pub fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
        }
    }
}
