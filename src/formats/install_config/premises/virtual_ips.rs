//! The virtual IPs and the load balancer, which bare metal, vSphere, Nutanix and OpenStack share.

use std::net::IpAddr;

use crate::source::{Cursor, Field, Location};

#[derive(Debug)]
pub struct VipSettings {
    pub api: VipList,
    pub ingress: VipList,
    /// Where the `loadBalancer` block is, if there is one.
    pub balancer: Option<Location>,
    /// `loadBalancer.type`.
    pub balancer_type: Field<String>,
    pub dns_records_type: Field<String>,
}

/// The virtual IPs of the API, or those of the routers.
#[derive(Debug)]
pub struct VipList {
    /// `apiVIPs` or `ingressVIPs`.
    pub listed: Field<Vec<Field<String>>>,
    /// `apiVIP` or `ingressVIP`.
    pub deprecated: Field<String>,
}

impl VipSettings {
    pub fn read(block: &Cursor) -> Self {
        let balancer = block.get("loadBalancer");
        Self {
            api: VipList::read(&block.get("apiVIPs"), &block.get("apiVIP")),
            ingress: VipList::read(&block.get("ingressVIPs"), &block.get("ingressVIP")),
            balancer: balancer.place_if_present(),
            balancer_type: balancer.get("type").text(),
            dns_records_type: block.get("dnsRecordsType").text(),
        }
    }

    pub fn lists(&self) -> [&VipList; 2] {
        [&self.api, &self.ingress]
    }

    /// Whether the virtual IPs belong to a load balancer of the user's.
    pub fn is_user_managed(&self) -> bool {
        self.balancer_type.is("UserManaged")
    }

    /// The addresses of both lists.
    pub fn meant_addresses(&self) -> Vec<Field<IpAddr>> {
        [self.api.meant_addresses(), self.ingress.meant_addresses()].concat()
    }
}

impl VipList {
    fn read(list: &Cursor, deprecated: &Cursor) -> Self {
        Self {
            listed: list.list(Cursor::text),
            deprecated: deprecated.text(),
        }
    }

    /// A stray prefix length is passed over, so that the rest of the file is judged as it was meant.
    pub fn meant_addresses(&self) -> Vec<Field<IpAddr>> {
        let mut addresses = Vec::new();
        for entry in self.entries() {
            let without_length = entry.split('/').next().unwrap_or_default();
            if let Ok(address) = without_length.parse() {
                addresses.push(Field::new(address, entry.at.clone()));
            }
        }
        addresses
    }

    /// The entries that the installer uses. The deprecated key counts only if the list is empty.
    pub fn entries(&self) -> &[Field<String>] {
        if self.listed.is_empty() && !self.deprecated.is_empty() {
            std::slice::from_ref(&self.deprecated)
        } else {
            &self.listed
        }
    }
}
