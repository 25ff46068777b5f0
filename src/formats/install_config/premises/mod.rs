//! The addresses and servers that the block of an on-premises platform names.

mod virtual_ips;

use std::net::IpAddr;

use ipnet::IpNet;

use super::platform::PlatformFields;
use crate::net::Endpoint;
use crate::platform::baremetal::BareMetalPlatform;
use crate::platform::nutanix::{NutanixPlatform, PrismEndpoint};
use crate::platform::openstack::OpenStackPlatform;
use crate::platform::vsphere::VSpherePlatform;
use crate::source::{Cursor, Field, Shown};
pub use virtual_ips::{VipList, VipSettings};

#[derive(Debug, Default)]
pub struct Premises {
    /// The virtual IPs of the API, followed by those of the routers.
    pub virtual_ips: Vec<Field<IpAddr>>,
    /// The virtual IPs and the load balancer as they are written, on the platforms that have them.
    pub vip_settings: Option<VipSettings>,
    /// The DNS servers of the nodes' subnet, in the order in which the nodes ask them.
    pub name_servers: Vec<IpAddr>,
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
            PlatformFields::VSphere(platform) => premises.add_vsphere(platform),
            PlatformFields::Nutanix(platform) => premises.add_nutanix(platform),
            PlatformFields::BareMetal(platform) => premises.add_bare_metal(platform),
            PlatformFields::OpenStack(platform) => premises.add_openstack(platform),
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

    fn add_vsphere(&mut self, platform: &VSpherePlatform) {
        for vcenter in platform.vcenters.iter().chain([&platform.flat_vcenter]) {
            self.vcenters.extend(server_in(&vcenter.server));
        }
    }

    fn add_nutanix(&mut self, platform: &NutanixPlatform) {
        let central = &platform.prism_central.endpoint;
        self.prisms.extend(prism_at(central));
        for element in platform.prism_elements.iter() {
            self.prisms.extend(prism_at(&element.endpoint));
        }
    }

    fn add_bare_metal(&mut self, platform: &BareMetalPlatform) {
        for host in platform.hosts.iter() {
            let address = &host.bmc.address;
            if let Some(endpoint) = parse_server(&Shown::new(address.expose())) {
                self.bmcs.push(Field::new(endpoint, address.at.clone()));
            }
        }
        self.provisioning_network = platform.provisioning.network_in_use();
    }

    fn add_openstack(&mut self, platform: &OpenStackPlatform) {
        let texts = platform.external_dns.iter();
        let addresses = texts.filter_map(|text| text.parse().ok());
        self.name_servers = addresses.collect();
    }
}

fn server_in(field: &Field<String>) -> Option<Field<Endpoint>> {
    let endpoint = parse_server(field)?;
    Some(Field::new(endpoint, field.at.clone()))
}

/// The installer refuses a port that is missing or out of range, and a check reports that.
fn prism_at(endpoint: &PrismEndpoint) -> Option<Field<Endpoint>> {
    let mut server = server_in(&endpoint.address)?;
    if let Ok(port) = u16::try_from(endpoint.port.value)
        && port != 0
    {
        server.value.port = port;
    }
    Some(server)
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
