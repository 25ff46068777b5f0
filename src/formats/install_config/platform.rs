//! The `platform` block: which platform it is, and what its fields say about where traffic goes.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::net::{Endpoint, parse_cidr, parse_range};
use crate::platform::azure::AzurePlatform;
use crate::platform::gcp::GcpPlatform;
use crate::source::{Cursor, Field, Location};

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
        let is_named = |key| {
            block
                .get(key)
                .written()
                .is_some_and(|name| !name.is_empty())
        };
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
        mapping.close(&[]);
        blocks
            .into_iter()
            .filter(|(_, block)| block.exists())
            .inspect(|(_, block)| block.expect_mapping())
            .collect()
    }
}

impl std::fmt::Display for PlatformKind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name().fmt(f)
    }
}

#[derive(Debug)]
pub struct Platform {
    pub at: Location,
    /// Set when there is exactly one block.
    pub kind: Option<PlatformKind>,
    pub blocks: Vec<Field<PlatformKind>>,
    pub cloud: Cloud,
    pub premises: Premises,
    /// The installer does not create the network, so `machineNetwork` has to describe one that is there.
    pub uses_existing_network: bool,
}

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
            Self::Aws { region, .. } => (!["cn-", "us-gov-", "us-iso"]
                .iter()
                .any(|own| region.starts_with(own)))
            .then_some("aws"),
            Self::Azure(azure) => Some(azure.cloud()),
            Self::Gcp(_) | Self::Other => None,
        }
    }
}

/// The addresses and servers that an on-premises platform names.
#[derive(Debug, Default)]
pub struct Premises {
    pub virtual_ips: Vec<Field<IpAddr>>,
    /// The virtual IPs belong to a load balancer of the user's, which may be on any network.
    pub own_balancer: bool,
    /// Each with the prefix length of its network, or with a whole one if the file gives none.
    pub node_addresses: Vec<Field<IpNet>>,
    pub vcenters: Vec<Field<Endpoint>>,
    pub prisms: Vec<Field<Endpoint>>,
    pub bmcs: Vec<Field<Endpoint>>,
    pub provisioning_network: Option<Field<IpNet>>,
}

impl Platform {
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
            PlatformKind::None => _ = block.close(&[]),
            kind if !kind.is_public_cloud() => platform.premises = Premises::read(*kind, block),
            _ => {}
        }
        platform
    }

    pub fn is(&self, kind: PlatformKind) -> bool {
        self.kind == Some(kind)
    }

    pub fn gcp(&self) -> Option<&GcpPlatform> {
        if let Cloud::Gcp(gcp) = &self.cloud {
            Some(gcp)
        } else {
            None
        }
    }

    pub fn azure(&self) -> Option<&AzurePlatform> {
        if let Cloud::Azure(azure) = &self.cloud {
            Some(azure)
        } else {
            None
        }
    }

    /// Whether the installer creates no way to the internet, and leaves that to the user's routes.
    pub fn has_user_defined_routing(&self) -> bool {
        self.azure().is_some_and(AzurePlatform::has_own_routing)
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

impl Premises {
    fn read(kind: PlatformKind, block: &Cursor) -> Self {
        let mut premises = Self {
            own_balancer: block
                .get("loadBalancer")
                .get("type")
                .text()
                .is("UserManaged"),
            ..Self::default()
        };
        for (plural, singular) in [("apiVIPs", "apiVIP"), ("ingressVIPs", "ingressVIP")] {
            let (listed, single) = (block.get(plural).texts(), block.get(singular).text());
            let written = if listed.is_empty() {
                vec![single]
            } else {
                listed
            };
            premises
                .virtual_ips
                .extend(written.into_iter().filter_map(address));
        }
        match kind {
            PlatformKind::VSphere => {
                let servers = block
                    .get("vcenters")
                    .items()
                    .into_iter()
                    .map(|vcenter| vcenter.get("server"));
                premises.vcenters = servers
                    .chain([block.get("vCenter")])
                    .filter_map(|at| server(at.text()))
                    .collect();
                let assigned = block
                    .get("hosts")
                    .items()
                    .into_iter()
                    .flat_map(|host| host.get("networkDevice").get("ipAddrs").texts());
                premises.node_addresses =
                    assigned.filter_map(|text| on_network(text, None)).collect();
            }
            PlatformKind::Nutanix => {
                let prisms = std::iter::once(block.get("prismCentral"))
                    .chain(block.get("prismElements").items());
                premises.prisms = prisms
                    .filter_map(|prism| server(prism.get("endpoint").get("address").text()))
                    .collect();
            }
            PlatformKind::BareMetal => {
                let hosts = block.get("hosts").items();
                premises.bmcs = hosts
                    .iter()
                    .filter_map(|host| server(host.get("bmc").get("address").text()))
                    .collect();
                premises.provisioning_network = provisioning_network(block);
                premises.node_addresses = hosts
                    .iter()
                    .flat_map(|host| static_addresses(&host.get("networkConfig")))
                    .collect();
            }
            _ => {}
        }
        premises
    }
}

fn provisioning_network(block: &Cursor) -> Option<Field<IpNet>> {
    let range = block.get("provisioningNetworkCIDR");
    let network = if range.exists() {
        range.parsed("a CIDR", parse_cidr)?
    } else {
        range.field(parse_range("172.22.0.0/24")?)
    };
    (!block.get("provisioningNetwork").text().is("Disabled"))
        .then(|| network.map(|cidr| cidr.trunc()))
}

/// A bare-metal host's own addresses in NMState form. Where a default route names an interface, the others carry
/// storage or other traffic, and are left out.
fn static_addresses(state: &Cursor) -> Vec<Field<IpNet>> {
    let routes = state.get("routes").get("config").items();
    let defaults = routes
        .iter()
        .filter(|route| route.get("destination").text().ends_with("/0"));
    let uplinks: Vec<_> = defaults
        .map(|route| route.get("next-hop-interface").text().value)
        .collect();
    let interfaces = state.get("interfaces").items();
    let used = interfaces
        .iter()
        .filter(|each| interfaces.len() == 1 || uplinks.contains(&each.get("name").text()));
    let entries = used
        .flat_map(|each| ["ipv4", "ipv6"].map(|family| each.get(family).get("address").items()))
        .flatten();
    entries
        .filter_map(|entry| {
            on_network(entry.get("ip").text(), entry.get("prefix-length").written())
        })
        .collect()
}

/// An address with its prefix length, which stands after a `/` or is given apart.
fn on_network(text: Field<String>, prefix_length: Option<&str>) -> Option<Field<IpNet>> {
    let length = text
        .split_once('/')
        .map(|(_, length)| length)
        .or(prefix_length)
        .and_then(|length| length.parse().ok());
    let with_length = |address| {
        length
            .and_then(|length| IpNet::new(address, length).ok())
            .unwrap_or(address.into())
    };
    Some(address(text)?.map(with_length))
}

/// An address, with or without its prefix length.
fn address(text: Field<String>) -> Option<Field<IpAddr>> {
    Some(Field::new(text.split('/').next()?.parse().ok()?, text.at))
}

/// The host of a bare name or of a URL with any scheme, such as a BMC's `redfish://`. IPMI is not HTTP.
fn server(text: Field<String>) -> Option<Field<Endpoint>> {
    let (scheme, rest) = text.split_once("://").unwrap_or(("", &text));
    let endpoint = Endpoint::parse(rest).filter(|_| scheme != "ipmi")?;
    Some(Field::new(endpoint, text.at))
}
