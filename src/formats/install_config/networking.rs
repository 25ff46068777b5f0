//! Reads the `networking` block, converts its deprecated fields and applies its defaults.

use std::net::Ipv4Addr;

use ipnet::{IpNet, Ipv4Net};

use super::PlatformKind;
use crate::net::{IpFamily, parse_cidr};
use crate::source::{Cursor, Field, Location};

const DEFAULT_MACHINE_NETWORK: IpNet = ipv4_network([10, 0, 0, 0], 16);
const DEFAULT_LIBVIRT_MACHINE_NETWORK: IpNet = ipv4_network([192, 168, 126, 0], 24);
const DEFAULT_POWERVS_MACHINE_NETWORK: IpNet = ipv4_network([192, 168, 0, 0], 24);
const DEFAULT_SERVICE_NETWORK: IpNet = ipv4_network([172, 30, 0, 0], 16);
const DEFAULT_CLUSTER_NETWORK: IpNet = ipv4_network([10, 128, 0, 0], 14);
const DEFAULT_HOST_PREFIX: i64 = 23;

const fn ipv4_network(octets: [u8; 4], prefix_length: u8) -> IpNet {
    let address = Ipv4Addr::from_bits(u32::from_be_bytes(octets));
    IpNet::V4(Ipv4Net::new_assert(address, prefix_length))
}

#[derive(Debug)]
pub struct Networking {
    pub at: Location,
    /// `networkType`.
    pub plugin: Field<Plugin>,
    pub machine: CidrList,
    pub service: CidrList,
    pub cluster: CidrList,
    /// The `hostPrefix` of each cluster network, or 0 where it is missing.
    pub host_prefixes: Vec<Field<i64>>,
    /// Where the `ovnKubernetesConfig` block is, if there is one.
    pub ovn_config: Option<Location>,
    /// `ovnKubernetesConfig.ipv4.internalJoinSubnet`.
    pub join_subnet: Option<Field<IpNet>>,
    /// `clusterNetworkMTU`, unless it is 0.
    pub mtu: Option<Field<i64>>,
    /// The deprecated `machineCIDR`, which survives conversion and reaches the network operator.
    pub machine_cidr: Option<Field<IpNet>>,
    pub deprecated: Vec<DeprecatedField>,
}

/// `machineNetwork`, `serviceNetwork` or `clusterNetwork`. A defaulted list has one entry, whose
/// location is `absent`.
pub type CidrList = Field<Vec<Field<IpNet>>>;

/// One of the three lists of networks. It prints as its key.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NetworkList {
    Machine,
    Service,
    Cluster,
}

impl std::fmt::Display for NetworkList {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Machine => "machineNetwork",
            Self::Service => "serviceNetwork",
            Self::Cluster => "clusterNetwork",
        })
    }
}

/// An entry of one of the three lists of networks.
pub struct ConfiguredNetwork<'a> {
    pub list: NetworkList,
    /// The list's path in the user's file, such as `networking.machineNetwork`.
    pub list_path: &'a str,
    pub cidr: &'a Field<IpNet>,
}

impl ConfiguredNetwork<'_> {
    /// Whether the network exists only inside the cluster.
    pub fn is_virtual(&self) -> bool {
        self.list != NetworkList::Machine
    }
}

impl std::fmt::Display for ConfiguredNetwork<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.cidr.at.absent {
            f.write_str("the default ")?;
        }
        write!(f, "{} {}", self.list, self.cidr)
    }
}

/// The network plugin that `networkType` names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Plugin {
    Ovn,
    Sdn,
    Other(String),
}

/// A deprecated field that the file sets.
#[derive(Debug)]
pub struct DeprecatedField {
    pub at: Location,
    /// The key that replaces the field.
    pub replacement: &'static str,
    /// The replacement is set too, and wins.
    pub overridden: bool,
    /// The key of the replacement is written, but has no value that counts.
    pub has_empty_replacement: bool,
}

impl DeprecatedField {
    /// The path of the field that replaces this one.
    pub fn replacement_path(&self) -> String {
        let (block, _) = self.at.path.rsplit_once('.').unwrap_or_default();
        format!("{block}.{}", self.replacement)
    }
}

/// An entry of `clusterNetwork` or of the deprecated `clusterNetworks`.
struct ClusterNetworkEntry {
    cidr: Field<IpNet>,
    host_prefix: Field<i64>,
}

/// The keys of `networking` that have a deprecated form, in both forms.
struct ConvertibleKeys<'a> {
    machine_network: Cursor<'a>,
    service_network: Cursor<'a>,
    cluster_network: Cursor<'a>,
    old_machine_cidr: Cursor<'a>,
    old_service_cidr: Cursor<'a>,
    old_cluster_networks: Cursor<'a>,
    network_type: Field<String>,
    old_type: Cursor<'a>,
}

/// The values of either the current keys or the deprecated ones. A value that is not set is empty.
struct NetworkValues {
    machine: Vec<Field<IpNet>>,
    service: Vec<Field<IpNet>>,
    cluster: Vec<ClusterNetworkEntry>,
    network_type: Field<String>,
}

impl Networking {
    pub fn read(block: &Cursor, platform: Option<PlatformKind>) -> Self {
        let keys = ConvertibleKeys::of(block);
        let mut deprecated = Vec::new();
        let current = keys.read_current(&mut deprecated);
        let old = keys.read_deprecated(&mut deprecated);
        deprecated.extend(keys.deprecated_fields(block, &current));
        let machine_cidr = old.machine.first().cloned();
        let values = current.or_deprecated(old);

        let mut cluster_cidrs = Vec::new();
        let mut host_prefixes = Vec::new();
        for entry in values.cluster {
            cluster_cidrs.push(entry.cidr);
            host_prefixes.push(entry.host_prefix);
        }
        if host_prefixes.is_empty() {
            let at = default_location(&keys.cluster_network, ".hostPrefix");
            host_prefixes.push(Field::new(DEFAULT_HOST_PREFIX, at));
        }

        let ovn_config = block.get("ovnKubernetesConfig");
        let join_subnet = read_cidr(&ovn_config.get("ipv4").get("internalJoinSubnet"));
        let mtu = block.get("clusterNetworkMTU").int();
        let default_machine = default_machine_network(platform);
        Self {
            at: block.at.clone(),
            plugin: values.network_type.map(Plugin::from_name),
            machine: finish_list(&keys.machine_network, values.machine, default_machine, ""),
            service: finish_list(
                &keys.service_network,
                values.service,
                DEFAULT_SERVICE_NETWORK,
                "",
            ),
            cluster: finish_list(
                &keys.cluster_network,
                cluster_cidrs,
                DEFAULT_CLUSTER_NETWORK,
                ".cidr",
            ),
            host_prefixes,
            ovn_config: ovn_config.place_if_present(),
            join_subnet,
            mtu: mtu.filter(|mtu| mtu.value != 0),
            machine_cidr,
            deprecated,
        }
    }

    /// The three lists of networks, in the order in which the installer validates them.
    pub fn lists(&self) -> [&CidrList; 3] {
        [&self.machine, &self.service, &self.cluster]
    }

    /// The machine networks that the files give, without the installer's default.
    pub fn stated_machine_networks(&self) -> impl Iterator<Item = &Field<IpNet>> {
        self.machine.iter().filter(|network| !network.at.absent)
    }

    /// Every network with a valid CIDR. The installer makes no further checks on an invalid one.
    pub fn valid_networks(&self) -> impl Iterator<Item = ConfiguredNetwork<'_>> {
        configured_networks(NetworkList::Machine, &self.machine)
            .chain(configured_networks(NetworkList::Service, &self.service))
            .chain(configured_networks(NetworkList::Cluster, &self.cluster))
            .filter(|network| Self::is_valid_network(network.cidr))
    }

    /// Whether `field` is a `machineCIDR` that repeats an entry of `machineNetwork`.
    pub fn is_redundant(&self, field: &DeprecatedField) -> bool {
        let Some(cidr) = &self.machine_cidr else {
            return false;
        };
        cidr.at.path == field.at.path && self.machine.iter().any(|entry| entry.value == cidr.value)
    }

    /// Whether `cidr` is valid: it has no host bits set, and its address is not all zeros.
    pub fn is_valid_network(cidr: &IpNet) -> bool {
        cidr.addr() == cidr.network() && !cidr.addr().is_unspecified()
    }

    pub fn has_family(list: &CidrList, family: IpFamily) -> bool {
        list.iter().any(|cidr| IpFamily::of(cidr) == family)
    }

    pub fn has_both_families(list: &CidrList) -> bool {
        Self::has_family(list, IpFamily::V4) && Self::has_family(list, IpFamily::V6)
    }

    /// How many nodes can get a subnet from the cluster networks of one IP family. Returns `None`
    /// if the family has no cluster network, or if a `hostPrefix` does not fit its network.
    pub fn max_nodes(&self, family: IpFamily) -> Option<u128> {
        let mut total = 0;
        for (cidr, host_prefix) in self.cluster.iter().zip(&self.host_prefixes) {
            if IpFamily::of(cidr) == family {
                total += subnet_count(cidr, host_prefix.value)?;
            }
        }
        if total > 0 { Some(total) } else { None }
    }
}

fn configured_networks(
    list: NetworkList,
    entries: &CidrList,
) -> impl Iterator<Item = ConfiguredNetwork<'_>> {
    entries.iter().map(move |cidr| ConfiguredNetwork {
        list,
        list_path: &entries.at.path,
        cidr,
    })
}

/// How many subnets of the length `host_prefix` fit in `cidr`. The count stops at 2^64, so that
/// counts can be added up.
fn subnet_count(cidr: &IpNet, host_prefix: i64) -> Option<u128> {
    let host_prefix = u8::try_from(host_prefix).ok()?;
    if host_prefix > cidr.max_prefix_len() {
        return None;
    }
    let subnet_bits = host_prefix.checked_sub(cidr.prefix_len())?;
    Some(1 << subnet_bits.min(64))
}

impl Plugin {
    fn from_name(name: String) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "" | "ovnkubernetes" => Self::Ovn,
            "openshiftsdn" => Self::Sdn,
            _ => Self::Other(name),
        }
    }

    /// The value of `networkType`.
    pub fn name(&self) -> &str {
        match self {
            Self::Ovn => "OVNKubernetes",
            Self::Sdn => "OpenShiftSDN",
            Self::Other(name) => name,
        }
    }
}

impl<'a> ConvertibleKeys<'a> {
    fn of(block: &Cursor<'a>) -> Self {
        Self {
            machine_network: block.get("machineNetwork"),
            service_network: block.get("serviceNetwork"),
            cluster_network: block.get("clusterNetwork"),
            old_machine_cidr: block.get("machineCIDR"),
            old_service_cidr: block.get("serviceCIDR"),
            old_cluster_networks: block.get("clusterNetworks"),
            network_type: block.get("networkType").text(),
            old_type: block.get("type"),
        }
    }

    fn read_current(&self, deprecated: &mut Vec<DeprecatedField>) -> NetworkValues {
        NetworkValues {
            machine: read_entries(&self.machine_network, read_machine_entry),
            service: read_entries(&self.service_network, read_required_cidr),
            cluster: ClusterNetworkEntry::read_list(&self.cluster_network, deprecated),
            network_type: self.network_type.clone(),
        }
    }

    fn read_deprecated(&self, deprecated: &mut Vec<DeprecatedField>) -> NetworkValues {
        NetworkValues {
            cluster: ClusterNetworkEntry::read_list(&self.old_cluster_networks, deprecated),
            machine: read_cidr(&self.old_machine_cidr).into_iter().collect(),
            service: read_cidr(&self.old_service_cidr).into_iter().collect(),
            network_type: self.old_type.text(),
        }
    }

    /// The deprecated keys that the file sets.
    fn deprecated_fields(&self, block: &Cursor, current: &NetworkValues) -> Vec<DeprecatedField> {
        let mut fields = Vec::new();
        for (old_key, replacement, overridden) in [
            (
                &self.old_machine_cidr,
                "machineNetwork",
                !current.machine.is_empty(),
            ),
            (
                &self.old_service_cidr,
                "serviceNetwork",
                !current.service.is_empty(),
            ),
            (
                &self.old_cluster_networks,
                "clusterNetwork",
                !current.cluster.is_empty(),
            ),
            (
                &self.old_type,
                "networkType",
                !current.network_type.is_empty(),
            ),
        ] {
            if old_key.exists() {
                fields.push(DeprecatedField {
                    at: old_key.at.clone(),
                    replacement,
                    overridden,
                    has_empty_replacement: !overridden && block.has_key(replacement),
                });
            }
        }
        fields
    }
}

impl NetworkValues {
    /// A deprecated key counts only if its replacement is not set.
    fn or_deprecated(mut self, old: Self) -> Self {
        if self.machine.is_empty() {
            self.machine = old.machine;
        }
        if self.service.is_empty() {
            self.service = old.service;
        }
        if self.cluster.is_empty() {
            self.cluster = old.cluster;
        }
        if self.network_type.is_empty() && !old.network_type.is_empty() {
            let at = old.network_type.at.named(&self.network_type.at.path);
            self.network_type = Field::new(old.network_type.value, at);
        }
        self
    }
}

impl ClusterNetworkEntry {
    fn read_list(list: &Cursor, deprecated: &mut Vec<DeprecatedField>) -> Vec<Self> {
        read_entries(list, |entry| Self::read(entry, deprecated))
    }

    /// Converts the deprecated `hostSubnetLength`, and adds it to `deprecated`.
    fn read(entry: &Cursor, deprecated: &mut Vec<DeprecatedField>) -> Option<Self> {
        let cidr = read_required_cidr(&entry.get("cidr"));
        let written_prefix = entry.get("hostPrefix");
        let written_length = entry.get("hostSubnetLength");

        let cidr = cidr?;
        let mut host_prefix = written_prefix
            .int()
            .unwrap_or_else(|| written_prefix.field(0));
        if let Some(host_bits) = written_length.int()
            && host_bits.value != 0
        {
            let overridden = host_prefix.value != 0;
            deprecated.push(DeprecatedField {
                at: host_bits.at.clone(),
                replacement: "hostPrefix",
                overridden,
                has_empty_replacement: !overridden && entry.has_key("hostPrefix"),
            });
            if !overridden {
                // The installer takes the address of a missing CIDR to have no bits.
                let address_bits = if cidr.at.absent {
                    0
                } else {
                    cidr.max_prefix_len()
                };
                let length = i64::from(address_bits).saturating_sub(host_bits.value);
                host_prefix = Field::new(length, host_bits.at.named(host_prefix.at.path));
            }
        }
        Some(Self { cidr, host_prefix })
    }
}

fn default_machine_network(platform: Option<PlatformKind>) -> IpNet {
    match platform {
        Some(PlatformKind::Libvirt) => DEFAULT_LIBVIRT_MACHINE_NETWORK,
        Some(PlatformKind::PowerVs) => DEFAULT_POWERVS_MACHINE_NETWORK,
        _ => DEFAULT_MACHINE_NETWORK,
    }
}

/// Applies the default to an empty list, and gives each entry the path by which the installer names
/// it, even if it came from a deprecated field. `path_suffix` follows the index in that path.
fn finish_list(
    list: &Cursor,
    mut entries: Vec<Field<IpNet>>,
    default: IpNet,
    path_suffix: &str,
) -> CidrList {
    if entries.is_empty() {
        entries.push(Field::new(default, default_location(list, path_suffix)));
    }
    for (index, entry) in entries.iter_mut().enumerate() {
        if !entry.at.is_under(&list.at.path) {
            entry.at.path = format!("{}[{index}]{path_suffix}", list.at.path);
        }
    }
    list.field(entries)
}

/// The location of a value in the one entry of a defaulted list.
fn default_location(list: &Cursor, path_suffix: &str) -> Location {
    let path = format!("{}[0]{path_suffix}", list.at.path);
    list.at.missing(&path)
}

/// Leaves out the entries that cannot be decoded.
fn read_entries<T>(list: &Cursor, read_entry: impl FnMut(&Cursor) -> Option<T>) -> Vec<T> {
    list.items().iter().filter_map(read_entry).collect()
}

fn read_cidr(cursor: &Cursor) -> Option<Field<IpNet>> {
    cursor.parsed("a CIDR", parse_cidr)
}

/// An entry whose CIDR is missing or null holds `0.0.0.0/0`, at an `absent` location.
fn read_required_cidr(cursor: &Cursor) -> Option<Field<IpNet>> {
    if cursor.exists() {
        read_cidr(cursor)
    } else {
        let at = cursor.at.missing(&cursor.at.path);
        Some(Field::new(IpNet::default(), at))
    }
}

/// The installer names a machine network by its entry, without `.cidr`.
fn read_machine_entry(entry: &Cursor) -> Option<Field<IpNet>> {
    let cidr = read_required_cidr(&entry.get("cidr"));
    cidr.map(|cidr| Field::new(cidr.value, cidr.at.named(&entry.at.path)))
}
