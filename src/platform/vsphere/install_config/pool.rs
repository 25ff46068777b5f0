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
            cpus: block.get("cpus").int_or_zero(),
            cores_per_socket: block.get("coresPerSocket").int_or_zero(),
            memory_mb: block.get("memoryMB").int_or_zero(),
            disk_size_gb: block.get("osDisk").get("diskSizeGB").int_or_zero(),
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
            size_gib: block.get("sizeGiB").int_or_zero(),
            provisioning_mode: block.get("provisioningMode").text(),
        }
    }
}
