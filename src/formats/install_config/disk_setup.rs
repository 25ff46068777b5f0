//! Reads a pool's `diskSetup`, which gives further disks a purpose.

use crate::source::{Cursor, Field, Location};

/// An entry of `diskSetup`. Each optional block holds its `platformDiskID`.
#[derive(Debug)]
pub struct DiskSetup {
    pub at: Location,
    /// `type`, which says which of the blocks counts.
    pub purpose: Field<String>,
    pub etcd: Option<Field<String>>,
    pub swap: Option<Field<String>>,
    pub user_defined: Option<Field<String>>,
}

impl DiskSetup {
    pub(super) fn read(entry: &Cursor) -> Self {
        Self {
            at: entry.at.clone(),
            purpose: entry.get("type").text(),
            etcd: read_disk_id(&entry.get("etcd")),
            swap: read_disk_id(&entry.get("swap")),
            user_defined: read_disk_id(&entry.get("userDefined")),
        }
    }

    /// Returns `None` if the block that `type` names is absent.
    pub fn platform_disk_id(&self) -> Option<&Field<String>> {
        match self.purpose.as_str() {
            "etcd" => self.etcd.as_ref(),
            "swap" => self.swap.as_ref(),
            "user-defined" => self.user_defined.as_ref(),
            _ => None,
        }
    }
}

fn read_disk_id(block: &Cursor) -> Option<Field<String>> {
    if !block.exists() {
        return None;
    }
    Some(block.get("platformDiskID").text())
}
