//! The keys of `platform.baremetal`.

use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("additionalNTPServers", List(&Text)).since(Release(4, 18)),
    key("apiVIP", Text),
    key("apiVIPs", List(&Text)),
    key("bmcVerifyCA", Text).since(Release(4, 21)),
    key("bootstrapExternalStaticDNS", Text).since(Release(4, 14)),
    key("bootstrapExternalStaticGateway", Text),
    key("bootstrapExternalStaticIP", Text),
    key("bootstrapOSImage", Text),
    key("bootstrapProvisioningIP", Text),
    key("clusterOSImage", Text),
    key("clusterProvisioningIP", Text),
    key("defaultMachinePlatform", Block(&[])),
    key("dnsRecordsType", Text).since(Release(4, 21)),
    key("externalBridge", Text),
    key("externalMACAddress", Text),
    key("hosts", List(&Block(HOST))),
    key("ingressVIP", Text),
    key("ingressVIPs", List(&Text)),
    key("libvirtURI", Text),
    key("loadBalancer", Block(LOAD_BALANCER)).since(Release(4, 13)),
    key("provisioningBridge", Text),
    key("provisioningDHCPExternal", Boolean),
    key("provisioningDHCPRange", Text),
    key("provisioningHostIP", Text),
    key("provisioningMACAddress", Text),
    key("provisioningNetwork", Text),
    key("provisioningNetworkCIDR", Cidr),
    key("provisioningNetworkGateway", Text).since(Release(4, 22)),
    key("provisioningNetworkInterface", Text),
];

const HOST: &[Key] = &[
    key("bmc", Block(BMC)),
    key("bootMACAddress", Text),
    key("bootMode", Text),
    key("hardwareProfile", Text),
    key("name", Text),
    key("networkConfig", Any),
    key("role", Text),
    key("rootDeviceHints", Block(ROOT_DEVICE_HINTS)),
];

pub(super) const BMC: &[Key] = &[
    key("address", Text),
    key("disableCertificateVerification", Boolean),
    key("password", Text),
    key("username", Text),
];

pub(super) const ROOT_DEVICE_HINTS: &[Key] = &[
    key("deviceName", Text),
    key("hctl", Text),
    key("minSizeGigabytes", Int64),
    key("model", Text),
    key("rotational", Boolean),
    key("serialNumber", Text),
    key("vendor", Text),
    key("wwn", Text),
    key("wwnVendorExtension", Text),
    key("wwnWithExtension", Text),
];

const LOAD_BALANCER: &[Key] = &[key("type", Text)];
