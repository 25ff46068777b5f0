//! The groups of senders and receivers that the flow matrix and the diagram show.

use crate::cluster::role::Role;
use crate::flows::Peer;

#[derive(Clone, Copy, PartialEq)]
pub enum PeerGroup {
    Role(Role),
    Clients,
    HealthChecks,
    ExternalHosts,
}

impl PeerGroup {
    pub fn of(peer: &Peer) -> Self {
        match peer {
            Peer::Role(role) => Self::Role(*role),
            Peer::Clients => Self::Clients,
            Peer::Range(_) => Self::HealthChecks,
            Peer::Host(_) => Self::ExternalHosts,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Role(role) => role.name(),
            Self::Clients => "clients",
            Self::HealthChecks => "health checks",
            Self::ExternalHosts => "external hosts",
        }
    }
}
