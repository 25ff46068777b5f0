//! Works out the network tags and the service account that each VM gets.

use std::collections::BTreeSet;

use super::generated_manifests::{MachineKind, MachineManifest};
use super::inputs::GcpInputs;
use super::install_config::{GcpPlatform, GcpPool, TagList};
use super::installer::{CLUSTER_API_SINCE, LIMITED_SERVICE_ACCOUNT_UNTIL};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::flows::{ANY_VM, Vm};
use crate::net::Names;

impl Vm {
    /// Every name by which a firewall rule can select this VM.
    pub fn tags_and_account(&self) -> Names {
        let names = self.tags.iter().chain(&self.account).map(String::as_str);
        Names::exactly(names.chain([ANY_VM]))
    }
}

/// The distinct VMs of `role`. The best source is the list of running instances, then the machine
/// manifests, and then the install-config.
pub fn of_role(
    cluster: &Ocp4Cluster,
    gcp: &GcpPlatform,
    release: Release,
    role: Role,
    inputs: &GcpInputs,
) -> Vec<Vm> {
    let mut vms = running_vms(inputs, role);
    // The bootstrap VM is deleted after the install, and its flows must not fail the cluster then.
    if vms.is_empty() && role == Role::Bootstrap {
        vms = running_vms(inputs, Role::ControlPlane);
    }
    if !vms.is_empty() {
        return vms.into_iter().collect();
    }

    let configured_vm = from_install_config(cluster, gcp, release, role, &inputs.infra_id);
    let mut manifests_describe_first_vms = false;
    for machine in &inputs.machines {
        let is_unused = machine.kind == MachineKind::GcpMachine && release < CLUSTER_API_SINCE;
        if machine.role != role || is_unused {
            continue;
        }
        vms.insert(from_manifest(machine, &configured_vm, &inputs.infra_id));
        // A ControlPlaneMachineSet describes only the VMs that replace the first ones.
        if machine.kind != MachineKind::ControlPlaneMachineSet {
            manifests_describe_first_vms = true;
        }
    }
    if !manifests_describe_first_vms {
        vms.insert(configured_vm);
    }
    vms.into_iter().collect()
}

fn running_vms(inputs: &GcpInputs, role: Role) -> BTreeSet<Vm> {
    let mut vms = BTreeSet::new();
    for instance in inputs.instances.iter().flatten() {
        if instance.role == role {
            vms.insert(Vm {
                tags: instance.vm.tags.clone(),
                account: instance.vm.service_account.clone(),
            });
        }
    }
    vms
}

fn from_manifest(machine: &MachineManifest, configured_vm: &Vm, infra_id: &str) -> Vm {
    let mut tags = machine.tags.value.clone();
    if machine.kind == MachineKind::GcpMachine {
        tags.extend(automatic_tags(machine.role, CLUSTER_API_SINCE, infra_id));
    }
    let account = match &machine.service_account {
        Some(account) => Some(account.clone()),
        None => configured_vm.account.clone(),
    };
    Vm { tags, account }
}

fn from_install_config(
    cluster: &Ocp4Cluster,
    gcp: &GcpPlatform,
    release: Release,
    role: Role,
    infra_id: &str,
) -> Vm {
    let automatic_tags = automatic_tags(role, release, infra_id);
    // Terraform gives the bootstrap VM no tags from the install-config, and no service account.
    if role == Role::Bootstrap && release < CLUSTER_API_SINCE {
        return Vm {
            tags: automatic_tags,
            account: None,
        };
    }

    let pool = pool_of(cluster, role);
    let mut tags: Vec<String> = gcp.tags_of(pool).iter().map(ToString::to_string).collect();
    tags.extend(automatic_tags);

    let uses_configured_account = release > LIMITED_SERVICE_ACCOUNT_UNTIL
        || (role == Role::ControlPlane && gcp.is_shared_vpc());
    let account = match gcp.service_account_of(pool) {
        Some(account) if uses_configured_account => account.to_string(),
        _ => default_service_account(gcp, role, infra_id),
    };
    Vm {
        tags,
        account: Some(account),
    }
}

fn default_service_account(gcp: &GcpPlatform, role: Role, infra_id: &str) -> String {
    let letter = match role {
        Role::Bootstrap | Role::ControlPlane => "m",
        Role::Compute => "w",
    };
    let project = &gcp.project;
    format!("{infra_id}-{letter}@{project}.iam.gserviceaccount.com")
}

/// The list of network tags in the install-config that applies to `role`. Up to 4.16 the bootstrap
/// VM does not get these tags.
pub fn configured_tags<'a>(
    cluster: &'a Ocp4Cluster,
    gcp: &'a GcpPlatform,
    role: Role,
) -> &'a TagList {
    gcp.tags_of(pool_of(cluster, role))
}

/// The tags that the installer adds by itself.
pub fn automatic_tags(role: Role, release: Release, infra_id: &str) -> Vec<String> {
    let mut tags = vec![role_tag(role, release, infra_id)];
    if role != Role::Compute && release >= CLUSTER_API_SINCE {
        tags.push(infra_id.to_owned());
    } else if role == Role::Bootstrap {
        tags.push(format!("{infra_id}-bootstrap"));
    }
    tags
}

/// The automatic tag by which the installer's firewall rules select the VMs of `role`.
pub fn role_tag(role: Role, release: Release, infra_id: &str) -> String {
    if role == Role::Compute {
        format!("{infra_id}-worker")
    } else if release >= CLUSTER_API_SINCE {
        format!("{infra_id}-control-plane")
    } else {
        format!("{infra_id}-master")
    }
}

/// The bootstrap VM has no pool of its own, and uses the control plane's.
fn pool_of(cluster: &Ocp4Cluster, role: Role) -> &GcpPool {
    let config = &cluster.config;
    if role == Role::Compute
        && let Some(workers) = config.compute.iter().find(|pool| pool.name.is("worker"))
    {
        return &workers.gcp;
    }
    &config.control_plane.gcp
}
