use std::collections::{BTreeSet, HashSet};

use crate::checks::{Check, Run};
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::checks::on_gcp;
use crate::platform::gcp::generated_manifests::{MachineKind, MachineManifest};
use crate::platform::gcp::{automatic_tags, user_tags};

pub const CHECK: Check = Check {
    id: "gcp-manifest-tags",
    summary: "A machine manifest lacks a tag that it should have",
    explanation: "\
The Machine API gives a VM exactly the tags in its manifest. One that lacks the automatic tag is missed by the
installer's and the cloud controller's rules. From 4.17 the control plane's tags stand in three places: the GCPMachines,
the Machines and the ControlPlaneMachineSet. If they differ, machines are replaced, and the new ones may be cut off.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

fn run(
    on_gcp @ &OnGcp {
        cluster,
        gcp,
        deployment,
        ..
    }: &OnGcp,
) -> Vec<Finding> {
    let (machines, id) = (&deployment.supplied.machines, deployment.supplied.id());
    let of_masters = || {
        machines
            .iter()
            .filter(|machine| machine.role == Role::ControlPlane)
    };
    let mut seen = HashSet::new();
    let finding = |machine: &MachineManifest| {
        let automatic = automatic_tags(machine.role, cluster.release(), id)
            .into_iter()
            .take(usize::from(machine.kind != MachineKind::GcpMachine));
        let has_older =
            cluster.target.named().is_none() && machine.tags.contains(&format!("{id}-master"));
        let others = of_masters()
            .filter(|_| machine.role == Role::ControlPlane)
            .flat_map(|other| other.tags.iter())
            .filter(|tag| !tag.starts_with(id));
        let wanted = user_tags(cluster, gcp, machine.role)
            .iter()
            .map(ToString::to_string)
            .chain(others.cloned())
            .chain(automatic.filter(|_| !has_older));
        let missing: BTreeSet<_> = wanted
            .filter(|tag| !machine.tags.contains(tag))
            .map(|tag| quote(&tag))
            .collect();
        let message = format!(
            "{} lacks the tag {}, so rules that name it will miss its VMs",
            quote(&machine.name),
            prose::and(&missing)
        );
        let help = "add it; the control plane's tags must agree in the GCPMachines, the Machines and the ControlPlaneMachineSet";
        (!missing.is_empty() && seen.insert((machine.kind as u8, missing)))
            .then(|| Finding::warning(&machine.tags.at, message, help))
    };
    let missing = Vec::from_iter(machines.iter().filter_map(finding));
    if missing.is_empty() {
        disorder(machines)
            .into_iter()
            .chain(extra(on_gcp))
            .collect()
    } else {
        missing
    }
}

/// The ControlPlaneMachineSet compares its list with each Machine's, in order.
fn disorder(machines: &[MachineManifest]) -> Option<Finding> {
    let set = machines
        .iter()
        .find(|machine| machine.kind == MachineKind::ControlPlaneMachineSet)?;
    let odd = machines.iter().find(|machine| {
        machine.kind == MachineKind::Machine
            && machine.role == Role::ControlPlane
            && machine.tags.value != set.tags.value
    })?;
    let message = format!(
        "the tags of {} differ from the ControlPlaneMachineSet's, if only in order, so it will be replaced",
        quote(&odd.name)
    );
    Some(
        Finding::warning(
            &odd.tags.at,
            message,
            "write the same list in both; `shiftcheck manifests` does",
        )
        .related(&set.tags.at, "compared with this"),
    )
}

fn extra(
    &OnGcp {
        cluster,
        gcp,
        deployment,
        ..
    }: &OnGcp,
) -> Option<Finding> {
    deployment.supplied.machines.iter().find_map(|machine| {
        let is_planned = |tag: &String| {
            tag.starts_with(deployment.supplied.id())
                || user_tags(cluster, gcp, machine.role)
                    .iter()
                    .any(|own| own.is(tag))
        };
        let tag = machine.tags.iter().find(|tag| !is_planned(tag))?;
        Some(Finding::note(
            &machine.tags.at,
            format!(
                "{} has the tag {}, which the install-config does not give it",
                quote(&machine.name),
                quote(tag)
            ),
            "add it to the install-config too, or it is lost when the manifests are made again",
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::TAGGED;

    #[test]
    fn a_machine_set_lists_the_automatic_tag_itself() {
        let set = |tags| {
            format!(
                "kind: MachineSet\nmetadata: {{name: demo-x7k2p-gpu}}\nspec: {{template: {{spec: {{providerSpec: {{value: {{kind: GCPMachineProviderSpec, tags: {tags}}}}}}}}}}}"
            )
        };
        CHECK.on(TAGGED).beside("set.yaml", &set("[worker]")).warns(
            "spec.template.spec.providerSpec.value.tags",
            "`demo-x7k2p-worker`",
        );
        CHECK
            .on(TAGGED)
            .beside("set.yaml", &set("[worker, demo-x7k2p-worker]"))
            .passes();
    }
}
