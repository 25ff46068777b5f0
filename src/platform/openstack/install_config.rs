//! Reads `platform.openstack`, and the `openstack` block of a machine pool.

use crate::source::{Cursor, Field, Location};

#[derive(Debug)]
pub struct OpenStackPlatform {
    pub api_floating_ip: Field<String>,
    /// Deprecated in favour of `apiFloatingIP`.
    pub lb_floating_ip: Field<String>,
    /// Deprecated in favour of the default pool's `type`.
    pub compute_flavor: Field<String>,
    /// Deprecated in favour of `controlPlanePort`.
    pub machines_subnet: Field<String>,
    pub control_plane_port: Option<Field<ControlPlanePort>>,
    pub external_dns: Vec<Field<String>>,
    pub default_pool: Option<Field<OpenStackPool>>,
}

#[derive(Debug)]
pub struct ControlPlanePort {
    pub network_id: Field<String>,
    /// The subnet of each entry of `fixedIPs`.
    pub subnets: Field<Vec<Subnet>>,
}

#[derive(Debug)]
pub struct Subnet {
    pub at: Location,
    pub id: Field<String>,
    pub name: Field<String>,
}

#[derive(Debug)]
pub struct OpenStackPool {
    /// `type`.
    pub flavor: Field<String>,
    pub server_group_policy: Field<String>,
    pub zones: Field<Vec<Field<String>>>,
    pub root_volume: Option<Field<RootVolume>>,
}

#[derive(Debug)]
pub struct RootVolume {
    /// In GiB. It is 0 if it is not set.
    pub size: Field<i64>,
    /// `type`, which is deprecated in favour of `types`.
    pub single_type: Field<String>,
    pub types: Field<Vec<Field<String>>>,
    pub zones: Field<Vec<Field<String>>>,
}

impl OpenStackPlatform {
    pub fn read(block: &Cursor) -> Self {
        let control_plane_port = block.get("controlPlanePort");
        let default_pool = block.get("defaultMachinePlatform");
        Self {
            api_floating_ip: block.get("apiFloatingIP").text(),
            lb_floating_ip: block.get("lbFloatingIP").text(),
            compute_flavor: block.get("computeFlavor").text(),
            machines_subnet: block.get("machinesSubnet").text(),
            control_plane_port: control_plane_port.optional(ControlPlanePort::read),
            external_dns: block.get("externalDNS").texts(),
            default_pool: default_pool.optional(OpenStackPool::read),
        }
    }
}

impl ControlPlanePort {
    fn read(block: &Cursor) -> Self {
        Self {
            network_id: block.get("network").get("id").text(),
            subnets: block.get("fixedIPs").list(Subnet::read),
        }
    }
}

impl Subnet {
    fn read(fixed_ip: &Cursor) -> Self {
        let subnet = fixed_ip.get("subnet");
        Self {
            at: subnet.at.clone(),
            id: subnet.get("id").text(),
            name: subnet.get("name").text(),
        }
    }
}

impl OpenStackPool {
    pub fn read(block: &Cursor) -> Self {
        Self {
            flavor: block.get("type").text(),
            server_group_policy: block.get("serverGroupPolicy").text(),
            zones: block.get("zones").list(Cursor::text),
            root_volume: block.get("rootVolume").optional(RootVolume::read),
        }
    }
}

impl RootVolume {
    fn read(block: &Cursor) -> Self {
        Self {
            size: block.get("size").int_or_zero(),
            single_type: block.get("type").text(),
            types: block.get("types").list(Cursor::text),
            zones: block.get("zones").list(Cursor::text),
        }
    }
}
