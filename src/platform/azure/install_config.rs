//! `platform.azure` in the install-config.

use crate::cluster::role::Role;
use crate::source::{Cursor, Field, Location};

pub const PUBLIC_CLOUD: &str = "AzurePublicCloud";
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
    /// Newer releases have this list in place of the two fields above.
    pub subnets: Field<Vec<SubnetWithRole>>,
    pub arm_endpoint: Field<String>,
    pub cluster_os_image: Field<String>,
    pub user_tag_count: Field<usize>,
}

/// An entry of `subnets`.
#[derive(Debug)]
pub struct SubnetWithRole {
    pub name: Field<String>,
    pub role: Field<String>,
}

impl AzurePlatform {
    pub fn read(block: &Cursor) -> Self {
        let subnets = block.get("subnets");
        let user_tags = block.get("userTags");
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
            subnets: subnets.field(subnets.items().iter().map(SubnetWithRole::read).collect()),
            arm_endpoint: block.get("armEndpoint").text(),
            cluster_os_image: block.get("clusterOSImage").text(),
            user_tag_count: user_tags.field(user_tags.entries().len()),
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
        if !older_field.is_empty() {
            names.push(older_field);
        }
        for subnet in self.subnets.iter() {
            if subnet.role.is(role_name) {
                names.push(&subnet.name);
            }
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

#[derive(Debug)]
pub struct AzurePool {
    pub at: Location,
}

impl AzurePool {
    pub fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
        }
    }
}
