//! The keys of `platform.alibabacloud`, and of a pool's `alibabacloud` block.

use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("defaultMachinePlatform", Block(POOL)),
    key("privateZoneID", Text),
    key("region", Text),
    key("resourceGroupID", Text),
    key("tags", TextMap),
    key("vpcID", Text),
    key("vswitchIDs", List(&Text)),
];

pub const POOL: &[Key] = &[
    key("imageID", Text),
    key("instanceType", Text),
    key("systemDiskCategory", Text),
    key("systemDiskSize", Int64),
    key("zones", List(&Text)),
];
