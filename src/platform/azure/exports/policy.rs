//! Firewall policies, the firewalls that use them, and IP groups.

use super::id::{ResourceId, fields, key_in};
use super::rule_spec::range;
use crate::net::Addresses;
use crate::source::json::Json;
use crate::source::{Doubts, Listed};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sku {
    Basic,
    Standard,
    Premium,
}

impl Sku {
    fn read(resource: &Json) -> Option<Self> {
        let sku = fields(resource).get("sku");
        let tiers = [
            sku.get("tier"),
            sku,
            resource.get("sku").get("tier"),
            resource.get("sku_tier"),
        ];
        [Self::Basic, Self::Standard, Self::Premium]
            .into_iter()
            .find(|sku| tiers.iter().any(|tier| tier.is(&format!("{sku:?}"))))
    }
}

/// What decides which rules can work. `None` is not known.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Features {
    pub sku: Option<Sku>,
    pub dns_proxy: Option<bool>,
    /// It is told to take host names in network rules without the DNS proxy.
    pub waives_dns_proxy: bool,
    /// Threat intelligence or intrusion detection may drop what the rules allow.
    pub may_drop: bool,
}

impl Features {
    fn read(resource: &Json) -> Self {
        let own = fields(resource);
        // Terraform writes each block as a list of one.
        let block = |keys: &[&str]| {
            own.get(key_in(own, keys))
                .items()
                .first()
                .unwrap_or(own.get(key_in(own, keys)))
        };
        let dns = block(&["dnsSettings", "dns"]);
        let classic = [
            own.get("additionalProperties")
                .get("Network.DNS.EnableProxy"),
            own.get("Network.DNS.EnableProxy"),
            own.get("dns_proxy_enabled"),
        ];
        let switches = [dns.get("enableProxy"), dns.get("proxy_enabled"), dns]
            .into_iter()
            .chain(classic);
        let is_unknown = switches
            .clone()
            .any(|switch| matches!(switch, Json::Unknown(_)));
        let modes = [
            own.get("threatIntelMode"),
            own.get("threat_intelligence_mode"),
            block(&["intrusionDetection"]).get("mode"),
        ];
        Self {
            sku: Sku::read(resource),
            dns_proxy: Some(switches.into_iter().any(Json::is_true))
                .filter(|&is_on| is_on || !is_unknown),
            waives_dns_proxy: *dns.get("requireProxyForNetworkRules") == Json::Bool(false),
            may_drop: modes.iter().any(|mode| mode.is("Deny")),
        }
    }
}

/// A reference to another resource.
#[derive(Debug, Clone, Default, PartialEq)]
pub enum Link {
    #[default]
    None,
    To(ResourceId),
    /// There is one, and it is known only once deployed.
    Unknown,
}

impl Link {
    pub fn read(owner: &Json, keys: &[&str]) -> Self {
        let link = owner.get(key_in(owner, keys));
        match (
            ResourceId::linked(link),
            if link.has("id") { link.get("id") } else { link },
        ) {
            (Some(id), _) if !id.name().starts_with("{reference") => Self::To(id),
            (_, Json::Unknown(_)) => Self::Unknown,
            _ => Self::None,
        }
    }

    pub fn id(&self) -> Option<&ResourceId> {
        if let Self::To(id) = self {
            Some(id)
        } else {
            None
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Policy {
    pub parent: Link,
    /// The names of its groups, in lower case. Their rules are resources of their own.
    pub groups: std::collections::BTreeSet<String>,
    pub has_children: bool,
    pub features: Features,
}

impl Policy {
    pub fn read(resource: &Json) -> Self {
        let policy = fields(resource);
        let groups = policy
            .get(key_in(policy, &["ruleCollectionGroups", "ruleGroups"]))
            .items()
            .iter()
            .filter_map(ResourceId::linked);
        Self {
            parent: Link::read(policy, &["basePolicy", "base_policy_id"]),
            groups: groups.map(|id| id.name().to_ascii_lowercase()).collect(),
            has_children: !policy.get("childPolicies").items().is_empty()
                && policy.get("firewalls").items().is_empty(),
            features: Features::read(resource),
        }
    }
}

/// An Azure Firewall.
#[derive(Debug, PartialEq)]
pub struct Appliance {
    pub policy: Link,
    pub addresses: Addresses,
    pub features: Features,
}

impl Appliance {
    pub fn read(resource: &Json) -> Self {
        let firewall = fields(resource);
        let interfaces = firewall
            .get(key_in(
                firewall,
                &["ipConfigurations", "ip_configuration", "virtual_hub"],
            ))
            .items()
            .iter()
            .map(fields);
        let addresses = interfaces
            .chain([firewall.get("hubIPAddresses")])
            .filter_map(|each| range(each.get("privateIPAddress").text()?));
        Self {
            policy: Link::read(firewall, &["firewallPolicy", "firewall_policy_id"]),
            addresses: Addresses::union(&Vec::from_iter(addresses)),
            features: Features::read(resource),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct IpGroup {
    pub addresses: Addresses,
    pub entries: usize,
    /// Why there may be more members.
    pub doubts: Doubts,
}

impl IpGroup {
    pub fn read(resource: &Json) -> Self {
        let (group, mut doubts) = (fields(resource), Doubts::default());
        let Listed { known, .. } =
            doubts.list(group, key_in(group, &["ipAddresses", "cidrs"]), range);
        Self {
            addresses: Addresses::union(&known),
            entries: known.len(),
            doubts,
        }
    }
}

/// One range that `azurerm_ip_group_cidr` adds to an IP group.
#[derive(Debug)]
pub struct IpGroupMember {
    pub group: Link,
    range: Option<Addresses>,
    /// Why the range could not be read.
    doubts: Doubts,
}

impl IpGroupMember {
    pub fn read(values: &Json) -> Self {
        let mut doubts = Doubts::default();
        let range = doubts.one(values, "cidr", None, range);
        Self {
            group: Link::read(values, &["ip_group_id"]),
            range,
            doubts,
        }
    }
}

impl IpGroup {
    /// Adds `member`, if it belongs to this group, which is `id`.
    pub fn add(&mut self, id: &ResourceId, member: &IpGroupMember) {
        match &member.group {
            Link::To(group) if group.may_be(id) => {
                self.doubts.0.extend(member.doubts.0.iter().cloned());
                // After a refresh, the group's own list has the range too.
                if let Some(range) = member
                    .range
                    .as_ref()
                    .filter(|range| !self.addresses.covers(range))
                {
                    self.addresses = self.addresses.or(range);
                    self.entries += 1;
                }
            }
            Link::Unknown => self
                .doubts
                .0
                .push("a range may be added whose group is known only after apply".to_owned()),
            Link::To(_) | Link::None => {}
        }
    }
}
