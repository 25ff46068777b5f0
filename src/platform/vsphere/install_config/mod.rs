//! Reads `platform.vsphere`.
//!
//! The block has two forms. The flat one, which 4.12 requires, has `vCenter`, `datacenter` and the
//! rest at its top. The newer one lists `vcenters` and `failureDomains`. Both are read into the
//! same types here, and `effective` joins them.

pub mod pool;

use crate::formats::host_network::HostNetwork;
use crate::source::{Cursor, Field, Location, Secret};
use pool::VSpherePool;

#[derive(Debug)]
pub struct VSpherePlatform {
    pub vcenters: Field<Vec<VCenter>>,
    pub failure_domains: Field<Vec<FailureDomain>>,
    /// The flat fields `vCenter`, `username`, `password` and `datacenter`.
    pub flat_vcenter: VCenter,
    /// The flat fields that say where the machines go.
    pub flat_placement: Placement,
    pub cluster_os_image: Field<String>,
    pub disk_type: Field<String>,
    /// The `internal` and `external` blocks of `nodeNetworking`.
    pub node_networks: Vec<NodeNetwork>,
    /// The machines with static addresses. To the installer, an empty list is not an absent one.
    pub hosts: Option<Field<Vec<Host>>>,
    pub default_pool: Option<Field<VSpherePool>>,
}

#[derive(Debug)]
pub struct VCenter {
    pub at: Location,
    pub server: Field<String>,
    pub user: Field<String>,
    pub password: Field<Secret>,
    pub datacenters: Field<Vec<Field<String>>>,
}

#[derive(Debug, Clone)]
pub struct FailureDomain {
    pub name: Field<String>,
    pub region: Field<String>,
    pub zone: Field<String>,
    pub region_type: Field<String>,
    pub zone_type: Field<String>,
    pub host_group: Field<String>,
    pub tag_ids: Field<Vec<Field<String>>>,
    pub template: Field<String>,
    pub placement: Placement,
}

/// Where machines are created: the part of a failure domain that the flat form has too.
#[derive(Debug, Clone)]
pub struct Placement {
    /// The failure domain, or `platform.vsphere` for the flat form.
    pub at: Location,
    pub server: Field<String>,
    pub datacenter: Field<String>,
    pub compute_cluster: Field<String>,
    pub datastore: Field<String>,
    pub networks: Field<Vec<Field<String>>>,
    pub folder: Field<String>,
    pub resource_pool: Field<String>,
}

#[derive(Debug)]
pub struct NodeNetwork {
    pub network: Field<String>,
    /// The entries of `networkSubnetCidr` and of `excludeNetworkSubnetCidr`.
    pub cidrs: Vec<Field<String>>,
}

#[derive(Debug)]
pub struct Host {
    pub at: Location,
    pub role: Field<String>,
    pub failure_domain: Field<String>,
    /// `networkDevice.ipAddrs`. Each should have a prefix length.
    pub ip_addrs: Field<Vec<Field<String>>>,
    pub gateway: Field<String>,
    pub nameservers: Field<Vec<Field<String>>>,
    /// The addresses and the gateway, as far as they parse.
    pub network: HostNetwork,
}

impl VSpherePlatform {
    pub fn read(block: &Cursor) -> Self {
        let hosts = block.get("hosts");
        let default_pool = block.get("defaultMachinePlatform");
        Self {
            vcenters: block.get("vcenters").list(VCenter::read),
            failure_domains: block.get("failureDomains").list(FailureDomain::read),
            flat_vcenter: VCenter::read_flat(block),
            flat_placement: Placement::read_flat(block),
            cluster_os_image: block.get("clusterOSImage").text(),
            disk_type: block.get("diskType").text(),
            node_networks: NodeNetwork::read_both(&block.get("nodeNetworking")),
            hosts: hosts.exists().then(|| hosts.list(Host::read)),
            default_pool: default_pool.optional(VSpherePool::read),
        }
    }
}

impl VCenter {
    fn read(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
            server: block.get("server").text(),
            user: block.get("user").text(),
            password: block.get("password").secret(),
            datacenters: block.get("datacenters").list(Cursor::text),
        }
    }

    fn read_flat(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
            server: block.get("vCenter").text(),
            user: block.get("username").text(),
            password: block.get("password").secret(),
            datacenters: read_as_list(&block.get("datacenter")),
        }
    }
}

impl FailureDomain {
    fn read(block: &Cursor) -> Self {
        let topology = block.get("topology");
        Self {
            name: block.get("name").text(),
            region: block.get("region").text(),
            zone: block.get("zone").text(),
            region_type: block.get("regionType").text(),
            zone_type: block.get("zoneType").text(),
            host_group: topology.get("hostGroup").text(),
            tag_ids: topology.get("tagIDs").list(Cursor::text),
            template: topology.get("template").text(),
            placement: Placement {
                at: block.at.clone(),
                server: block.get("server").text(),
                datacenter: topology.get("datacenter").text(),
                compute_cluster: topology.get("computeCluster").text(),
                datastore: topology.get("datastore").text(),
                networks: topology.get("networks").list(Cursor::text),
                folder: topology.get("folder").text(),
                resource_pool: topology.get("resourcePool").text(),
            },
        }
    }
}

impl Placement {
    fn read_flat(block: &Cursor) -> Self {
        Self {
            at: block.at.clone(),
            server: block.get("vCenter").text(),
            datacenter: block.get("datacenter").text(),
            compute_cluster: block.get("cluster").text(),
            datastore: block.get("defaultDatastore").text(),
            networks: read_as_list(&block.get("network")),
            folder: block.get("folder").text(),
            resource_pool: block.get("resourcePool").text(),
        }
    }
}

impl NodeNetwork {
    fn read_both(node_networking: &Cursor) -> Vec<Self> {
        if !node_networking.exists() {
            return Vec::new();
        }
        vec![
            Self::read(&node_networking.get("internal")),
            Self::read(&node_networking.get("external")),
        ]
    }

    fn read(block: &Cursor) -> Self {
        let mut cidrs = block.get("networkSubnetCidr").texts();
        cidrs.extend(block.get("excludeNetworkSubnetCidr").texts());
        Self {
            network: block.get("network").text(),
            cidrs,
        }
    }
}

impl Host {
    fn read(block: &Cursor) -> Self {
        let device = block.get("networkDevice");
        Self {
            at: block.at.clone(),
            role: block.get("role").text(),
            failure_domain: block.get("failureDomain").text(),
            ip_addrs: device.get("ipAddrs").list(Cursor::text),
            gateway: device.get("gateway").text(),
            nameservers: device.get("nameservers").list(Cursor::text),
            network: HostNetwork::read_vsphere_device(&device),
        }
    }
}

/// Reads a flat field whose counterpart in the newer form is a list.
fn read_as_list(field: &Cursor) -> Field<Vec<Field<String>>> {
    let text = field.text();
    if text.is_empty() {
        return field.field(Vec::new());
    }
    field.field(vec![text])
}
