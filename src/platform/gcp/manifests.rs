//! For the `manifests` command: writes the network tags into each manifest that creates VMs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::generated_manifests::{MachineKind, MachineManifest};
use super::inputs::GcpInputs;
use super::install_config::TagList;
use super::network::GcpNetwork;
use super::vms::configured_tags;
use crate::cluster::role::Role;
use crate::flows::find_network;
use crate::output::manifests::plan::{ManifestPlan, field_mut};
use crate::project::Cluster;
use crate::source::paths;

pub fn add_network_tags(plan: &mut ManifestPlan, cluster: &Cluster) -> Result<()> {
    let Some(ocp4) = cluster.ocp4() else {
        return Ok(());
    };
    let Some(gcp) = ocp4.config.platform.gcp() else {
        return Ok(());
    };
    let Some(network) = find_network::<GcpNetwork>(&cluster.networks) else {
        return Ok(());
    };

    let inputs = &network.inputs;
    let machines: Vec<&MachineManifest> = inputs
        .machines
        .iter()
        .filter(|machine| path_of(machine).starts_with(plan.dir))
        .collect();

    for &machine in &machines {
        let pool_tags = configured_tags(ocp4, gcp, machine.role);
        let tags = complete_tags(machine, &machines, pool_tags, inputs);
        let at = &machine.tags.at;
        plan.edit(path_of(machine), &at.file, |object| {
            if tags != machine.tags.value {
                *field_mut(object, &at.path) = json!(tags);
            }
        })?;
    }
    Ok(())
}

fn path_of(machine: &MachineManifest) -> PathBuf {
    paths::absolute(Path::new(&machine.tags.at.file.name))
}

/// The pool's tags from the install-config, then the tags that were added to a manifest by hand,
/// and then the automatic tags.
fn complete_tags(
    machine: &MachineManifest,
    machines: &[&MachineManifest],
    pool_tags: &TagList,
    inputs: &GcpInputs,
) -> Vec<String> {
    let mut tags: Vec<String> = pool_tags.iter().map(ToString::to_string).collect();
    let mut automatic_tags = Vec::new();
    for &other in machines {
        if !takes_tags_from(machine, other) {
            continue;
        }
        for tag in other.tags.iter() {
            if inputs.is_automatic_tag(tag) {
                automatic_tags.push(tag.clone());
            } else {
                tags.push(tag.clone());
            }
        }
    }

    // Cluster API adds the automatic tags itself, so a GCPMachine gets no new ones.
    if machine.kind == MachineKind::GcpMachine {
        automatic_tags.retain(|tag| machine.tags.contains(tag));
    }
    tags.extend(automatic_tags);

    let mut seen = HashSet::new();
    tags.retain(|tag| seen.insert(tag.clone()));
    tags
}

/// A control-plane machine is replaced if its tags differ from the ControlPlaneMachineSet's, even
/// in their order. So each of the control plane's manifests gets the tags of all the others.
fn takes_tags_from(machine: &MachineManifest, other: &MachineManifest) -> bool {
    let is_same_manifest = std::ptr::eq(machine, other);
    is_same_manifest || (machine.role != Role::Compute && other.role == Role::ControlPlane)
}
