//! Reads `platform.openstack`, and the `openstack` block of a machine pool.

use crate::source::{Cursor, Location};

#[derive(Debug)]
pub struct OpenStackPlatform {
    pub at: Location,
}

impl OpenStackPlatform {
    pub fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
        }
    }
}

#[derive(Debug)]
pub struct OpenStackPool {
    pub at: Location,
}

impl OpenStackPool {
    pub fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
        }
    }
}
