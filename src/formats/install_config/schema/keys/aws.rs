//! The keys of `platform.aws`, and of a pool's `aws` block.

use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("amiID", Text),
    key("bestEffortDeleteIgnition", Boolean).since(Release(4, 16)),
    key("defaultMachinePlatform", Block(POOL)),
    key("experimentalPropagateUserTags", Boolean).until(Release(4, 19)),
    key("hostedZone", Text),
    key("hostedZoneRole", Text),
    key("ipFamily", Text).since(Release(4, 22)),
    key("lbType", Text),
    key("preserveBootstrapIgnition", Boolean).since(Release(4, 14)),
    key("propagateUserTags", Boolean),
    key("publicIpv4Pool", Text).since(Release(4, 16)),
    key("region", Text),
    key("serviceEndpoints", List(&Block(SERVICE_ENDPOINT))),
    key("subnets", List(&Text)),
    key("userProvisionedDNS", Text).since(Release(4, 18)),
    key("userTags", TextMap),
    key("vpc", Block(VPC)).since(Release(4, 19)),
];

pub const POOL: &[Key] = &[
    key("additionalSecurityGroupIDs", List(&Text)).since(Release(4, 14)),
    key("amiID", Text),
    key("cpuOptions", Block(CPU_OPTIONS)).since(Release(4, 21)),
    key("hostPlacement", Block(HOST_PLACEMENT)).since(Release(4, 22)),
    key("iamProfile", Text).since(Release(4, 17)),
    key("iamRole", Text),
    key("metadataService", Block(METADATA_SERVICE)),
    key("rootVolume", Block(ROOT_VOLUME)),
    key("type", Text),
    key("zones", List(&Text)),
];

const CPU_OPTIONS: &[Key] = &[key("confidentialCompute", Text)];

const HOST_PLACEMENT: &[Key] = &[
    key("affinity", Text),
    key("dedicatedHost", List(&Block(DEDICATED_HOST))),
];

const DEDICATED_HOST: &[Key] = &[key("id", Text)];

const METADATA_SERVICE: &[Key] = &[key("authentication", Text)];

const ROOT_VOLUME: &[Key] = &[
    key("iops", Int64),
    key("kmsKeyARN", Text),
    key("size", Int64),
    key("throughput", Int32).since(Release(4, 21)),
    key("type", Text),
];

const SERVICE_ENDPOINT: &[Key] = &[key("name", Text), key("url", Text)];

const VPC: &[Key] = &[key("subnets", List(&Block(SUBNET)))];

const SUBNET: &[Key] = &[key("id", Text), key("roles", List(&Block(ROLE)))];

const ROLE: &[Key] = &[key("type", Text)];
