//! Reads `platform.nutanix`, and the `nutanix` block of a machine pool.

use crate::source::{Cursor, Field, Location, Secret};

#[derive(Debug)]
pub struct NutanixPlatform {
    pub prism_central: PrismCentral,
    pub prism_elements: Field<Vec<PrismElement>>,
    pub subnet_uuids: Field<Vec<Field<String>>>,
    /// `prismAPICallTimeout`, in minutes.
    pub api_timeout: Option<Field<i64>>,
    pub failure_domains: Field<Vec<FailureDomain>>,
    pub default_pool: Option<Field<NutanixPool>>,
}

#[derive(Debug)]
pub struct PrismCentral {
    pub at: Location,
    pub endpoint: PrismEndpoint,
    pub username: Field<String>,
    pub password: Field<Secret>,
}

#[derive(Debug)]
pub struct PrismElement {
    pub at: Location,
    pub uuid: Field<String>,
    pub endpoint: PrismEndpoint,
}

#[derive(Debug)]
pub struct PrismEndpoint {
    pub address: Field<String>,
    /// It is 0 if it is not set.
    pub port: Field<i64>,
}

#[derive(Debug)]
pub struct FailureDomain {
    pub at: Location,
    pub name: Field<String>,
    pub prism_element_uuid: Field<String>,
    pub subnet_uuids: Field<Vec<Field<String>>>,
    pub storage_containers: Field<Vec<StorageResource>>,
    pub data_source_images: Field<Vec<StorageResource>>,
}

/// A storage container or an image of a failure domain.
#[derive(Debug)]
pub struct StorageResource {
    pub at: Location,
    /// The name by which a pool's data disks refer to it.
    pub reference_name: Field<String>,
    pub uuid: Field<String>,
    pub name: Field<String>,
}

/// As in the installer, a number that is not set is 0.
#[derive(Debug)]
pub struct NutanixPool {
    /// `cpus`. Unlike on vSphere, the installer makes it the number of sockets.
    pub sockets: Field<i64>,
    pub cores_per_socket: Field<i64>,
    pub memory_mib: Field<i64>,
    pub disk_size_gib: Field<i64>,
}

impl NutanixPlatform {
    pub fn read(block: &Cursor) -> Self {
        let default_pool = block.get("defaultMachinePlatform");
        Self {
            prism_central: PrismCentral::read(&block.get("prismCentral")),
            prism_elements: block.get("prismElements").list(PrismElement::read),
            subnet_uuids: block.get("subnetUUIDs").list(Cursor::text),
            api_timeout: block.get("prismAPICallTimeout").int(),
            failure_domains: block.get("failureDomains").list(FailureDomain::read),
            default_pool: default_pool.optional(NutanixPool::read),
        }
    }
}

impl PrismCentral {
    fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
            endpoint: PrismEndpoint::read(&block.get("endpoint")),
            username: block.get("username").text(),
            password: block.get("password").secret(),
        }
    }
}

impl PrismElement {
    fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
            uuid: block.get("uuid").text(),
            endpoint: PrismEndpoint::read(&block.get("endpoint")),
        }
    }
}

impl PrismEndpoint {
    fn read(block: &Cursor) -> Self {
        Self {
            address: block.get("address").text(),
            port: block.get("port").int_or_zero(),
        }
    }
}

impl FailureDomain {
    fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
            name: block.get("name").text(),
            prism_element_uuid: block.get("prismElement").get("uuid").text(),
            subnet_uuids: block.get("subnetUUIDs").list(Cursor::text),
            storage_containers: block.get("storageContainers").list(StorageResource::read),
            data_source_images: block.get("dataSourceImages").list(StorageResource::read),
        }
    }
}

impl StorageResource {
    fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
            reference_name: block.get("referenceName").text(),
            uuid: block.get("uuid").text(),
            name: block.get("name").text(),
        }
    }
}

impl NutanixPool {
    pub fn read(block: &Cursor) -> Self {
        Self {
            sockets: block.get("cpus").int_or_zero(),
            cores_per_socket: block.get("coresPerSocket").int_or_zero(),
            memory_mib: block.get("memoryMiB").int_or_zero(),
            disk_size_gib: block.get("osDisk").get("diskSizeGiB").int_or_zero(),
        }
    }
}
