//! The direction of a firewall rule.

use crate::source::Doubts;
use crate::source::json::Json;

/// A rule's `direction`, as seen from the VM that the rule applies to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TrafficDirection {
    Ingress,
    Egress,
}

impl TrafficDirection {
    pub const ALL: [Self; 2] = [Self::Ingress, Self::Egress];

    /// The API's spelling.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ingress => "INGRESS",
            Self::Egress => "EGRESS",
        }
    }

    /// A rule that has no direction is an ingress rule.
    pub fn read(rule: &Json, doubts: &mut Doubts) -> Option<Self> {
        doubts.one(rule, "direction", Some(Self::Ingress), Self::parse)
    }

    fn parse(text: &str) -> Option<Self> {
        if text.is_empty() {
            return Some(Self::Ingress);
        }
        Self::ALL
            .into_iter()
            .find(|direction| direction.name().eq_ignore_ascii_case(text))
    }
}
