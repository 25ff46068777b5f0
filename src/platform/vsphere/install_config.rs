//! Reads `platform.vsphere`, and the `vsphere` block of a machine pool.

use crate::source::{Cursor, Location};

#[derive(Debug)]
pub struct VSpherePlatform {
    pub at: Location,
}

impl VSpherePlatform {
    pub fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
        }
    }
}

#[derive(Debug)]
pub struct VSpherePool {
    pub at: Location,
}

impl VSpherePool {
    pub fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
        }
    }
}
