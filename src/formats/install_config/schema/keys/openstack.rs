//! The keys of `platform.openstack`, and of a pool's `openstack` block.

use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("apiFloatingIP", Text),
    key("apiVIP", Text),
    key("apiVIPs", List(&Text)),
    key("cloud", Text),
    key("clusterOSImage", Text),
    key("clusterOSImageProperties", TextMap),
    key("computeFlavor", Text),
    key("controlPlanePort", Block(CONTROL_PLANE_PORT)).since(Release(4, 14)),
    key("defaultMachinePlatform", Block(POOL)),
    key("dnsRecordsType", Text).since(Release(4, 21)),
    key("externalDNS", List(&Text)),
    key("externalNetwork", Text),
    key("ingressFloatingIP", Text),
    key("ingressVIP", Text),
    key("ingressVIPs", List(&Text)),
    key("lbFloatingIP", Text),
    key("loadBalancer", Block(LOAD_BALANCER)).since(Release(4, 13)),
    key("machinesSubnet", Text),
    key("octaviaSupport", Text),
    key("region", Text),
    key("trunkSupport", Text),
];

pub const POOL: &[Key] = &[
    key("additionalNetworkIDs", List(&Text)),
    key("additionalSecurityGroupIDs", List(&Text)),
    key("failureDomains", List(&Block(FAILURE_DOMAIN)))
        .since(Release(4, 13))
        .until(Release(4, 13)),
    key("rootVolume", Block(ROOT_VOLUME)),
    key("serverGroupPolicy", Text),
    key("type", Text),
    key("zones", List(&Text)),
];

const FAILURE_DOMAIN: &[Key] = &[
    key("computeAvailabilityZone", Text),
    key("portTargets", List(&Block(PORT_TARGET))),
    key("storageAvailabilityZone", Text),
];

const PORT_TARGET: &[Key] = &[
    key("fixedIPs", List(&Block(FIXED_IP))),
    key("id", Text),
    key("network", Block(NETWORK)),
];

const FIXED_IP: &[Key] = &[key("subnet", Block(SUBNET))];

const SUBNET: &[Key] = &[
    key("cidr", Text),
    key("description", Text),
    key("enableDhcp", Boolean),
    key("gateway_ip", Text),
    key("id", Text),
    key("ipVersion", Int64),
    key("ipv6AddressMode", Text),
    key("ipv6RaMode", Text),
    key("limit", Int64),
    key("marker", Text),
    key("name", Text),
    key("networkId", Text),
    key("notTags", Text),
    key("notTagsAny", Text),
    key("projectId", Text),
    key("sortDir", Text),
    key("sortKey", Text),
    key("subnetpoolId", Text),
    key("tags", Text),
    key("tagsAny", Text),
    key("tenantId", Text),
];

const NETWORK: &[Key] = &[key("id", Text), key("name", Text)];

const ROOT_VOLUME: &[Key] = &[
    key("size", Int64),
    key("type", Text),
    key("types", List(&Text)).since(Release(4, 14)),
    key("zones", List(&Text)),
];

const CONTROL_PLANE_PORT: &[Key] = &[
    key("fixedIPs", List(&Block(CONTROL_PLANE_PORT_FIXED_IP))),
    key("network", Block(NETWORK)),
];

const CONTROL_PLANE_PORT_FIXED_IP: &[Key] = &[key("subnet", Block(NETWORK))];

const LOAD_BALANCER: &[Key] = &[key("type", Text)];
