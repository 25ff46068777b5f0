//! The groups of senders and receivers that the flow matrix and the diagram show.

use crate::cluster::role::Role;
use crate::flows::{Flow, Peer};

#[derive(Clone, Copy, PartialEq)]
pub enum PeerGroup {
    Role(Role),
    Clients,
    HealthChecks,
    ExternalHosts,
}

impl PeerGroup {
    pub fn of_sender(flow: &Flow) -> Self {
        match &flow.from {
            Peer::Role(role) => Self::Role(*role),
            Peer::Range(_) if !flow.is_from_configuration() => Self::HealthChecks,
            _ => Self::Clients,
        }
    }

    pub fn of_receiver(flow: &Flow) -> Self {
        match &flow.to {
            Peer::Role(role) => Self::Role(*role),
            _ if flow.is_to_rendezvous_host() => Self::Role(Role::ControlPlane),
            _ => Self::ExternalHosts,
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
