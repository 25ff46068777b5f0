//! Reads the `vsphere` block of a machine pool.

use crate::source::{Cursor, Field, Location};

/// As in the installer, a number that is not set is 0.
#[derive(Debug)]
pub struct VSpherePool {
    /// The vCPUs of all sockets together.
    pub cpus: Field<i64>,
    pub cores_per_socket: Field<i64>,
    pub memory_mb: Field<i64>,
    pub disk_size_gb: Field<i64>,
    /// The names of failure domains.
    pub zones: Field<Vec<Field<String>>>,
    pub data_disks: Field<Vec<DataDisk>>,
}

#[derive(Debug)]
pub struct DataDisk {
    pub at: Location,
    pub name: Field<String>,
    pub size_gib: Field<i64>,
    pub provisioning_mode: Field<String>,
}

impl VSpherePool {
    pub const DEFAULT_CPUS: i64 = 4;
    pub const DEFAULT_CORES_PER_SOCKET: i64 = 4;

    pub fn read(block: &Cursor) -> Self {
        Self {
            cpus: int_or_zero(&block.get("cpus")),
            cores_per_socket: int_or_zero(&block.get("coresPerSocket")),
            memory_mb: int_or_zero(&block.get("memoryMB")),
            disk_size_gb: int_or_zero(&block.get("osDisk").get("diskSizeGB")),
            zones: block.get("zones").list(Cursor::text),
            data_disks: block.get("dataDisks").list(DataDisk::read),
        }
    }
}

impl DataDisk {
    fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
            name: block.get("name").text(),
            size_gib: int_or_zero(&block.get("sizeGiB")),
            provisioning_mode: block.get("provisioningMode").text(),
        }
    }
}

/// Go does not tell an absent number from 0.
pub fn int_or_zero(number: &Cursor) -> Field<i64> {
    number.int().unwrap_or_else(|| number.field(0))
}
