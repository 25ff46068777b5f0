//! IP groups, which firewall rules use as sources and destinations.

use super::address::parse_addresses;
use super::fields::{key_in_use, properties};
use super::id::{Reference, ResourceId};
use crate::net::Addresses;
use crate::source::Doubts;
use crate::source::json::Json;

#[derive(Debug, Clone, PartialEq)]
pub struct IpGroup {
    pub addresses: Addresses,
    pub entry_count: usize,
    /// Why there may be more members.
    pub doubts: Doubts,
}

/// One range that Terraform's `azurerm_ip_group_cidr` adds to an IP group.
#[derive(Debug)]
pub struct IpGroupMember {
    group: Reference,
    range: Option<Addresses>,
    /// Why the range could not be read.
    doubts: Doubts,
}

impl IpGroup {
    pub fn read(resource: &Json) -> Self {
        let group = properties(resource);
        let mut doubts = Doubts::default();
        let key = key_in_use(group, &["ipAddresses", "cidrs"]);
        let ranges = doubts.list(group, key, parse_addresses).known;
        Self {
            addresses: Addresses::union(&ranges),
            entry_count: ranges.len(),
            doubts,
        }
    }

    /// Adds `member` if it belongs to this group, whose id is `id`.
    pub fn add_if_member(&mut self, id: &ResourceId, member: &IpGroupMember) {
        if member.group == Reference::Unknown {
            let doubt = "Terraform adds a range to an IP group that is known only after apply";
            self.doubts.add(doubt);
        }
        if !member.group.points_to(id) {
            return;
        }
        self.doubts.add_all(&member.doubts);
        // After a refresh, the group's own list has the range too.
        if let Some(range) = &member.range
            && !self.addresses.covers(range)
        {
            self.addresses = self.addresses.or(range);
            self.entry_count += 1;
        }
    }
}

impl IpGroupMember {
    pub fn read(values: &Json) -> Self {
        let mut doubts = Doubts::default();
        let range = doubts.one(values, "cidr", None, parse_addresses);
        Self {
            group: Reference::read(values, &["ip_group_id"]),
            range,
            doubts,
        }
    }
}
