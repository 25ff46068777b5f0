//! The tags and the service account that each VM really gets.

use super::installer::CLUSTER_API;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::flows::Vm;
use crate::net::Names;
use crate::platform::gcp::generated_manifests::{MachineKind, MachineManifest};
use crate::platform::gcp::{GcpPlatform, GcpPool};
use crate::source::Field;

/// Carried by every VM of the network, for the policy rules that ask no more than that. No tag can be spelt so.
pub(super) const ANY_VM: &str = "<a VM of the network>";

impl Vm {
    pub fn symbols(&self) -> Names {
        Names::exactly(
            self.tags
                .iter()
                .chain(&self.account)
                .map(String::as_str)
                .chain([ANY_VM]),
        )
    }

    pub(super) fn planned(
        cluster: &Ocp4Cluster,
        gcp: &GcpPlatform,
        role: Role,
        release: Release,
        id: &str,
    ) -> Self {
        let automatic = automatic_tags(role, release, id);
        if role == Role::Bootstrap && release < CLUSTER_API {
            return Self {
                tags: automatic,
                account: None,
            };
        }
        // At first the field counted only for the control plane of a shared VPC.
        let counts =
            release > Release(4, 15) || (role == Role::ControlPlane && gcp.is_shared_vpc());
        let named = pool(cluster, role)
            .account
            .given()
            .or(gcp.defaults.account.given())
            .filter(|_| counts);
        let default = || {
            format!(
                "{id}-{}@{}.iam.gserviceaccount.com",
                if role == Role::Compute { "w" } else { "m" },
                gcp.project
            )
        };
        Self {
            tags: user_tags(cluster, gcp, role)
                .iter()
                .map(ToString::to_string)
                .chain(automatic)
                .collect(),
            account: Some(named.map_or_else(default, ToString::to_string)),
        }
    }

    pub(super) fn described(machine: &MachineManifest, planned: &Self, id: &str) -> Self {
        let added = (machine.kind == MachineKind::GcpMachine)
            .then(|| automatic_tags(machine.role, CLUSTER_API, id));
        let tags = machine
            .tags
            .iter()
            .cloned()
            .chain(added.into_iter().flatten())
            .collect();
        Self {
            tags,
            account: machine.account.clone().or(planned.account.clone()),
        }
    }
}

/// The list in the install-config that applies to `role`. Up to 4.16, the bootstrap VM is not given it.
pub fn user_tags<'a>(
    cluster: &'a Ocp4Cluster,
    gcp: &'a GcpPlatform,
    role: Role,
) -> &'a Field<Vec<Field<String>>> {
    gcp.tags_of(pool(cluster, role))
}

pub fn automatic_tags(role: Role, release: Release, id: &str) -> Vec<String> {
    let endings: &[&str] = match role {
        Role::Compute => &["-worker"],
        _ if release >= CLUSTER_API => &["-control-plane", ""],
        Role::ControlPlane => &["-master"],
        Role::Bootstrap => &["-master", "-bootstrap"],
    };
    endings
        .iter()
        .map(|ending| format!("{id}{ending}"))
        .collect()
}

fn pool(cluster: &Ocp4Cluster, role: Role) -> &GcpPool {
    let worker = cluster
        .config
        .compute
        .iter()
        .find(|pool| role == Role::Compute && pool.name.is("worker"));
    &worker.unwrap_or(&cluster.config.control_plane).gcp
}
