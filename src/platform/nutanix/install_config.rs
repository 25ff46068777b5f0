//! Reads `platform.nutanix`, and the `nutanix` block of a machine pool.

use crate::source::{Cursor, Location};

#[derive(Debug)]
pub struct NutanixPlatform {
    pub at: Location,
}

impl NutanixPlatform {
    pub fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
        }
    }
}

#[derive(Debug)]
pub struct NutanixPool {
    pub at: Location,
}

impl NutanixPool {
    pub fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
        }
    }
}
