//! One cluster as planned: its install-config, its release and what is known of its site.

use std::sync::Arc;

use ipnet::IpNet;

use crate::config::{Config, Site};
use crate::install_config::{InstallConfig, Pool};
use crate::release::{Release, Target};
use crate::source::Field;

#[derive(Debug)]
pub struct Cluster {
    /// The file's name, which unlike the cluster's is unique in a fleet.
    pub id: String,
    pub config: InstallConfig,
    pub settings: Arc<Config>,
    pub target: Target,
    /// The names of the other files that it used.
    pub inputs: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    Bootstrap,
    ControlPlane,
    Compute,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Bootstrap, Self::ControlPlane, Self::Compute];

    pub fn name(self) -> &'static str {
        match self {
            Self::Bootstrap => "bootstrap",
            Self::ControlPlane => "control-plane",
            Self::Compute => "compute",
        }
    }
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.name().fmt(f)
    }
}

impl Cluster {
    pub fn new(id: String, config: InstallConfig, settings: Arc<Config>, flag: Option<Release>) -> Self {
        let target = flag.map(Target::Flag).or(settings.release.map(Target::Config)).unwrap_or(Target::Assumed);
        Self { id, config, inputs: settings.files.clone(), settings, target }
    }

    pub fn release(&self) -> Release {
        self.target.checked_as()
    }

    pub fn site(&self) -> &Site {
        &self.settings.site
    }

    /// With no workers the control plane is schedulable, and hosts the routers.
    pub fn router_role(&self) -> Role {
        if self.config.compute.iter().map(Pool::size).any(|size| size > 0) { Role::Compute } else { Role::ControlPlane }
    }

    /// Everything that says where the nodes are, besides `machineNetwork`.
    pub fn node_addresses(&self) -> Vec<Field<IpNet>> {
        let premises = &self.config.platform.premises;
        let virtual_ips = premises.virtual_ips.iter().filter(|_| !premises.own_balancer);
        let single = self.site().hosts.values().chain(&premises.node_addresses).chain(virtual_ips);
        self.site().subnets().cloned().chain(single.map(|address| address.clone().map(IpNet::from))).collect()
    }
}
