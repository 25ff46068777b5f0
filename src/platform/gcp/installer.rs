//! How the installer's releases differ on GCP, and whether the installer creates firewall rules.

use super::install_config::GcpPlatform;
use crate::cluster::release::Release;

/// Up to this release, `serviceAccount` counts only for the control plane of a shared VPC.
pub const LIMITED_SERVICE_ACCOUNT_UNTIL: Release = Release(4, 15);
/// Up to this release, the installer creates its VMs with Terraform.
pub const TERRAFORM_UNTIL: Release = Release(4, 16);
/// From this release on, it creates them with Cluster API.
pub const CLUSTER_API_SINCE: Release = Release(4, 17);
/// This release added `firewallRulesManagement` and `endpoint`.
pub const RULES_MANAGEMENT_SINCE: Release = Release(4, 21);
/// From this release on, the nodes connect to Konnectivity on the bootstrap VM.
pub const KONNECTIVITY_SINCE: Release = Release(4, 22);

/// Who creates the cluster's firewall rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FirewallOwner {
    Installer,
    User,
    /// In a shared VPC it depends on the installer's permissions, which no file shows. The
    /// installer is assumed to create no rules.
    Unstated,
}

impl FirewallOwner {
    pub fn of(gcp: &GcpPlatform, release: Release) -> Self {
        let setting = if release == Release::OLDEST {
            gcp.create_firewall_rules.as_str()
        } else if release >= RULES_MANAGEMENT_SINCE {
            gcp.firewall_management.as_str()
        } else {
            ""
        };
        match setting {
            "Managed" | "Enabled" => Self::Installer,
            "Unmanaged" | "Disabled" => Self::User,
            _ if gcp.is_shared_vpc() => Self::Unstated,
            _ => Self::Installer,
        }
    }
}
