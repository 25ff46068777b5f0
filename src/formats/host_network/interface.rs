//! An entry of NMState's `interfaces`: a card, a bond, a VLAN or a bridge.

use std::net::IpAddr;

use ipnet::IpNet;

use super::value::Value;
use crate::net::IpFamily;
use crate::source::{Field, Location};

/// The types that nmstate knows, and of which only the addresses are read.
const OTHER_TYPES: &str = "dummy hsr infiniband ip-tunnel ipsec ipvlan loopback mac-vlan mac-vtap \
                           macsec ovs-interface tun veth vrf vxlan xfrm";

#[derive(Debug, Clone)]
pub struct Interface {
    pub at: Location,
    pub name: String,
    /// A route or a bond may name the interface by this too. It is empty if it is not set.
    pub profile_name: String,
    pub kind: InterfaceKind,
    pub state: InterfaceState,
    pub mac_address: Field<String>,
    /// It has an `identifier`, so its card is found by a MAC or PCI address and not by its name.
    pub has_identifier: bool,
    /// It has a default route, or is the only one that can have an address. Others carry storage
    /// or other traffic.
    pub is_uplink: bool,
    /// The static addresses that take effect. One with no prefix length has `/32` or `/128`.
    pub addresses: Vec<Field<IpNet>>,
    /// Its `ipv4` and `ipv6` blocks, in that order.
    pub ip_blocks: Vec<IpBlock>,
    /// The members of a bond or a bridge.
    pub ports: Vec<Field<String>>,
    /// The interface that carries a VLAN.
    pub base: Option<Field<String>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InterfaceKind {
    Ethernet,
    Bond,
    Vlan,
    LinuxBridge,
    OvsBridge,
    /// A rare type, or a placeholder.
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InterfaceState {
    Up,
    /// nmstate writes a profile for it, which does not start at boot.
    Down,
    /// nmstate writes no profile for it.
    Unconfigured,
}

/// An `ipv4` or `ipv6` block, as it is written.
#[derive(Debug, Clone)]
pub struct IpBlock {
    pub at: Location,
    pub family: IpFamily,
    /// `None` if the key is absent, which nmstate takes for `false`.
    pub enabled: Option<bool>,
    /// `dhcp` or `autoconf` is set, and is not false.
    pub is_automatic: bool,
    pub addresses: Vec<Field<IpNet>>,
}

impl InterfaceKind {
    /// nmstate takes an interface with no type, or with one that it does not know, for a card.
    pub(super) fn of(interface: &Value) -> Self {
        let Some(written) = interface.get("type") else {
            return Self::Ethernet;
        };
        match written.written() {
            "bond" => Self::Bond,
            "vlan" => Self::Vlan,
            "linux-bridge" => Self::LinuxBridge,
            "ovs-bridge" => Self::OvsBridge,
            name if OTHER_TYPES.split_whitespace().any(|other| other == name) => Self::Other,
            _ if written.is_placeholder() => Self::Other,
            _ => Self::Ethernet,
        }
    }
}

impl Interface {
    /// A card that is up and has no settings.
    pub(super) fn plain(at: &Location) -> Self {
        Self {
            at: at.clone(),
            name: String::new(),
            profile_name: String::new(),
            kind: InterfaceKind::Ethernet,
            state: InterfaceState::Up,
            mac_address: Field::new(String::new(), at.clone()),
            has_identifier: false,
            is_uplink: false,
            addresses: Vec::new(),
            ip_blocks: Vec::new(),
            ports: Vec::new(),
            base: None,
        }
    }

    pub(super) fn read(entry: &Value) -> Self {
        let mut interface = Self {
            name: entry.text_at("name").value,
            profile_name: entry.text_at("profile-name").value,
            kind: InterfaceKind::of(entry),
            state: match entry.written_at("state") {
                None | Some("up") => InterfaceState::Up,
                Some("down") => InterfaceState::Down,
                Some(_) => InterfaceState::Unconfigured,
            },
            mac_address: entry.text_at("mac-address"),
            has_identifier: !matches!(entry.written_at("identifier"), None | Some("name")),
            ports: read_ports(entry),
            base: entry.get("vlan").map(|vlan| vlan.text_at("base-iface")),
            ..Self::plain(&entry.cursor.at)
        };
        for (key, family) in [("ipv4", IpFamily::V4), ("ipv6", IpFamily::V6)] {
            if let Some(block) = entry.get(key) {
                interface.ip_blocks.push(IpBlock::read(block, family));
            }
        }
        interface.addresses = interface.static_addresses();
        interface
    }

    /// Versions of nmstate differ on whether an address beside `dhcp: true` takes effect.
    fn static_addresses(&self) -> Vec<Field<IpNet>> {
        let mut addresses = Vec::new();
        for block in self.active_blocks().filter(|block| !block.is_automatic) {
            addresses.extend(block.addresses.iter().cloned());
        }
        addresses.retain(|address| !is_ipv6_link_local(address.addr()));
        addresses
    }

    /// The `ipv4` and `ipv6` blocks that take effect.
    pub fn active_blocks(&self) -> impl Iterator<Item = &IpBlock> {
        let is_up = self.state == InterfaceState::Up;
        let blocks = self.ip_blocks.iter();
        blocks.filter(move |block| is_up && block.enabled == Some(true))
    }

    pub fn ip_block(&self, family: IpFamily) -> Option<&IpBlock> {
        self.ip_blocks.iter().find(|block| block.family == family)
    }

    pub fn uses_dhcp(&self) -> bool {
        self.active_blocks().any(|block| block.is_automatic)
    }
}

impl IpBlock {
    fn read(block: &Value, family: IpFamily) -> Self {
        let may_be_on = |key| block.get(key).is_some_and(|it| it.boolean() != Some(false));
        let mut addresses = Vec::new();
        for entry in block.items("address") {
            addresses.extend(read_address(entry));
        }
        Self {
            at: block.cursor.at.clone(),
            family,
            enabled: block.get("enabled").map(|it| it.boolean() == Some(true)),
            is_automatic: may_be_on("dhcp") || may_be_on("autoconf"),
            addresses,
        }
    }

    /// Whether it has static addresses, or asks for one.
    pub fn has_addressing(&self) -> bool {
        self.is_automatic || !self.addresses.is_empty()
    }

    /// Whether nmstate drops its addressing only because `enabled` is not written.
    pub fn lacks_enabled(&self) -> bool {
        self.enabled.is_none() && self.has_addressing()
    }
}

fn read_address(entry: &Value) -> Option<Field<IpNet>> {
    let ip = entry.get("ip")?;
    let address: IpAddr = ip.written().parse().ok()?;
    let length = entry.get("prefix-length").and_then(Value::number);
    let length = length.and_then(|length| u8::try_from(length).ok());
    let network = length.and_then(|length| IpNet::new(address, length).ok());
    Some(ip.cursor.field(network.unwrap_or(address.into())))
}

/// nmstate leaves such an address to the kernel.
fn is_ipv6_link_local(address: IpAddr) -> bool {
    matches!(address, IpAddr::V6(address) if address.is_unicast_link_local())
}

pub(super) fn bond_settings<'v, 'a>(interface: &'v Value<'a>) -> Option<&'v Value<'a>> {
    interface.get("link-aggregation").or(interface.get("bond"))
}

/// A bond lists names, and a bridge lists mappings with a `name`.
fn read_ports(interface: &Value) -> Vec<Field<String>> {
    let Some(settings) = bond_settings(interface).or(interface.get("bridge")) else {
        return Vec::new();
    };
    // `ports-config` may repeat the ports, so only the first list counts.
    let mut lists = ["port", "ports", "ports-config"].into_iter();
    let Some(key) = lists.find(|key| settings.get(key).is_some()) else {
        return Vec::new();
    };
    let mut ports = Vec::new();
    for port in settings.items(key) {
        // Open vSwitch's own bond is a port that has ports, and is no interface.
        if bond_settings(port).is_some() {
            ports.extend(read_ports(port));
        } else {
            ports.push(port.get("name").unwrap_or(port).text());
        }
    }
    ports
}
