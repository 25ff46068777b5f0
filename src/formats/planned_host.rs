//! A machine that the install's own files describe, whichever of them does.

use super::host_network::HostNetwork;
use super::install_config::unknown::Paths;
use crate::platform::{baremetal, vsphere};
use crate::source::{Cursor, Field, Location};

/// The name under which the agent-based installer lists a host's `bootMACAddress`.
const BOOT_CARD: &str = "boot";

/// A string that is not set is empty.
#[derive(Debug, Clone)]
pub struct PlannedHost {
    pub at: Location,
    pub name: Field<String>,
    /// As it is written, such as `master`.
    pub role: Field<String>,
    /// The table by which a booting host finds its configuration, and gives each interface a card.
    pub cards: Field<Vec<NetworkCard>>,
    pub network: HostNetwork,
}

#[derive(Debug, Clone)]
pub struct NetworkCard {
    /// The interface in `networkConfig` that stands for this card.
    pub name: Field<String>,
    pub mac_address: Field<String>,
}

/// The networks of some hosts, read without their cluster.
pub struct UnlinkedNetworks {
    pub networks: Vec<HostNetwork>,
    /// The settings from which no check may conclude anything.
    pub unread_paths: Paths,
}

impl NetworkCard {
    pub fn read(entry: &Cursor) -> Self {
        Self {
            name: entry.get("name").text(),
            mac_address: entry.get("macAddress").text(),
        }
    }

    /// The table of a host of which only the card that it boots from is known, if even that.
    pub fn only_boot_card(mac_address: Field<String>) -> Field<Vec<Self>> {
        let at = mac_address.at.clone();
        let mut cards = Vec::new();
        if !mac_address.is_empty() {
            let name = Field::new(BOOT_CARD.to_owned(), at.clone());
            cards.push(Self { name, mac_address });
        }
        Field::new(cards, at)
    }
}

impl PlannedHost {
    /// The cards are the interfaces that have a `mac-address`, or else the one that the host boots from.
    pub fn of_bare_metal(host: &baremetal::Host) -> Self {
        let mut cards = Vec::new();
        for interface in &host.network.interfaces {
            if let Some(mac_address) = interface.mac_address.if_set() {
                cards.push(NetworkCard {
                    name: Field::new(interface.name.clone(), interface.at.clone()),
                    mac_address: mac_address.clone(),
                });
            }
        }
        if cards.is_empty() {
            cards.push(NetworkCard {
                name: Field::new(BOOT_CARD.to_owned(), host.boot_mac.at.clone()),
                mac_address: host.boot_mac.clone(),
            });
        }
        Self {
            at: host.at.clone(),
            name: host.name.clone(),
            role: host.role.clone(),
            cards: Field::new(cards, host.boot_mac.at.clone()),
            network: host.network.clone(),
        }
    }

    /// The installer names a virtual machine and gives it its card.
    pub fn of_vsphere(host: &vsphere::Host) -> Self {
        Self {
            at: host.at.clone(),
            name: Field::new(String::new(), host.at.clone()),
            role: host.role.clone(),
            cards: Field::new(Vec::new(), host.at.clone()),
            network: host.network.clone(),
        }
    }
}
