//! The `networking` block, after deprecated fields are converted and defaults applied.

use std::net::Ipv4Addr;

use ipnet::{IpNet, Ipv4Net};

use super::PlatformKind;
use crate::net::parse_cidr;
use crate::source::{Cursor, Field, Location};

const MACHINE: IpNet = v4(10, 0, 16);
const MACHINE_POWERVS: IpNet = v4(192, 168, 24);
const SERVICE: IpNet = v4(172, 30, 16);
const CLUSTER: IpNet = v4(10, 128, 14);
const HOST_PREFIX: i64 = 23;

const fn v4(a: u8, b: u8, length: u8) -> IpNet {
    IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(a, b, 0, 0), length))
}

#[derive(Debug)]
pub struct Networking {
    pub at: Location,
    pub plugin: Field<Plugin>,
    pub machine: Networks,
    pub service: Networks,
    pub cluster: Networks,
    /// One for each cluster network; 0 where it is missing.
    pub host_prefixes: Vec<Field<i64>>,
    pub join_subnet: Option<Field<IpNet>>,
    pub mtu: Option<Field<i64>>,
    /// The deprecated field, which survives conversion and reaches the network operator.
    pub machine_cidr: Option<Field<IpNet>>,
    pub deprecated: Vec<Deprecated>,
}

/// One of the three lists. Where it is the default, its one entry's location is `absent`.
pub type Networks = Field<Vec<Field<IpNet>>>;

/// An entry, with the key of the list that it is in.
pub struct ConfiguredNetwork<'a> {
    pub list: &'a str,
    pub cidr: &'a Field<IpNet>,
}

impl ConfiguredNetwork<'_> {
    /// It exists only inside the cluster.
    pub fn is_virtual(&self) -> bool {
        self.list != "machineNetwork"
    }
}

impl std::fmt::Display for ConfiguredNetwork<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "{}{} {}",
            if self.cidr.at.absent {
                "the default "
            } else {
                ""
            },
            self.list,
            self.cidr
        )
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Plugin {
    Ovn,
    Sdn,
    Other(String),
}

#[derive(Debug)]
pub struct Deprecated {
    pub at: Location,
    pub replacement: &'static str,
    /// The replacement is set too, and wins.
    pub overridden: bool,
}

impl Networking {
    pub(super) fn read(block: &Cursor, platform: Option<PlatformKind>) -> Self {
        let [machine, service, cluster] =
            ["machineNetwork", "serviceNetwork", "clusterNetwork"].map(|key| block.get(key));
        let [old_machine, old_service, old_cluster] =
            ["machineCIDR", "serviceCIDR", "clusterNetworks"].map(|key| block.get(key));
        let (plugin, old_plugin) = (block.get("networkType").text(), block.get("type"));

        let mut deprecated = Vec::new();
        let mut machines: Vec<_> = machine.items().iter().filter_map(machine_entry).collect();
        let mut services: Vec<_> = service.items().iter().filter_map(required_cidr).collect();
        let mut clusters: Vec<_> = cluster
            .items()
            .iter()
            .filter_map(|entry| cluster_entry(entry, &mut deprecated))
            .collect();
        let old_clusters: Vec<_> = old_cluster
            .items()
            .iter()
            .filter_map(|entry| cluster_entry(entry, &mut deprecated))
            .collect();
        let mut converts = |old: &Cursor, replacement, overridden: bool| {
            deprecated.extend(old.exists().then(|| Deprecated {
                at: old.at.clone(),
                replacement,
                overridden,
            }));
            !overridden
        };
        let (machine_cidr, service_cidr, old_name) =
            (cidr(&old_machine), cidr(&old_service), old_plugin.text());
        if converts(&old_machine, "machineNetwork", !machines.is_empty()) {
            machines.extend(machine_cidr.clone());
        }
        if converts(&old_service, "serviceNetwork", !services.is_empty()) {
            services.extend(service_cidr);
        }
        if converts(&old_cluster, "clusterNetwork", !clusters.is_empty()) {
            clusters = old_clusters;
        }
        let plugin = match converts(&old_plugin, "networkType", !plugin.is_empty())
            && !old_name.is_empty()
        {
            true => Field::new(old_name.value, old_name.at.named(&plugin.at.path)),
            false => plugin,
        };

        let (clusters, mut host_prefixes): (Vec<_>, Vec<_>) = clusters.into_iter().unzip();
        if host_prefixes.is_empty() {
            host_prefixes.push(Field::new(
                HOST_PREFIX,
                defaulted(&cluster, "[0].hostPrefix"),
            ));
        }
        let default_machine = if platform == Some(PlatformKind::PowerVs) {
            MACHINE_POWERVS
        } else {
            MACHINE
        };
        let networking = Self {
            at: block.at.clone(),
            plugin: plugin.map(Plugin::named),
            machine: list(&machine, machines, default_machine, ""),
            service: list(&service, services, SERVICE, ""),
            cluster: list(&cluster, clusters, CLUSTER, ".cidr"),
            host_prefixes,
            join_subnet: join_subnet(&block.get("ovnKubernetesConfig")),
            mtu: block
                .get("clusterNetworkMTU")
                .int()
                .filter(|mtu| mtu.value != 0),
            machine_cidr,
            deprecated,
        };
        block.close(&[]);
        networking
    }

    /// The lists in the order in which the installer validates them.
    pub fn lists(&self) -> [&Networks; 3] {
        [&self.machine, &self.service, &self.cluster]
    }

    /// Every network but those with a fault of their own, on which the installer makes no further checks.
    pub fn sound(&self) -> impl Iterator<Item = ConfiguredNetwork<'_>> {
        let all = self.lists().into_iter().flat_map(|list| {
            list.iter().map(|cidr| ConfiguredNetwork {
                list: list.at.key(),
                cidr,
            })
        });
        all.filter(|network| Self::is_sound(network.cidr))
    }

    /// Whether `old` is a `machineCIDR` that says what `machineNetwork` says.
    pub fn is_redundant(&self, old: &Deprecated) -> bool {
        self.machine_cidr.as_ref().is_some_and(|cidr| {
            cidr.at.path == old.at.path && self.machine.iter().any(|new| new.value == cidr.value)
        })
    }

    pub fn is_sound(cidr: &IpNet) -> bool {
        cidr.addr() == cidr.network() && !cidr.addr().is_unspecified()
    }

    /// How many nodes the cluster networks of one family have a subnet for, if every hostPrefix makes sense.
    pub fn node_subnets(&self, ipv4: bool) -> Option<u128> {
        let family = self
            .cluster
            .iter()
            .zip(&self.host_prefixes)
            .filter(|(cidr, _)| cidr.addr().is_ipv4() == ipv4);
        let subnets = |(cidr, prefix): (&Field<IpNet>, &Field<i64>)| {
            let bits = u8::try_from(prefix.value)
                .ok()
                .filter(|&length| length <= cidr.max_prefix_len())?;
            Some(1u128 << bits.checked_sub(cidr.prefix_len())?.min(64))
        };
        family
            .map(subnets)
            .sum::<Option<u128>>()
            .filter(|&total| total > 0)
    }
}

impl Plugin {
    fn named(name: String) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "" | "ovnkubernetes" => Self::Ovn,
            "openshiftsdn" => Self::Sdn,
            _ => Self::Other(name),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Ovn => "OVNKubernetes",
            Self::Sdn => "OpenShiftSDN",
            Self::Other(name) => name,
        }
    }
}

/// Names each entry as the installer does, whichever field it came from.
fn list(cursor: &Cursor, mut entries: Vec<Field<IpNet>>, default: IpNet, suffix: &str) -> Networks {
    if entries.is_empty() {
        entries.push(Field::new(
            default,
            defaulted(cursor, &format!("[0]{suffix}")),
        ));
    }
    for (i, entry) in entries
        .iter_mut()
        .enumerate()
        .filter(|(_, entry)| !entry.at.is_under(&cursor.at.path))
    {
        entry.at.path = format!("{}[{i}]{suffix}", cursor.at.path);
    }
    cursor.field(entries)
}

fn defaulted(list: &Cursor, rest: &str) -> Location {
    let mut at = list.at.named(format!("{}{rest}", list.at.path));
    at.absent = true;
    at
}

fn cidr(cursor: &Cursor) -> Option<Field<IpNet>> {
    cursor.parsed("a CIDR", parse_cidr)
}

/// An entry with no CIDR holds Go's zero value, which validation then refuses.
fn required_cidr(cursor: &Cursor) -> Option<Field<IpNet>> {
    if cursor.exists() {
        cidr(cursor)
    } else {
        Some(cursor.field(IpNet::default()))
    }
}

fn machine_entry(entry: &Cursor) -> Option<Field<IpNet>> {
    let cidr = required_cidr(&entry.get("cidr"));
    entry.close(&[]);
    cidr.map(|cidr| Field::new(cidr.value, cidr.at.named(&entry.at.path)))
}

fn cluster_entry(
    entry: &Cursor,
    deprecated: &mut Vec<Deprecated>,
) -> Option<(Field<IpNet>, Field<i64>)> {
    let (cidr, prefix, length) = (
        required_cidr(&entry.get("cidr")),
        entry.get("hostPrefix"),
        entry.get("hostSubnetLength"),
    );
    entry.close(&[]);
    let (cidr, mut prefix) = (cidr?, prefix.int().unwrap_or_else(|| prefix.field(0)));
    if let Some(length) = length.int().filter(|length| length.value != 0) {
        deprecated.push(Deprecated {
            at: length.at.clone(),
            replacement: "hostPrefix",
            overridden: prefix.value != 0,
        });
        if prefix.value == 0 {
            prefix = Field::new(
                i64::from(cidr.max_prefix_len()).saturating_sub(length.value),
                length.at.named(prefix.at.path),
            );
        }
    }
    Some((cidr, prefix))
}

fn join_subnet(ovn: &Cursor) -> Option<Field<IpNet>> {
    let ipv4 = ovn.get("ipv4");
    let subnet = cidr(&ipv4.get("internalJoinSubnet"));
    ipv4.close(&[]);
    ovn.close(&[]);
    subnet
}
