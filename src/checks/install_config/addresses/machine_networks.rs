//! The machine networks, for the checks that ask whether an address lies in one.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;

use crate::diagnostic::prose;
use crate::formats::install_config::{CidrList, InstallConfig, Networking};
use crate::net::{Addresses, overlap};
use crate::source::Field;

/// It prints as part of a sentence, such as `the default machine network 10.0.0.0/16`.
pub struct MachineNetworks<'a> {
    list: &'a CidrList,
    addresses: Addresses,
}

impl<'a> MachineNetworks<'a> {
    /// Returns `None` if an entry is invalid or is not known, as nothing follows from the rest.
    pub fn of(config: &'a InstallConfig) -> Option<Self> {
        let list = &config.networking.machine;
        let are_valid = list.iter().all(|cidr| Networking::is_valid_network(cidr));
        if !are_valid || !config.knows(&list.at.path) {
            return None;
        }
        let addresses = list.iter().map(|cidr| cidr.value).collect();
        Some(Self { list, addresses })
    }

    pub fn first(&self) -> Option<&'a Field<IpNet>> {
        self.list.first()
    }

    pub fn contains(&self, address: IpAddr) -> bool {
        let single_address = IpNet::from(address.to_canonical());
        self.addresses.covers(&single_address.into())
    }

    /// The first machine network that has an address in common with `other`.
    pub fn overlapping(&self, other: &IpNet) -> Option<&'a Field<IpNet>> {
        self.list.iter().find(|cidr| overlap(cidr, other))
    }
}

impl fmt::Display for MachineNetworks<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_default = self.first().is_some_and(|cidr| cidr.at.absent);
        let default = if is_default { "default " } else { "" };
        let networks = prose::named("machine network", self.list.iter());
        write!(f, "the {default}{networks}")
    }
}
