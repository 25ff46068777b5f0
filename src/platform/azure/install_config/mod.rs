//! `platform.azure` in the install-config.

mod pool;
pub mod security;

pub use pool::{AzurePool, BootDiagnostics, DataDisk, EncryptionSet, Identity, OsImage};

use crate::cluster::role::Role;
use crate::formats::install_config::user_tag::{UserTag, read_user_tags};
use crate::source::{Cursor, Field, Location};

pub const PUBLIC_CLOUD: &str = "AzurePublicCloud";
pub const STACK_CLOUD: &str = "AzureStackCloud";
/// The roles of the entries in `subnets`.
pub const CONTROL_PLANE_ROLE: &str = "control-plane";
pub const NODE_ROLE: &str = "node";

#[derive(Debug)]
pub struct AzurePlatform {
    pub at: Location,
    pub region: Field<String>,
    /// `baseDomainResourceGroupName`.
    pub base_domain_group: Field<String>,
    pub cloud_name: Field<String>,
    pub outbound_type: Field<String>,
    /// The name of an existing VNet. If it is empty, the installer creates one.
    pub virtual_network: Field<String>,
    /// `networkResourceGroupName`.
    pub network_group: Field<String>,
    pub control_plane_subnet: Field<String>,
    pub compute_subnet: Field<String>,
    /// From 4.21, the installer appends the two fields above to this list.
    pub subnets: Field<Vec<SubnetWithRole>>,
    pub arm_endpoint: Field<String>,
    pub cluster_os_image: Field<String>,
    pub user_tags: Field<Vec<UserTag>>,
    /// `customerManagedKey`.
    pub managed_key: Option<Field<ManagedKey>>,
    pub ip_family: Field<String>,
    pub user_provisioned_dns: Field<String>,
    /// `allowSharedKeyAccess`.
    pub shared_key_access: Option<Field<bool>>,
    /// `defaultMachinePlatform`.
    pub default_pool: Option<Field<AzurePool>>,
}

/// The key with which the cluster's storage account is encrypted.
#[derive(Debug)]
pub struct ManagedKey {
    pub vault_name: Field<String>,
    pub key_name: Field<String>,
    /// The vault's resource group.
    pub resource_group: Field<String>,
    /// `userAssignedIdentityKey`, which is the name of an identity.
    pub identity: Field<String>,
}

/// An entry of `subnets`.
#[derive(Debug)]
pub struct SubnetWithRole {
    pub name: Field<String>,
    pub role: Field<String>,
}

impl AzurePlatform {
    pub fn read(block: &Cursor) -> Self {
        let shared_key_access = block.get("allowSharedKeyAccess");
        Self {
            at: block.at.clone(),
            region: block.get("region").text(),
            base_domain_group: block.get("baseDomainResourceGroupName").text(),
            cloud_name: block.get("cloudName").text(),
            outbound_type: block.get("outboundType").text(),
            virtual_network: block.get("virtualNetwork").text(),
            network_group: block.get("networkResourceGroupName").text(),
            control_plane_subnet: block.get("controlPlaneSubnet").text(),
            compute_subnet: block.get("computeSubnet").text(),
            subnets: block.get("subnets").list(SubnetWithRole::read),
            arm_endpoint: block.get("armEndpoint").text(),
            cluster_os_image: block.get("clusterOSImage").text(),
            user_tags: read_user_tags(&block.get("userTags")),
            managed_key: block.get("customerManagedKey").optional(ManagedKey::read),
            ip_family: block.get("ipFamily").text(),
            user_provisioned_dns: block.get("userProvisionedDNS").text(),
            shared_key_access: shared_key_access.optional(|flag| flag.flag().value),
            default_pool: block
                .get("defaultMachinePlatform")
                .optional(AzurePool::read),
        }
    }

    /// `cloudName`, or its default.
    pub fn cloud(&self) -> &str {
        if self.cloud_name.is_empty() {
            PUBLIC_CLOUD
        } else {
            &self.cloud_name
        }
    }

    pub fn is_stack(&self) -> bool {
        self.cloud_name.is(STACK_CLOUD)
    }

    /// Whether the cluster uses user-defined routing, with which the installer sets up no egress.
    pub fn has_user_defined_routing(&self) -> bool {
        self.outbound_type.is("UserDefinedRouting")
    }

    /// The names of the role's subnets, from the older field and from `subnets`.
    pub fn subnets_of(&self, role: Role) -> Vec<&Field<String>> {
        let (older_field, role_name) = match role {
            Role::Compute => (&self.compute_subnet, NODE_ROLE),
            _ => (&self.control_plane_subnet, CONTROL_PLANE_ROLE),
        };
        let mut names = Vec::new();
        for subnet in self.subnets.iter() {
            if subnet.role.is(role_name) {
                names.push(&subnet.name);
            }
        }
        // The installer's own copy of the install-config has the subnet in both places.
        if !older_field.is_empty() && !names.iter().any(|name| name.is(older_field)) {
            names.insert(0, older_field);
        }
        names
    }
}

impl SubnetWithRole {
    fn read(entry: &Cursor) -> Self {
        Self {
            name: entry.get("name").text(),
            role: entry.get("role").text(),
        }
    }
}

impl ManagedKey {
    fn read(block: &Cursor) -> Self {
        let vault = block.get("keyVault");
        Self {
            vault_name: vault.get("name").text(),
            key_name: vault.get("keyName").text(),
            resource_group: vault.get("resourceGroup").text(),
            identity: block.get("userAssignedIdentityKey").text(),
        }
    }
}
