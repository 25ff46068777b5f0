//! Reads `platform.baremetal`.

use crate::source::{Cursor, Location};

#[derive(Debug)]
pub struct BareMetalPlatform {
    pub at: Location,
}

impl BareMetalPlatform {
    pub fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
        }
    }
}
