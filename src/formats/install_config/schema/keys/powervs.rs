//! The keys of `platform.powervs`, and of a pool's `powervs` block.

use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("cloudConnectionName", Text).until(Release(4, 14)),
    key("clusterOSImage", Text),
    key("defaultMachinePlatform", Block(POOL)),
    key("powervsResourceGroup", Text),
    key("pvsNetworkName", Text).until(Release(4, 14)),
    key("region", Text),
    key("serviceEndpoints", List(&Block(SERVICE_ENDPOINT))).since(Release(4, 16)),
    key("serviceInstanceGUID", Text).since(Release(4, 15)),
    key("serviceInstanceID", Text).until(Release(4, 14)),
    key("tgName", Text).since(Release(4, 17)),
    key("userID", Text),
    key("vpcName", Text),
    key("vpcRegion", Text),
    key("vpcSubnets", List(&Text)),
    key("zone", Text),
];

pub const POOL: &[Key] = &[
    key("memoryGiB", Int32),
    key("procType", Text),
    key("processors", IntOrText),
    key("smtLevel", Text).since(Release(4, 15)),
    key("sysType", Text),
    key("volumeIDs", List(&Text)),
];

const SERVICE_ENDPOINT: &[Key] = &[key("name", Text), key("url", Text)];
