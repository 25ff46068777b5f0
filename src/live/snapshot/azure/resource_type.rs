//! The types of Azure resource that a snapshot fetches by id.

use crate::diagnostic::prose::quote;
use crate::formats::snapshot::SnapshotPart;
use crate::platform::azure::ResourceId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArmResourceType {
    Vnet,
    Subnet,
    RouteTable,
    Nsg,
    Firewall,
    /// A firewall policy.
    Policy,
    IpGroup,
}

impl ArmResourceType {
    /// Names a resource of this type in a message.
    pub fn describe(self, id: &ResourceId) -> String {
        let noun = match self {
            Self::Vnet => "VNet",
            Self::Subnet => "subnet",
            Self::RouteTable => "route table",
            Self::Nsg => "NSG",
            Self::Firewall => "firewall",
            Self::Policy => "policy",
            Self::IpGroup => "IP group",
        };
        format!("the {noun} {}", quote(id.name()))
    }

    pub fn read_permission(self) -> String {
        let arm_type = match self {
            Self::Vnet => "virtualNetworks",
            Self::Subnet => "virtualNetworks/subnets",
            Self::RouteTable => "routeTables",
            Self::Nsg => "networkSecurityGroups",
            Self::Firewall => "azureFirewalls",
            Self::Policy => "firewallPolicies",
            Self::IpGroup => "ipGroups",
        };
        format!("Microsoft.Network/{arm_type}/read")
    }

    /// The part that is recorded as missing if a resource of this type cannot be read.
    pub fn snapshot_part(self) -> SnapshotPart {
        match self {
            Self::Vnet => SnapshotPart::Network,
            Self::Subnet => SnapshotPart::Subnet,
            Self::RouteTable => SnapshotPart::Routes,
            Self::Nsg => SnapshotPart::Nsg,
            Self::Firewall | Self::Policy => SnapshotPart::Firewall,
            Self::IpGroup => SnapshotPart::IpGroup,
        }
    }
}
