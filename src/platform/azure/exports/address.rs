//! The sources and destinations of firewall rules and NSG rules.

use super::id::ResourceId;
use crate::net::{Addresses, parse_range};

/// The tags that NSGs know and Azure Firewall does not.
const NSG_TAGS: [&str; 3] = ["Internet", "VirtualNetwork", "AzureLoadBalancer"];

/// One entry among a rule's sources or destinations.
#[derive(Debug, Clone, PartialEq)]
pub enum RuleAddress {
    Range(Addresses),
    /// A service tag, such as `Storage.EastUS`.
    Tag(String),
    IpGroup(ResourceId),
    /// The nodes that have this `key=value` label.
    NodeLabel(String),
}

impl RuleAddress {
    /// Parses a range or a service tag.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some(addresses) = parse_addresses(text) {
            Some(Self::Range(addresses))
        } else if is_tag_name(text) {
            Some(Self::Tag(text.to_owned()))
        } else {
            None
        }
    }

    /// Whether only NSGs know this tag.
    pub fn is_nsg_tag(tag: &str) -> bool {
        NSG_TAGS.iter().any(|name| name.eq_ignore_ascii_case(tag))
    }

    pub fn is_tag(&self, name: &str) -> bool {
        matches!(self, Self::Tag(tag) if tag.eq_ignore_ascii_case(name))
    }
}

/// A tag is a word, which may be followed by a dot and a region.
fn is_tag_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.matches('.').count() <= 1
        && text.chars().all(is_allowed)
}

/// Parses `*`, an address, a CIDR, or `first-last`.
pub fn parse_addresses(text: &str) -> Option<Addresses> {
    if text == "*" {
        return Some(Addresses::ipv4());
    }
    let Some((first, last)) = text.split_once('-') else {
        return parse_range(text).map(Addresses::from);
    };
    let first = first.trim().parse().ok()?;
    let last = last.trim().parse().ok()?;
    let range = Addresses::between(first, last);
    if range.is_empty() { None } else { Some(range) }
}
