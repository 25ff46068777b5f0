//! `platform.azure`.

use crate::cluster::role::Role;
use crate::source::{Cursor, Field, Location};

const UNVALIDATED: [&str; 5] = [
    "defaultMachinePlatform",
    "customerManagedKey",
    "userProvisionedDNS",
    "allowSharedKeyAccess",
    "ipFamily",
];

#[derive(Debug)]
pub struct AzurePlatform {
    pub at: Location,
    pub region: Field<String>,
    pub base_domain_group: Field<String>,
    pub cloud_name: Field<String>,
    pub outbound_type: Field<String>,
    pub virtual_network: Field<String>,
    pub network_group: Field<String>,
    pub control_plane_subnet: Field<String>,
    pub compute_subnet: Field<String>,
    /// The successor of those two: each entry's name and role.
    pub subnets: Field<Vec<[Field<String>; 2]>>,
    pub arm_endpoint: Field<String>,
    pub cluster_os_image: Field<String>,
    /// How many there are.
    pub user_tags: Field<usize>,
    /// The paths of the fields that are set and that nothing checks.
    pub unvalidated: Vec<String>,
}

impl AzurePlatform {
    pub fn read(block: &Cursor) -> Self {
        let (text, subnets, tags) = (
            |key| block.get(key).text(),
            block.get("subnets"),
            block.get("userTags"),
        );
        text("resourceGroupName");
        Self {
            at: block.at.clone(),
            region: text("region"),
            base_domain_group: text("baseDomainResourceGroupName"),
            cloud_name: text("cloudName"),
            outbound_type: text("outboundType"),
            virtual_network: text("virtualNetwork"),
            network_group: text("networkResourceGroupName"),
            control_plane_subnet: text("controlPlaneSubnet"),
            compute_subnet: text("computeSubnet"),
            subnets: subnets.field(
                subnets
                    .items()
                    .iter()
                    .map(|entry| ["name", "role"].map(|key| entry.get(key).text()))
                    .collect(),
            ),
            arm_endpoint: text("armEndpoint"),
            cluster_os_image: text("clusterOSImage"),
            user_tags: tags.field(tags.entries().len()),
            unvalidated: block.close(&UNVALIDATED),
        }
    }

    pub fn cloud(&self) -> &str {
        self.cloud_name
            .given()
            .map_or("AzurePublicCloud", |name| name)
    }

    pub fn has_own_routing(&self) -> bool {
        self.outbound_type.is("UserDefinedRouting")
    }

    /// From either form.
    pub fn subnets_of(&self, role: Role) -> Vec<&Field<String>> {
        let (single, name) = if role == Role::Compute {
            (&self.compute_subnet, "node")
        } else {
            (&self.control_plane_subnet, "control-plane")
        };
        let listed = self
            .subnets
            .iter()
            .filter(|[_, role]| role.is(name))
            .map(|[name, _]| name);
        single.given().into_iter().chain(listed).collect()
    }
}
