//! One cluster as planned: its install-config, its release and what is known of its site.

use std::sync::Arc;

use ipnet::IpNet;

use crate::cluster::identity::Identity;
use crate::cluster::release::{Release, TargetRelease};
use crate::cluster::role::Role;
use crate::formats::install_config::{InstallConfig, Pool};
use crate::formats::settings::{Settings, Site};
use crate::net::Addresses;
use crate::source::{Field, Shown};

#[derive(Debug)]
pub struct Ocp4Cluster {
    /// The file's name, which unlike the cluster's is unique in a fleet.
    pub id: String,
    pub config: InstallConfig,
    pub settings: Arc<Settings>,
    pub target: TargetRelease,
    /// The names of the other files that it used.
    pub inputs: Vec<String>,
    /// A proposal was taken as deployed.
    pub is_what_if: bool,
}

/// Where the nodes are.
#[derive(Debug, Clone)]
pub struct Subnets {
    control_plane: Addresses,
    compute: Addresses,
}

impl Subnets {
    pub fn of(&self, role: Role) -> &Addresses {
        if role == Role::Compute {
            &self.compute
        } else {
            &self.control_plane
        }
    }
}

impl Ocp4Cluster {
    pub fn new(
        id: String,
        config: InstallConfig,
        settings: Arc<Settings>,
        flag: Option<Release>,
    ) -> Self {
        let target = flag
            .map(TargetRelease::Flag)
            .or(settings.release.map(TargetRelease::Config))
            .unwrap_or(TargetRelease::Assumed);
        Self {
            id,
            config,
            inputs: settings.files.clone(),
            settings,
            target,
            is_what_if: false,
        }
    }

    pub fn release(&self) -> Release {
        self.target.checked_as(Release::KNOWN)
    }

    pub fn identity(&self) -> Identity<'_> {
        Identity {
            id: &self.id,
            name: self
                .config
                .name
                .at
                .replaced()
                .unwrap_or_else(|| Shown::new(&self.config.name)),
            release: self.release(),
            origin: self.target.provenance(Release::KNOWN),
            inputs: &self.inputs,
            is_what_if: self.is_what_if,
            installer: "openshift-install",
        }
    }

    pub fn site(&self) -> &Site {
        &self.settings.site
    }

    /// From `site.subnets`, else as the cloud's exports give them, else anywhere in the IPv4 machine networks.
    pub fn subnets(&self, control_plane: Option<Addresses>, compute: Option<Addresses>) -> Subnets {
        let all: Addresses = self
            .config
            .networking
            .machine
            .iter()
            .map(|cidr| cidr.trunc())
            .collect();
        let machines = if all.intersects(&Addresses::ipv4()) {
            all.and(&Addresses::ipv4())
        } else {
            all
        };
        let choose = |stated: &Option<Field<IpNet>>, found: Option<Addresses>| {
            stated
                .as_ref()
                .map(|cidr| cidr.value.into())
                .or(found)
                .unwrap_or(machines.clone())
        };
        Subnets {
            control_plane: choose(&self.site().control_plane_subnet, control_plane),
            compute: choose(&self.site().compute_subnet, compute),
        }
    }

    /// With no workers the control plane is schedulable, and hosts the routers.
    pub fn router_role(&self) -> Role {
        if self
            .config
            .compute
            .iter()
            .map(Pool::size)
            .any(|size| size > 0)
        {
            Role::Compute
        } else {
            Role::ControlPlane
        }
    }

    /// Everything that says where the nodes are, besides `machineNetwork`.
    pub fn node_addresses(&self) -> Vec<Field<IpNet>> {
        let premises = &self.config.platform.premises;
        let virtual_ips = premises
            .virtual_ips
            .iter()
            .filter(|_| !premises.own_balancer);
        let single = self
            .site()
            .hosts
            .values()
            .chain(virtual_ips)
            .map(|address| address.clone().map(IpNet::from));
        let assigned = premises
            .node_addresses
            .iter()
            .map(|address| address.clone().map(|own| IpNet::from(own.addr())));
        self.site()
            .subnets()
            .cloned()
            .chain(assigned)
            .chain(single)
            .collect()
    }
}
