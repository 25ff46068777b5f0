//! The keys of `platform.ibmcloud`, and of a pool's `ibmcloud` block.

use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("computeSubnets", List(&Text)),
    key("controlPlaneSubnets", List(&Text)),
    key("defaultMachinePlatform", Block(POOL)),
    key("networkResourceGroupName", Text).since(Release(4, 13)),
    key("region", Text),
    key("resourceGroupName", Text),
    key("serviceEndpoints", List(&Block(SERVICE_ENDPOINT))).since(Release(4, 15)),
    key("vpcName", Text),
];

pub const POOL: &[Key] = &[
    key("bootVolume", Block(BOOT_VOLUME)),
    key("dedicatedHosts", List(&Block(DEDICATED_HOST))),
    key("type", Text),
    key("zones", List(&Text)),
];

const BOOT_VOLUME: &[Key] = &[key("encryptionKey", Text)];

const DEDICATED_HOST: &[Key] = &[key("name", Text), key("profile", Text)];

const SERVICE_ENDPOINT: &[Key] = &[key("name", Text), key("url", Text)];
