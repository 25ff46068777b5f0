//! Reads an entry of `platform.baremetal.hosts`.

use crate::formats::agent_config::HostDetails;
use crate::formats::host_network::HostNetwork;
use crate::net::Url;
use crate::source::{Cursor, Field, Location, Secret};

#[derive(Debug)]
pub struct Host {
    pub at: Location,
    pub name: Field<String>,
    pub role: Field<String>,
    pub boot_mac: Field<String>,
    pub boot_mode: Field<String>,
    pub bmc: Bmc,
    pub details: HostDetails,
    /// What `networkConfig` sets up. It is empty for a host that has none.
    pub network: HostNetwork,
    /// `networkConfig` is set, and is text or a list.
    pub has_malformed_network_config: bool,
    /// Where an interface's `mtu` is something other than a number.
    pub malformed_mtus: Vec<Location>,
}

/// A host's management controller.
#[derive(Debug)]
pub struct Bmc {
    /// A URL or a bare host. It may hold a password.
    pub address: Field<Secret>,
    pub username: Field<Secret>,
    pub password: Field<Secret>,
}

impl Host {
    pub(super) fn read(block: &Cursor) -> Self {
        let nmstate = block.get("networkConfig");
        Self {
            at: block.at.clone(),
            name: block.get("name").text(),
            role: block.get("role").text(),
            boot_mac: block.get("bootMACAddress").text(),
            boot_mode: block.get("bootMode").text(),
            bmc: Bmc::read(&block.get("bmc")),
            details: HostDetails::read(block),
            network: HostNetwork::read_nmstate(&nmstate),
            has_malformed_network_config: nmstate.exists() && !nmstate.is_mapping(),
            malformed_mtus: malformed_mtus(&nmstate),
        }
    }
}

impl Bmc {
    fn read(block: &Cursor) -> Self {
        Self {
            address: block.get("address").secret(),
            username: block.get("username").secret(),
            password: block.get("password").secret(),
        }
    }

    pub fn has_address(&self) -> bool {
        !self.address.expose().is_empty()
    }

    /// The address's scheme without `+http` or `+https`, such as `redfish`. An address with no
    /// scheme means IPMI. Returns `None` if there is no address, or if it does not parse.
    pub fn driver(&self) -> Option<String> {
        if !self.has_address() {
            return None;
        }
        let address = self.address.expose();
        let scheme = match Url::parse(address) {
            Ok(url) => url.scheme,
            Err(_) if address.contains("://") => return None,
            Err(_) => "ipmi".to_owned(),
        };
        match scheme.split_once('+') {
            Some((driver, "http" | "https")) => Some(driver.to_owned()),
            _ => Some(scheme),
        }
    }
}

fn malformed_mtus(nmstate: &Cursor) -> Vec<Location> {
    let mut locations = Vec::new();
    for interface in nmstate.get("interfaces").items() {
        let mtu = interface.get("mtu");
        if interface.has_key("mtu") && !is_number(&mtu) {
            locations.push(mtu.at);
        }
    }
    locations
}

fn is_number(value: &Cursor) -> bool {
    let written = value.written().unwrap_or_default();
    let is_fraction = !value.is_string() && written.parse::<f64>().is_ok();
    value.int().is_some() || is_fraction
}
