//! The addresses and host names of Azure's own services.

use crate::cluster::no_proxy::METADATA_ADDRESS;
use crate::net::{Addresses, Names};

/// Azure's DNS server. The load balancers' health probes come from this address too.
pub const WIRE_SERVER: &str = "168.63.129.16";

/// An address that a VM's host serves itself, with the tag by which an NSG rule names it.
pub struct PlatformTag {
    pub name: &'static str,
    pub address: &'static str,
}

pub const PLATFORM_TAGS: &[PlatformTag] = &[
    PlatformTag {
        name: "AzurePlatformDNS",
        address: WIRE_SERVER,
    },
    PlatformTag {
        name: "AzurePlatformIMDS",
        address: METADATA_ADDRESS,
    },
];

/// The service tag that is sure to include [`blob_hosts`].
pub const STORAGE_TAG: &str = "Storage";

/// The blob hosts of every storage account, in each of Azure's clouds.
pub fn blob_hosts() -> Names {
    Names::matching([
        "*.blob.core.windows.net",
        "*.blob.core.usgovcloudapi.net",
        "*.blob.core.chinacloudapi.cn",
        "*.blob.core.cloudapi.de",
    ])
}

pub fn platform_tag_of(destination: &Addresses) -> Option<&'static PlatformTag> {
    let mut tags = PLATFORM_TAGS.iter();
    tags.find(|tag| Addresses::listed(tag.address).covers(destination))
}

pub fn is_health_probe(source: &Addresses) -> bool {
    Addresses::listed(WIRE_SERVER).covers(source)
}
