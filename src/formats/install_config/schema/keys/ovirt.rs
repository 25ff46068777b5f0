//! The keys of `platform.ovirt`, and of a pool's `ovirt` block.

use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("affinityGroups", List(&Block(AFFINITY_GROUP))),
    key("api_vip", Text),
    key("api_vips", List(&Text)),
    key("defaultMachinePlatform", Block(POOL)),
    key("ingress_vip", Text),
    key("ingress_vips", List(&Text)),
    key("loadBalancer", Block(LOAD_BALANCER)).since(Release(4, 13)),
    key("ovirt_cluster_id", Text),
    key("ovirt_network_name", Text),
    key("ovirt_storage_domain_id", Text),
    key("vnicProfileID", Text),
];

pub const POOL: &[Key] = &[
    key("affinityGroupsNames", List(&Text)),
    key("autoPinningPolicy", Text),
    key("clone", Boolean),
    key("cpu", Block(CPU)),
    key("format", Text),
    key("hugepages", Int32),
    key("instanceTypeID", Text),
    key("memoryMB", Int32),
    key("osDisk", Block(OS_DISK)),
    key("sparse", Boolean),
    key("vmType", Text),
];

const CPU: &[Key] = &[
    key("cores", Int32),
    key("sockets", Int32),
    key("threads", Int32),
];

const OS_DISK: &[Key] = &[key("sizeGB", Int64)];

const AFFINITY_GROUP: &[Key] = &[
    key("description", Text),
    key("enforcing", Boolean),
    key("name", Text),
    key("priority", Int64),
];

const LOAD_BALANCER: &[Key] = &[key("type", Text)];
