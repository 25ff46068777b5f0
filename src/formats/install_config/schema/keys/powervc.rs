//! The keys of `platform.powervc`, and of a pool's `powervc` block.

use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("apiFloatingIP", Text),
    key("apiVIPs", List(&Text)),
    key("cloud", Text),
    key("clusterOSImage", Text),
    key("clusterOSImageProperties", TextMap),
    key("controlPlanePort", Block(CONTROL_PLANE_PORT)),
    key("defaultMachinePlatform", Block(POOL)),
    key("externalDNS", List(&Text)),
    key("externalNetwork", Text),
    key("imageName", Text),
    key("ingressFloatingIP", Text),
    key("ingressVIPs", List(&Text)),
    key("loadBalancer", Block(LOAD_BALANCER)),
];

pub const POOL: &[Key] = &[
    key("additionalNetworkIDs", List(&Text)),
    key("additionalSecurityGroupIDs", List(&Text)),
    key("rootVolume", Block(ROOT_VOLUME)),
    key("serverGroupPolicy", Text),
    key("type", Text),
    key("zones", List(&Text)),
];

const ROOT_VOLUME: &[Key] = &[
    key("size", Int64),
    key("type", Text),
    key("types", List(&Text)),
    key("zones", List(&Text)),
];

const CONTROL_PLANE_PORT: &[Key] = &[
    key("fixedIPs", List(&Block(FIXED_IP))),
    key("network", Block(SUBNET)),
];

const FIXED_IP: &[Key] = &[key("subnet", Block(SUBNET))];

const SUBNET: &[Key] = &[key("id", Text), key("name", Text)];

const LOAD_BALANCER: &[Key] = &[key("type", Text)];
