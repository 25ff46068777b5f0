//! `platform.gcp`, and the `gcp` block of a machine pool.

use crate::cluster::role::Role;
use crate::source::{Cursor, Field, Location};

const UNVALIDATED: [&str; 6] = [
    "serviceEndpoints",
    "userProvisionedDNS",
    "dns",
    "licenses",
    "privateDNSZone",
    "publicDNSZone",
];
const UNVALIDATED_IN_POOL: [&str; 7] = [
    "type",
    "zones",
    "osDisk",
    "osImage",
    "secureBoot",
    "onHostMaintenance",
    "confidentialCompute",
];

#[derive(Debug)]
pub struct GcpPlatform {
    pub at: Location,
    pub project: Field<String>,
    pub region: Field<String>,
    pub network: Field<String>,
    /// The host project of a shared VPC.
    pub network_project: Field<String>,
    pub control_plane_subnet: Field<String>,
    pub compute_subnet: Field<String>,
    pub firewall_management: Field<String>,
    pub create_firewall_rules: Field<String>,
    /// A Private Service Connect endpoint for Google's APIs.
    pub endpoint: Option<Location>,
    pub user_tags: Labels,
    pub user_labels: Labels,
    pub defaults: GcpPool,
    /// The paths of the fields that are set and that nothing checks.
    pub unvalidated: Vec<String>,
}

/// Each entry's key and value.
pub type Labels = Field<Vec<[Field<String>; 2]>>;

#[derive(Debug)]
pub struct GcpPool {
    /// An empty list is not the same as none: it replaces the default.
    pub tags: Field<Vec<Field<String>>>,
    pub has_tags: bool,
    pub account: Field<String>,
    pub unvalidated: Vec<String>,
}

impl GcpPlatform {
    pub fn read(block: &Cursor) -> Self {
        let (text, endpoint) = (|key| block.get(key).text(), block.get("endpoint"));
        Self {
            at: block.at.clone(),
            project: text("projectID"),
            region: text("region"),
            network: text("network"),
            network_project: text("networkProjectID"),
            control_plane_subnet: text("controlPlaneSubnet"),
            compute_subnet: text("computeSubnet"),
            firewall_management: text("firewallRulesManagement"),
            create_firewall_rules: text("createFirewallRules"),
            endpoint: endpoint.exists().then(|| endpoint.at.clone()),
            user_tags: labels(&block.get("userTags")),
            user_labels: labels(&block.get("userLabels")),
            defaults: GcpPool::read(&block.get("defaultMachinePlatform")),
            unvalidated: block.close(&UNVALIDATED),
        }
    }

    pub fn is_shared_vpc(&self) -> bool {
        !self.network_project.is_empty()
    }

    /// Where the network and its firewall rules live.
    pub fn host_project(&self) -> &str {
        self.network_project.given().unwrap_or(&self.project)
    }

    pub fn subnet_of(&self, role: Role) -> &Field<String> {
        if role == Role::Compute {
            &self.compute_subnet
        } else {
            &self.control_plane_subnet
        }
    }

    /// A pool's list replaces the default; the two are never merged.
    pub fn tags_of<'a>(&'a self, pool: &'a GcpPool) -> &'a Field<Vec<Field<String>>> {
        if !pool.has_tags && self.defaults.has_tags {
            &self.defaults.tags
        } else {
            &pool.tags
        }
    }
}

impl GcpPool {
    pub fn read(block: &Cursor) -> Self {
        let (tags, account) = (block.get("tags"), block.get("serviceAccount").text());
        Self {
            tags: tags.field(tags.texts()),
            has_tags: tags.exists(),
            account,
            unvalidated: block.close(&UNVALIDATED_IN_POOL),
        }
    }
}

fn labels(list: &Cursor) -> Labels {
    list.field(
        list.items()
            .iter()
            .map(|entry| ["key", "value"].map(|key| entry.get(key).text()))
            .collect(),
    )
}
