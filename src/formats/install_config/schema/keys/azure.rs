//! The keys of `platform.azure`, and of a pool's `azure` block.

use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const PLATFORM: &[Key] = &[
    key("allowSharedKeyAccess", Boolean).since(Release(4, 22)),
    key("armEndpoint", Text),
    key("baseDomainResourceGroupName", Text),
    key("cloudName", Text),
    key("clusterOSImage", Text),
    key("computeSubnet", Text),
    key("controlPlaneSubnet", Text),
    key("customerManagedKey", Block(CUSTOMER_MANAGED_KEY)).since(Release(4, 15)),
    key("defaultMachinePlatform", Block(POOL)),
    key("ipFamily", Text).since(Release(4, 22)),
    key("networkResourceGroupName", Text),
    key("outboundType", Text),
    key("region", Text),
    key("resourceGroupName", Text),
    key("subnets", List(&Block(SUBNET))).since(Release(4, 21)),
    key("userProvisionedDNS", Text).since(Release(4, 20)),
    key("userTags", TextMap).since(Release(4, 13)),
    key("virtualNetwork", Text),
];

pub const POOL: &[Key] = &[
    key("bootDiagnostics", Block(BOOT_DIAGNOSTICS)).since(Release(4, 19)),
    key("dataDisks", List(&Block(DATA_DISK))).since(Release(4, 20)),
    key("encryptionAtHost", Boolean),
    key("identity", Block(IDENTITY)).since(Release(4, 19)),
    key("osDisk", Block(OS_DISK)),
    key("osImage", Block(OS_IMAGE)),
    key("settings", Block(SETTINGS)).since(Release(4, 14)),
    key("type", Text),
    key("ultraSSDCapability", Text),
    key("vmNetworkingType", Text),
    key("zones", List(&Text)),
];

const BOOT_DIAGNOSTICS: &[Key] = &[
    key("resourceGroup", Text),
    key("storageAccountName", Text),
    key("type", Text),
];

const DATA_DISK: &[Key] = &[
    key("cachingType", Text),
    key("diskSizeGB", Int32),
    key("lun", Int32),
    key("managedDisk", Block(MANAGED_DISK)),
    key("nameSuffix", Text),
];

const MANAGED_DISK: &[Key] = &[
    key("diskEncryptionSet", Block(DISK_ENCRYPTION_SET)),
    key("securityProfile", Block(SECURITY_PROFILE)),
    key("storageAccountType", Text),
];

const DISK_ENCRYPTION_SET: &[Key] = &[key("id", Text)];

const SECURITY_PROFILE: &[Key] = &[
    key("diskEncryptionSet", Block(DISK_ENCRYPTION_SET)),
    key("securityEncryptionType", Text),
];

const IDENTITY: &[Key] = &[
    key("type", Text),
    key(
        "userAssignedIdentities",
        List(&Block(USER_ASSIGNED_IDENTITY)),
    ),
];

const USER_ASSIGNED_IDENTITY: &[Key] = &[
    key("name", Text),
    key("resourceGroup", Text),
    key("subscription", Text),
];

const OS_DISK: &[Key] = &[
    key("diskEncryptionSet", Block(OS_DISK_DISK_ENCRYPTION_SET)),
    key("diskSizeGB", Int32),
    key("diskType", Text),
    key("securityProfile", Block(OS_DISK_SECURITY_PROFILE)).since(Release(4, 14)),
];

const OS_DISK_DISK_ENCRYPTION_SET: &[Key] = &[
    key("name", Text),
    key("resourceGroup", Text),
    key("subscriptionId", Text),
];

const OS_DISK_SECURITY_PROFILE: &[Key] = &[
    key("diskEncryptionSet", Block(OS_DISK_DISK_ENCRYPTION_SET)),
    key("securityEncryptionType", Text),
];

const OS_IMAGE: &[Key] = &[
    key("offer", Text),
    key("plan", Text).since(Release(4, 14)),
    key("publisher", Text),
    key("sku", Text),
    key("version", Text),
];

const SETTINGS: &[Key] = &[
    key("confidentialVM", Block(CONFIDENTIAL_VM)),
    key("securityType", Text),
    key("trustedLaunch", Block(CONFIDENTIAL_VM)),
];

const CONFIDENTIAL_VM: &[Key] = &[key("uefiSettings", Block(UEFI_SETTINGS))];

const UEFI_SETTINGS: &[Key] = &[
    key("secureBoot", Text),
    key("virtualizedTrustedPlatformModule", Text),
];

const CUSTOMER_MANAGED_KEY: &[Key] = &[
    key("keyVault", Block(KEY_VAULT)),
    key("userAssignedIdentityKey", Text),
];

const KEY_VAULT: &[Key] = &[
    key("keyName", Text),
    key("name", Text),
    key("resourceGroup", Text),
];

const SUBNET: &[Key] = &[key("name", Text), key("role", Text)];
