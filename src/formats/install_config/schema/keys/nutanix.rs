//! The keys of `platform.nutanix`, and of a pool's `nutanix` block.

use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("apiVIP", Text),
    key("apiVIPs", List(&Text)),
    key("clusterOSImage", Text),
    key("defaultMachinePlatform", Block(POOL)),
    key("dnsRecordsType", Text).since(Release(4, 21)),
    key("failureDomains", List(&Block(FAILURE_DOMAIN))).since(Release(4, 15)),
    key("ingressVIP", Text),
    key("ingressVIPs", List(&Text)),
    key("loadBalancer", Block(LOAD_BALANCER)).since(Release(4, 13)),
    key("preloadedOSImageName", Text).since(Release(4, 18)),
    key("prismAPICallTimeout", Int64).since(Release(4, 16)),
    key("prismCentral", Block(PRISM_CENTRAL)),
    key("prismElements", List(&Block(PRISM_ELEMENT))),
    key("subnetUUIDs", List(&Text)),
];

pub const POOL: &[Key] = &[
    key("bootType", Text).since(Release(4, 13)),
    key("categories", List(&Block(CATEGORY))).since(Release(4, 13)),
    key("coresPerSocket", Int64),
    key("cpus", Int64),
    key("dataDisks", List(&Block(DATA_DISK))).since(Release(4, 17)),
    key("failureDomains", List(&Text)).since(Release(4, 15)),
    key("gpus", List(&Block(GPU))).since(Release(4, 17)),
    key("memoryMiB", Int64),
    key("osDisk", Block(OS_DISK)),
    key("project", Block(PROJECT)).since(Release(4, 13)),
];

const CATEGORY: &[Key] = &[key("key", Text), key("value", Text)];

const DATA_DISK: &[Key] = &[
    key("dataSourceImage", Block(DATA_SOURCE_IMAGE)),
    key("deviceProperties", Block(DEVICE_PROPERTIES)),
    key("diskSize", Quantity),
    key("storageConfig", Block(STORAGE_CONFIG)),
];

const DATA_SOURCE_IMAGE: &[Key] = &[
    key("name", Text),
    key("referenceName", Text),
    key("uuid", Text),
];

const DEVICE_PROPERTIES: &[Key] = &[
    key("adapterType", Text),
    key("deviceIndex", Int32),
    key("deviceType", Text),
];

const STORAGE_CONFIG: &[Key] = &[
    key("diskMode", Text),
    key("storageContainer", Block(DATA_SOURCE_IMAGE)),
];

const GPU: &[Key] = &[key("deviceID", Int32), key("name", Text), key("type", Text)];

const OS_DISK: &[Key] = &[key("diskSizeGiB", Int64)];

const PROJECT: &[Key] = &[key("name", Text), key("type", Text), key("uuid", Text)];

const FAILURE_DOMAIN: &[Key] = &[
    key("dataSourceImages", List(&Block(DATA_SOURCE_IMAGE))).since(Release(4, 17)),
    key("name", Text),
    key("prismElement", Block(PRISM_ELEMENT)),
    key("storageContainers", List(&Block(DATA_SOURCE_IMAGE))).since(Release(4, 17)),
    key("subnetUUIDs", List(&Text)),
];

const PRISM_ELEMENT: &[Key] = &[
    key("endpoint", Block(ENDPOINT)),
    key("name", Text),
    key("uuid", Text),
];

const ENDPOINT: &[Key] = &[key("address", Text), key("port", Int32)];

const LOAD_BALANCER: &[Key] = &[key("type", Text)];

const PRISM_CENTRAL: &[Key] = &[
    key("endpoint", Block(ENDPOINT)),
    key("password", Text),
    key("username", Text),
];
