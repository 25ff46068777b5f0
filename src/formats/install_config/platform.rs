//! The `platform` block: which platform it is, and what its fields say about where traffic goes.

use super::premises::Premises;
use crate::net::Endpoint;
use crate::platform::azure::AzurePlatform;
use crate::platform::gcp::GcpPlatform;
use crate::source::{Cursor, Field, Location};

/// The AWS regions with these prefixes are in partitions that have their own API hosts.
const SEPARATE_AWS_PARTITIONS: [&str; 3] = ["cn-", "us-gov-", "us-iso"];

/// The key under `platform`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PlatformKind {
    Aws,
    Azure,
    BareMetal,
    External,
    Gcp,
    IbmCloud,
    None,
    Nutanix,
    OpenStack,
    Ovirt,
    PowerVc,
    PowerVs,
    VSphere,
}

impl PlatformKind {
    pub const ALL: [Self; 13] = {
        use PlatformKind::*;
        [
            Aws, Azure, BareMetal, External, Gcp, IbmCloud, None, Nutanix, OpenStack, Ovirt,
            PowerVc, PowerVs, VSphere,
        ]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Aws => "aws",
            Self::Azure => "azure",
            Self::BareMetal => "baremetal",
            Self::External => "external",
            Self::Gcp => "gcp",
            Self::IbmCloud => "ibmcloud",
            Self::None => "none",
            Self::Nutanix => "nutanix",
            Self::OpenStack => "openstack",
            Self::Ovirt => "ovirt",
            Self::PowerVc => "powervc",
            Self::PowerVs => "powervs",
            Self::VSphere => "vsphere",
        }
    }

    fn uses_existing_network(self, block: &Cursor) -> bool {
        let is_named = |key| !block.get(key).written().unwrap_or_default().is_empty();
        let is_listed = |list: Cursor| list.exists() && !list.is_empty_list();
        match self {
            Self::Aws => {
                is_listed(block.get("subnets")) || is_listed(block.get("vpc").get("subnets"))
            }
            Self::Azure => is_named("virtualNetwork"),
            Self::Gcp => is_named("network"),
            Self::IbmCloud | Self::PowerVs => is_named("vpcName"),
            Self::OpenStack | Self::PowerVc => {
                is_named("machinesSubnet") || block.get("controlPlanePort").exists()
            }
            Self::BareMetal
            | Self::External
            | Self::None
            | Self::Nutanix
            | Self::Ovirt
            | Self::VSphere => true,
        }
    }

    pub fn is_public_cloud(self) -> bool {
        matches!(
            self,
            Self::Aws | Self::Azure | Self::Gcp | Self::IbmCloud | Self::PowerVs
        )
    }

    /// The platform blocks that a mapping holds. A bare `none:` is null, and so is no block.
    pub(super) fn blocks<'a>(mapping: &Cursor<'a>) -> Vec<(Self, Cursor<'a>)> {
        let blocks = Self::ALL.map(|kind| (kind, mapping.get(kind.name())));
        mapping.expect_no_other_keys(&[]);
        let mut present = Vec::new();
        for (kind, block) in blocks {
            if block.exists() {
                block.expect_mapping();
                present.push((kind, block));
            }
        }
        present
    }
}

impl std::fmt::Display for PlatformKind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name().fmt(f)
    }
}

#[derive(Debug)]
pub struct PlatformBlock {
    pub at: Location,
    /// Set when there is exactly one block.
    pub kind: Option<PlatformKind>,
    /// Every block that is written. The installer accepts only one.
    pub blocks: Vec<Field<PlatformKind>>,
    pub cloud: Cloud,
    /// Empty on a public cloud.
    pub premises: Premises,
    /// The installer does not create the network, so `machineNetwork` has to describe one that
    /// exists.
    pub uses_existing_network: bool,
}

/// The fields of a public cloud's block, for the clouds whose fields are read.
#[derive(Debug, Default)]
pub enum Cloud {
    Aws {
        region: String,
        dual_stack: bool,
    },
    Azure(Box<AzurePlatform>),
    Gcp(Box<GcpPlatform>),
    #[default]
    Other,
}

impl Cloud {
    /// The name under which the catalogue of flows lists this cloud's API hosts.
    pub fn partition(&self) -> Option<&str> {
        match self {
            Self::Aws { region, .. } => {
                let is_separate = SEPARATE_AWS_PARTITIONS
                    .iter()
                    .any(|prefix| region.starts_with(prefix));
                if is_separate { None } else { Some("aws") }
            }
            Self::Azure(azure) => Some(azure.cloud()),
            Self::Gcp(_) | Self::Other => None,
        }
    }
}

impl PlatformBlock {
    pub(super) fn read(mapping: &Cursor) -> Self {
        let found = PlatformKind::blocks(mapping);
        let blocks = found
            .iter()
            .map(|(kind, block)| block.field(*kind))
            .collect();
        let mut platform = Self {
            at: mapping.at.clone(),
            kind: None,
            blocks,
            cloud: Cloud::Other,
            premises: Premises::default(),
            uses_existing_network: false,
        };
        let [(kind, block)] = found.as_slice() else {
            return platform;
        };
        platform.kind = Some(*kind);
        platform.uses_existing_network = kind.uses_existing_network(block);
        let text = |key| block.get(key).text().value;
        match kind {
            PlatformKind::Aws => {
                platform.cloud = Cloud::Aws {
                    region: text("region"),
                    dual_stack: text("ipFamily").starts_with("DualStack"),
                };
            }
            PlatformKind::Azure => {
                platform.cloud = Cloud::Azure(Box::new(AzurePlatform::read(block)))
            }
            PlatformKind::Gcp => platform.cloud = Cloud::Gcp(Box::new(GcpPlatform::read(block))),
            PlatformKind::None => {
                // This block has no fields, so any key in it is unknown.
                block.expect_no_other_keys(&[]);
            }
            kind if !kind.is_public_cloud() => platform.premises = Premises::read(*kind, block),
            _ => {}
        }
        platform
    }

    pub fn is(&self, kind: PlatformKind) -> bool {
        self.kind == Some(kind)
    }

    pub fn gcp(&self) -> Option<&GcpPlatform> {
        match &self.cloud {
            Cloud::Gcp(gcp) => Some(gcp),
            _ => None,
        }
    }

    pub fn azure(&self) -> Option<&AzurePlatform> {
        match &self.cloud {
            Cloud::Azure(azure) => Some(azure),
            _ => None,
        }
    }

    /// Whether the installer creates no way to the internet, and leaves that to the user's routes.
    pub fn has_user_defined_routing(&self) -> bool {
        self.azure()
            .is_some_and(AzurePlatform::has_user_defined_routing)
    }

    /// The address of the cloud's management API, where the install-config states one.
    pub fn management_endpoint(&self) -> Option<Endpoint> {
        Endpoint::parse(&self.azure()?.arm_endpoint)
    }

    /// Whether a pool with no replicas means that there are no such machines. On other platforms
    /// it often means that the user brings them.
    pub fn creates_all_machines(&self) -> bool {
        matches!(self.kind, Some(PlatformKind::Gcp | PlatformKind::Azure))
    }

    /// Whether the nodes call a cloud's APIs whose hosts the catalogue of flows does not list.
    pub fn has_unlisted_api_hosts(&self) -> bool {
        use PlatformKind::{Aws, Azure, IbmCloud, OpenStack, PowerVc, PowerVs};

        let is_listed = self.cloud.partition().is_some() && !self.is_azure_stack();
        !is_listed
            && matches!(
                self.kind,
                Some(Aws | Azure | IbmCloud | OpenStack | PowerVc | PowerVs)
            )
    }

    pub fn is_azure_stack(&self) -> bool {
        self.azure()
            .is_some_and(|azure| azure.cloud() == "AzureStackCloud")
    }
}
