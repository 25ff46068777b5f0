//! The keys of `platform.vsphere`, and of a pool's `vsphere` block.

use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("apiVIP", Text),
    key("apiVIPs", List(&Text)),
    key("cluster", Text),
    key("clusterOSImage", Text),
    key("datacenter", Text),
    key("defaultDatastore", Text),
    key("defaultMachinePlatform", Block(POOL)),
    key("diskType", Text),
    key("dnsRecordsType", Text).since(Release(4, 21)),
    key("failureDomains", List(&Block(FAILURE_DOMAIN))),
    key("folder", Text),
    key("hosts", List(&Block(HOST))).since(Release(4, 14)),
    key("ingressVIP", Text),
    key("ingressVIPs", List(&Text)),
    key("loadBalancer", Block(LOAD_BALANCER)).since(Release(4, 13)),
    key("network", Text),
    key("nodeNetworking", Block(NODE_NETWORKING)).since(Release(4, 18)),
    key("password", Text),
    key("resourcePool", Text),
    key("username", Text),
    key("vCenter", Text),
    key("vcenters", List(&Block(VCENTER))),
];

pub const POOL: &[Key] = &[
    key("coresPerSocket", Int32),
    key("cpus", Int32),
    key("dataDisks", List(&Block(DATA_DISK))).since(Release(4, 19)),
    key("memoryMB", Int64),
    key("osDisk", Block(OS_DISK)),
    key("zones", List(&Text)),
];

const DATA_DISK: &[Key] = &[
    key("name", Text),
    key("provisioningMode", Text),
    key("sizeGiB", Int32),
];

const OS_DISK: &[Key] = &[key("diskSizeGB", Int32)];

const FAILURE_DOMAIN: &[Key] = &[
    key("name", Text),
    key("region", Text),
    key("regionType", Text).since(Release(4, 19)),
    key("server", Text),
    key("topology", Block(TOPOLOGY)),
    key("zone", Text),
    key("zoneType", Text).since(Release(4, 19)),
];

const TOPOLOGY: &[Key] = &[
    key("computeCluster", Text),
    key("datacenter", Text),
    key("datastore", Text),
    key("folder", Text),
    key("hostGroup", Text).since(Release(4, 19)),
    key("networks", List(&Text)),
    key("resourcePool", Text),
    key("tagIDs", List(&Text)).since(Release(4, 16)),
    key("template", Text).since(Release(4, 14)),
];

const HOST: &[Key] = &[
    key("failureDomain", Text),
    key("networkDevice", Block(NETWORK_DEVICE)),
    key("role", Text),
];

const NETWORK_DEVICE: &[Key] = &[
    key("gateway", Text),
    key("ipAddrs", List(&Text)),
    key("nameservers", List(&Text)),
];

const LOAD_BALANCER: &[Key] = &[key("type", Text)];

const NODE_NETWORKING: &[Key] = &[
    key("external", Block(EXTERNAL)),
    key("internal", Block(EXTERNAL)),
];

const EXTERNAL: &[Key] = &[
    key("excludeNetworkSubnetCidr", List(&Text)),
    key("network", Text),
    key("networkSubnetCidr", List(&Text)),
];

const VCENTER: &[Key] = &[
    key("datacenters", List(&Text)),
    key("password", Text),
    key("port", Int32),
    key("server", Text),
    key("user", Text),
];
