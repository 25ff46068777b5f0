//! Reads the `aws` block of a machine pool, or `defaultMachinePlatform`.

use crate::source::{Cursor, Field, Location};

#[derive(Debug)]
pub struct AwsPool {
    /// `amiID`.
    pub ami: Field<String>,
    pub zones: Vec<Field<String>>,
    pub root_volume: RootVolume,
    /// `metadataService.authentication`.
    pub metadata_authentication: Field<String>,
    /// `additionalSecurityGroupIDs`.
    pub security_groups: Field<Vec<Field<String>>>,
    /// `cpuOptions.confidentialCompute`, if there is a `cpuOptions` block.
    pub confidential_compute: Option<Field<String>>,
    pub host_placement: Option<Field<HostPlacement>>,
}

#[derive(Debug, Clone)]
pub struct RootVolume {
    pub at: Location,
    /// `type`.
    pub kind: Field<String>,
    /// In GiB. It is `None` if it is absent or 0.
    pub size: Option<Field<i64>>,
    /// It is `None` if it is absent or 0.
    pub iops: Option<Field<i64>>,
    /// In MiB/s.
    pub throughput: Option<Field<i64>>,
}

#[derive(Debug)]
pub struct HostPlacement {
    pub affinity: Field<String>,
    /// The `id` of each entry of `dedicatedHost`.
    pub host_ids: Field<Vec<Field<String>>>,
}

impl AwsPool {
    pub fn read(block: &Cursor) -> Self {
        let metadata_service = block.get("metadataService");
        Self {
            ami: block.get("amiID").text(),
            zones: block.get("zones").texts(),
            root_volume: RootVolume::read(&block.get("rootVolume")),
            metadata_authentication: metadata_service.get("authentication").text(),
            security_groups: block.get("additionalSecurityGroupIDs").list(Cursor::text),
            confidential_compute: read_confidential_compute(&block.get("cpuOptions")),
            host_placement: block.get("hostPlacement").optional(HostPlacement::read),
        }
    }
}

impl RootVolume {
    fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
            kind: block.get("type").text(),
            size: block.get("size").nonzero_int(),
            iops: block.get("iops").nonzero_int(),
            throughput: block.get("throughput").int(),
        }
    }

    /// This volume, with each value that it lacks taken from `defaults`.
    pub fn filled_from(&self, defaults: &Self) -> Self {
        Self {
            at: self.at.clone(),
            kind: self.kind.if_set().unwrap_or(&defaults.kind).clone(),
            size: self.size.clone().or(defaults.size.clone()),
            iops: self.iops.clone().or(defaults.iops.clone()),
            throughput: self.throughput.clone().or(defaults.throughput.clone()),
        }
    }
}

impl HostPlacement {
    fn read(block: &Cursor) -> Self {
        let hosts = block.get("dedicatedHost");
        Self {
            affinity: block.get("affinity").text(),
            host_ids: hosts.list(|host| host.get("id").text()),
        }
    }
}

fn read_confidential_compute(cpu_options: &Cursor) -> Option<Field<String>> {
    if !cpu_options.exists() {
        return None;
    }
    Some(cpu_options.get("confidentialCompute").text())
}
