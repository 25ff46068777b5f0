//! The keys of `platform.gcp`, and of a pool's `gcp` block.

use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("computeSubnet", Text),
    key("controlPlaneSubnet", Text),
    key("createFirewallRules", Text).until(Release(4, 12)),
    key("defaultMachinePlatform", Block(POOL)),
    key("dns", Block(DNS)).since(Release(4, 20)),
    key("endpoint", Block(ENDPOINT)).since(Release(4, 21)),
    key("firewallRulesManagement", Text).since(Release(4, 21)),
    key("licenses", List(&Text)).until(Release(4, 13)),
    key("network", Text),
    key("networkProjectID", Text),
    key("privateDNSZone", Block(PRIVATE_DNSZONE)).until(Release(4, 12)),
    key("projectID", Text),
    key("publicDNSZone", Block(PRIVATE_DNSZONE)).until(Release(4, 12)),
    key("region", Text),
    key("serviceEndpoints", List(&Block(SERVICE_ENDPOINT)))
        .since(Release(4, 19))
        .until(Release(4, 20)),
    key("userLabels", List(&Block(USER_LABEL))).since(Release(4, 14)),
    key("userProvisionedDNS", Text).since(Release(4, 15)),
    key("userTags", List(&Block(USER_TAG))).since(Release(4, 14)),
];

pub const POOL: &[Key] = &[
    key("confidentialCompute", Text).since(Release(4, 13)),
    key("onHostMaintenance", Text).since(Release(4, 13)),
    key("osDisk", Block(OS_DISK)),
    key("osImage", Block(OS_IMAGE)),
    key("secureBoot", Text).since(Release(4, 13)),
    key("serviceAccount", Text).since(Release(4, 13)),
    key("tags", List(&Text)),
    key("type", Text),
    key("zones", List(&Text)),
];

const OS_DISK: &[Key] = &[
    // The installer's own name starts with a capital, but its documentation writes this one.
    key("diskSizeGB", Int64),
    key("diskType", Text),
    key("encryptionKey", Block(ENCRYPTION_KEY)),
];

const ENCRYPTION_KEY: &[Key] = &[
    key("kmsKey", Block(KMS_KEY)),
    key("kmsKeyServiceAccount", Text),
];

const KMS_KEY: &[Key] = &[
    key("keyRing", Text),
    key("location", Text),
    key("name", Text),
    key("projectID", Text),
];

const OS_IMAGE: &[Key] = &[key("name", Text), key("project", Text)];

const DNS: &[Key] = &[key("privateZone", Block(PRIVATE_ZONE))];

const PRIVATE_ZONE: &[Key] = &[key("name", Text), key("projectID", Text)];

const ENDPOINT: &[Key] = &[key("clusterUseOnly", Boolean), key("name", Text)];

const PRIVATE_DNSZONE: &[Key] = &[key("id", Text), key("project", Text)];

const SERVICE_ENDPOINT: &[Key] = &[key("name", Text), key("url", Text)];

const USER_LABEL: &[Key] = &[key("key", Text), key("value", Text)];

const USER_TAG: &[Key] = &[key("key", Text), key("parentID", Text), key("value", Text)];
