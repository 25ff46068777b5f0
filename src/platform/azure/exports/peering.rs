//! Peerings, by which a VNet reaches the hub that holds its firewall.

use ipnet::IpNet;

use super::id::fields;
use super::vnet::{Vnet, prefixes};
use crate::diagnostic::prose::quote;
use crate::net::Addresses;
use crate::source::json::Json;

#[derive(Debug, PartialEq)]
pub struct Peering {
    name: String,
    /// The other VNet's ranges. Empty if the export does not give them.
    pub ranges: Vec<IpNet>,
    state: State,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    Connected,
    /// The other VNet has not made its half yet.
    Initiated,
    /// The other VNet has deleted its half.
    Disconnected,
}

impl Peering {
    pub fn read(resource: &Json) -> Self {
        let peering = fields(resource);
        let state = match peering.get("peeringState") {
            state if state.is("Initiated") => State::Initiated,
            state if state.is("Disconnected") => State::Disconnected,
            _ => State::Connected,
        };
        let ranges = prefixes(peering.get("remoteAddressSpace"), &["addressPrefixes"]);
        Self {
            name: resource.get("name").string(),
            ranges,
            state,
        }
    }

    pub fn is_connected(&self) -> bool {
        self.state == State::Connected
    }
}

impl Vnet {
    /// The peering that would lead to `addresses` if it were connected, as a cause for a message.
    pub fn dead_peering_to(&self, addresses: &Addresses) -> Option<String> {
        if self.may_reach(addresses) {
            return None;
        }
        let peering = self
            .peerings
            .iter()
            .find(|peering| covers(&peering.ranges, addresses))?;
        let state = if peering.state == State::Initiated {
            "half-made (Initiated)"
        } else {
            "Disconnected"
        };
        Some(format!("the {state} peering {}", quote(&peering.name)))
    }

    /// Why a route's next hop cannot be reached. Azure needs it in this VNet or a peered one, not behind a gateway.
    pub fn obstacle_to_next_hop(&self, next_hop: &Addresses) -> Option<String> {
        if self.may_reach(next_hop) {
            return None;
        }
        Some(
            self.dead_peering_to(next_hop)
                .unwrap_or_else(|| format!("a missing peering to {next_hop}")),
        )
    }

    fn may_reach(&self, addresses: &Addresses) -> bool {
        let has_unknown_peer = self
            .peerings
            .iter()
            .any(|peering| peering.is_connected() && peering.ranges.is_empty());
        has_unknown_peer || covers(&self.ranges, addresses)
    }
}

fn covers(ranges: &[IpNet], addresses: &Addresses) -> bool {
    ranges
        .iter()
        .copied()
        .collect::<Addresses>()
        .covers(addresses)
}
