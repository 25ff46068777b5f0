//! The keys that nmstate 2.2.62 takes, and the form of their values.

use Shape::{
    Address, AddressIn, Any, Boolean, Destination, Interface, List, Mapping, NameServer, Number,
    SignedNumber, Text, Word,
};

use crate::net::IpFamily;

/// What a value must be.
#[derive(Debug)]
pub enum Shape {
    Any,
    Text,
    Boolean,
    /// A whole number from 0 to this one.
    Number(u64),
    SignedNumber,
    Word(&'static [&'static str]),
    Address,
    AddressIn(IpFamily),
    /// An address, which may have a zone such as `%eno1`.
    NameServer,
    /// The network that a route leads to.
    Destination,
    List(&'static Shape),
    Mapping(&'static Block),
    /// A mapping whose keys depend on its `type`.
    Interface,
}

#[derive(Debug)]
pub struct Block {
    pub(super) required: &'static [&'static str],
    pub(super) checked: &'static [(&'static str, Shape)],
    /// The other valid keys, with spaces between them. Their values are not looked at.
    pub(super) unchecked: &'static str,
}

const ANY_32_BITS: Shape = Number(u32::MAX as u64);

pub(super) const STATE: Block = Block {
    required: &[],
    checked: &[
        ("interfaces", List(&Interface)),
        ("routes", Mapping(&ROUTES)),
        ("dns-resolver", Mapping(&RESOLVER)),
    ],
    unchecked: "description hostname route-rules ovs-db ovn",
};

/// The keys of every type of interface.
pub(super) const INTERFACE: Block = Block {
    required: &["name"],
    checked: &[
        ("name", Text),
        ("type", Text),
        (
            "state",
            Word(&["up", "down", "absent", "ignore", "unknown"]),
        ),
        ("identifier", Word(&["name", "mac-address", "pci-address"])),
        ("mac-address", Text),
        ("mtu", ANY_32_BITS),
        ("ipv4", Mapping(&IPV4)),
        ("ipv6", Mapping(&IPV6)),
    ],
    unchecked: "profile-name description driver permanent-mac-address pci-address min-mtu max-mtu \
                wait-ip mptcp controller accept-all-mac-addresses copy-mac-from ovs-db 802.1x \
                lldp ethtool dispatch alt-names",
};

pub(super) const OF_ETHERNET: Block = Block {
    required: &[],
    checked: &[],
    unchecked: "ethernet veth",
};

pub(super) const OF_BOND: Block = Block {
    required: &[],
    checked: &[
        ("link-aggregation", Mapping(&BOND)),
        ("bond", Mapping(&BOND)),
    ],
    unchecked: "",
};

pub(super) const OF_VLAN: Block = Block {
    required: &[],
    checked: &[("vlan", Mapping(&VLAN))],
    unchecked: "",
};

pub(super) const OF_BRIDGE: Block = Block {
    required: &[],
    checked: &[("bridge", Any)],
    unchecked: "",
};

const OTHER_IP_KEYS: &str = "auto-dns auto-gateway auto-routes auto-route-table-id \
                             auto-route-metric prefix-route-metric dhcp-client-id dhcp-duid \
                             dhcp-send-hostname dhcp-custom-hostname addr-gen-mode \
                             allow-extra-address token forwarding";

const IPV4: Block = Block {
    required: &[],
    checked: &[
        ("enabled", Boolean),
        ("dhcp", Boolean),
        ("address", List(&Mapping(&IPV4_ADDRESS))),
    ],
    unchecked: OTHER_IP_KEYS,
};

const IPV6: Block = Block {
    required: &[],
    checked: &[
        ("enabled", Boolean),
        ("dhcp", Boolean),
        ("autoconf", Boolean),
        ("address", List(&Mapping(&IPV6_ADDRESS))),
    ],
    unchecked: OTHER_IP_KEYS,
};

const OTHER_ADDRESS_KEYS: &str = "mptcp-flags protocol valid-life-time valid-left valid-lft \
                                  preferred-life-time preferred-left preferred-lft";

const IPV4_ADDRESS: Block = Block {
    required: &["ip", "prefix-length"],
    checked: &[
        ("ip", AddressIn(IpFamily::V4)),
        ("prefix-length", Number(32)),
    ],
    unchecked: OTHER_ADDRESS_KEYS,
};

const IPV6_ADDRESS: Block = Block {
    required: &["ip", "prefix-length"],
    checked: &[
        ("ip", AddressIn(IpFamily::V6)),
        ("prefix-length", Number(128)),
    ],
    unchecked: OTHER_ADDRESS_KEYS,
};

/// The numbers are the kernel's for the same modes.
const BOND_MODES: &[&str] = &[
    "active-backup",
    "802.3ad",
    "balance-rr",
    "balance-xor",
    "balance-tlb",
    "balance-alb",
    "broadcast",
    "lacp",
    "0",
    "1",
    "2",
    "3",
    "4",
    "5",
    "6",
];

const BOND: Block = Block {
    required: &["mode"],
    checked: &[
        ("mode", Word(BOND_MODES)),
        ("port", List(&Text)),
        ("ports", List(&Text)),
        ("options", Mapping(&BOND_OPTIONS)),
    ],
    unchecked: "ports-config",
};

const BOND_OPTIONS: Block = Block {
    required: &[],
    checked: &[
        ("miimon", ANY_32_BITS),
        ("arp_interval", ANY_32_BITS),
        ("lacp_rate", Word(&["slow", "fast", "0", "1"])),
    ],
    unchecked: "ad_actor_sys_prio ad_actor_system ad_select ad_user_port_key all_slaves_active \
                arp_all_targets arp_ip_target arp_missed_max arp_validate balance_slb balance-slb \
                downdelay fail_over_mac lacp_active lp_interval min_links ns_ip6_target \
                num_grat_arp num_unsol_na packets_per_slave primary primary_reselect resend_igmp \
                tlb_dynamic_lb updelay use_carrier xmit_hash_policy",
};

const VLAN: Block = Block {
    required: &["base-iface", "id"],
    checked: &[("base-iface", Text), ("id", Number(u16::MAX as u64))],
    unchecked: "protocol registration-protocol reorder-headers loose-binding ingress-qos-map \
                egress-qos-map",
};

const ROUTES: Block = Block {
    required: &[],
    checked: &[("config", List(&Mapping(&ROUTE)))],
    unchecked: "running",
};

const ROUTE: Block = Block {
    required: &[],
    checked: &[
        ("destination", Destination),
        ("next-hop-address", Address),
        ("next-hop-interface", Text),
        ("metric", SignedNumber),
        ("table-id", ANY_32_BITS),
        ("state", Word(&["absent", "ignore"])),
    ],
    unchecked: "weight route-type source cwnd initcwnd initrwnd mtu lock-mtu quickack advmss \
                vrf-name",
};

const RESOLVER: Block = Block {
    required: &[],
    checked: &[("config", Mapping(&RESOLVER_CONFIG))],
    unchecked: "running",
};

const RESOLVER_CONFIG: Block = Block {
    required: &[],
    checked: &[("server", List(&NameServer)), ("search", List(&Text))],
    unchecked: "options",
};

impl Block {
    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        let checked = self.checked.iter().map(|(key, _)| *key);
        checked.chain(self.unchecked.split_whitespace())
    }
}
