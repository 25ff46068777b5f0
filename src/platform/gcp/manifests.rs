//! GCP's network tags, in every manifest that makes a VM.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::GcpNetwork;
use crate::cluster::role::Role;
use crate::flows::find_network;
use crate::output::manifests::plan::{ManifestPlan, field_mut};
use crate::platform::gcp::generated_manifests::MachineKind;
use crate::platform::gcp::user_tags;
use crate::project::Cluster;
use crate::source::paths;

pub fn add(plan: &mut ManifestPlan, subject: &Cluster) -> Result<()> {
    let Some(cluster) = subject.ocp4() else {
        return Ok(());
    };
    let Some(gcp) = cluster.config.platform.gcp() else {
        return Ok(());
    };
    let Some(deployment) = find_network::<GcpNetwork>(&subject.networks) else {
        return Ok(());
    };
    let path = |machine: &crate::platform::gcp::generated_manifests::MachineManifest| {
        paths::absolute(Path::new(&machine.tags.at.file.name))
    };
    let machines = Vec::from_iter(
        deployment
            .supplied
            .machines
            .iter()
            .filter(|machine| path(machine).starts_with(plan.dir)),
    );
    let is_automatic = |tag: &&String| tag.starts_with(deployment.supplied.id());
    for &machine in &machines {
        // The control plane's lists are compared in order, so all of them get what any of them has.
        let peers = machines.iter().filter(|other| {
            std::ptr::eq(**other, machine)
                || (machine.role != Role::Compute && other.role == Role::ControlPlane)
        });
        let (automatic, added): (Vec<_>, Vec<_>) = peers
            .flat_map(|peer| peer.tags.iter())
            .partition(is_automatic);
        let automatic = automatic
            .into_iter()
            .filter(|tag| machine.kind != MachineKind::GcpMachine || machine.tags.contains(tag));
        let mut seen = HashSet::new();
        let tags = Vec::from_iter(
            user_tags(cluster, gcp, machine.role)
                .iter()
                .map(|tag| &tag.value)
                .chain(added)
                .chain(automatic)
                .filter(|tag| seen.insert(*tag)),
        );
        plan.edit(path(machine), &machine.tags.at.file, |object| {
            if !tags.iter().copied().eq(machine.tags.iter()) {
                *field_mut(object, &machine.tags.at.path) = json!(tags);
            }
        })?;
    }
    Ok(())
}
