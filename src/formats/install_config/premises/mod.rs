//! The addresses and servers that the block of an on-premises platform names.

mod virtual_ips;

use std::net::IpAddr;

use ipnet::IpNet;

use super::platform::PlatformFields;
use crate::net::Endpoint;
use crate::platform::baremetal::{BareMetalPlatform, HostNetwork};
use crate::source::{Cursor, Field, Shown};
use virtual_ips::VipSettings;

#[derive(Debug, Default)]
pub struct Premises {
    /// The virtual IPs of the API, followed by those of the routers.
    pub virtual_ips: Vec<Field<IpAddr>>,
    /// The virtual IPs and the load balancer as they are written, on the platforms that have them.
    pub vip_settings: Option<VipSettings>,
    /// The nodes' static addresses. Each has the prefix length of its network, or `/32` or `/128`
    /// if the file gives none.
    pub node_addresses: Vec<Field<IpNet>>,
    /// The `networkDevice` of each of vSphere's `hosts`.
    pub vsphere_hosts: Vec<HostNetwork>,
    pub vcenters: Vec<Field<Endpoint>>,
    /// Nutanix's Prism Central and Prism Elements.
    pub prisms: Vec<Field<Endpoint>>,
    /// The management controllers of bare-metal hosts.
    pub bmcs: Vec<Field<Endpoint>>,
    /// The bare-metal provisioning network, unless it is disabled.
    pub provisioning_network: Option<Field<IpNet>>,
}

impl Premises {
    /// `fields` is what the platform's own reader has made of `block`.
    pub(super) fn read(fields: &PlatformFields, block: &Cursor) -> Self {
        let vip_settings = VipSettings::read(block);
        let mut premises = Self {
            virtual_ips: vip_settings.meant_addresses(),
            vip_settings: Some(vip_settings),
            ..Self::default()
        };
        match fields {
            PlatformFields::VSphere(_) => premises.read_vsphere(block),
            PlatformFields::Nutanix(_) => premises.read_nutanix(block),
            PlatformFields::BareMetal(platform) => premises.add_bare_metal(platform),
            PlatformFields::OpenStack(_) => {}
            _ => premises.vip_settings = None,
        }
        premises
    }

    /// The virtual IPs that the nodes hold themselves. With a user's load balancer there are none.
    pub fn virtual_ips_on_nodes(&self) -> &[Field<IpAddr>] {
        match &self.vip_settings {
            Some(settings) if settings.is_user_managed() => &[],
            _ => &self.virtual_ips,
        }
    }

    fn read_vsphere(&mut self, block: &Cursor) {
        for vcenter in block.get("vcenters").items() {
            self.vcenters.extend(read_server(&vcenter.get("server")));
        }
        let deprecated_server = block.get("vCenter");
        self.vcenters.extend(read_server(&deprecated_server));

        for host in block.get("hosts").items() {
            let network = HostNetwork::read_vsphere_device(&host.get("networkDevice"));
            self.add_node_addresses(&network);
            self.vsphere_hosts.push(network);
        }
    }

    fn read_nutanix(&mut self, block: &Cursor) {
        let mut prisms = vec![block.get("prismCentral")];
        prisms.extend(block.get("prismElements").items());
        for prism in prisms {
            let address = prism.get("endpoint").get("address");
            self.prisms.extend(read_server(&address));
        }
    }

    fn add_bare_metal(&mut self, platform: &BareMetalPlatform) {
        for host in platform.hosts.iter() {
            let address = &host.bmc.address;
            if let Some(endpoint) = parse_server(&Shown::new(address.expose())) {
                self.bmcs.push(Field::new(endpoint, address.at.clone()));
            }
            self.add_node_addresses(&host.network);
        }
        self.provisioning_network = platform.provisioning.network_in_use();
    }

    fn add_node_addresses(&mut self, network: &HostNetwork) {
        for interface in &network.interfaces {
            if interface.is_uplink {
                self.node_addresses.extend_from_slice(&interface.addresses);
            }
        }
    }
}

fn read_server(field: &Cursor) -> Option<Field<Endpoint>> {
    let endpoint = parse_server(&field.text())?;
    Some(field.field(endpoint))
}

/// Parses a bare host name, or a URL with any scheme, such as a BMC's `redfish://`. An IPMI address
/// is left out, because IPMI is not HTTP.
fn parse_server(text: &str) -> Option<Endpoint> {
    match text.split_once("://") {
        Some(("ipmi", _)) => None,
        Some((_, rest)) => Endpoint::parse(rest),
        None => Endpoint::parse(text),
    }
}
