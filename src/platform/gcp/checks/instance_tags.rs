use crate::checks::{Check, Run};
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Finding, Severity};
use crate::platform::gcp::OnGcp;
use crate::platform::gcp::checks::on_gcp;
use crate::platform::gcp::{CLUSTER_API, Instance, automatic_tags, user_tags};

pub const CHECK: Check = Check {
    id: "gcp-instance-tags",
    summary: "A running VM lacks one of its tags",
    explanation: "\
After an install, add `gcloud compute instances list --format=json` to the inputs. Each of the cluster's VMs must carry
its pool's tags and its automatic one, and the list must hold the VMs. The flows are then judged with the tags that the
VMs really have.

A tag added with gcloud is lost when the machine is replaced, so correct the MachineSet or ControlPlaneMachineSet too.",
    run: Run::PlatformNetwork(|results| on_gcp(results, run)),
};

fn run(
    &OnGcp {
        cluster,
        gcp,
        deployment,
        ..
    }: &OnGcp,
) -> Vec<Finding> {
    let Some(instances) = &deployment.supplied.instances else {
        return Vec::new();
    };
    let (config, id) = (&cluster.config, deployment.supplied.id());
    if instances.is_empty() {
        let help = format!(
            "list the instances of project {}, after the install",
            quote(&gcp.project)
        );
        return vec![Finding::error(
            &config.name.at,
            "the list of instances holds no VM of this cluster, so no tag was confirmed",
            help,
        )];
    }
    let untagged = instances.iter().filter_map(|(role, Instance { name, at, tags, .. })| {
        // The VMs say for themselves which kind of installer made them; the cluster may have been upgraded since.
        let is_older = tags.contains(&format!("{id}-master")) || (cluster.release() < CLUSTER_API && !tags.contains(&format!("{id}-control-plane")));
        let list = user_tags(cluster, gcp, *role);
        let user = list.iter().filter(|_| !is_older || *role != Role::Bootstrap).map(ToString::to_string);
        let automatic = automatic_tags(*role, if is_older { Release::OLDEST } else { CLUSTER_API }, id).into_iter().take(1);
        let missing = prose::and(user.chain(automatic).filter(|tag| !tags.contains(tag)).map(|tag| quote(&tag)));
        let message = format!("the {role} VM {} lacks the tag {missing}", quote(name));
        let help = "add it with `gcloud compute instances add-tags`, and to the machine's manifest so that a replacement gets it";
        (!missing.is_empty()).then(|| Finding::error(at, message, help).related(&list.at, "its pool's tags"))
    });
    let pools = [(Role::ControlPlane, &config.control_plane)]
        .into_iter()
        .chain(config.compute.iter().map(|pool| (Role::Compute, pool)));
    let short = pools.filter_map(|(role, pool)| {
        let count = instances.iter().filter(|(own, _)| *own == role).count();
        let message = format!(
            "the list of instances holds {count} of the {} {role} VMs, so the others' tags were not confirmed",
            pool.size()
        );
        ((count as u128) < pool.size()).then(|| {
            Finding::new(
                if count == 0 { Severity::Error } else { Severity::Warning },
                &pool.replicas.at,
                message,
                "list the instances again, unfiltered, once the install has finished",
            )
        })
    });
    untagged.chain(short).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::TAGGED;

    fn with(worker_tags: &[&str]) -> crate::testing::Given {
        let vm = |name: String, tags: &[&str]| serde_json::json!({"kind": "compute#instance", "name": name, "tags": {"items": tags}});
        let masters = (0..3).map(|i| {
            vm(
                format!("demo-x7k2p-master-{i}"),
                &["cp", "demo-x7k2p-control-plane"],
            )
        });
        let others = [
            vm("demo-x7k2p-worker-a-abcde".into(), worker_tags),
            vm("demo-x7k2p-bastion".into(), &[]),
        ];
        CHECK
            .on(&TAGGED.replace("name: worker", "name: worker, replicas: 1"))
            .beside(
                "vms.json",
                &serde_json::Value::from_iter(masters.chain(others)).to_string(),
            )
    }

    #[test]
    fn confirms_every_vm() {
        with(&["worker", "demo-x7k2p-worker"]).passes();
        with(&["demo-x7k2p-worker"]).errs("demo-x7k2p-worker-a-abcde", "lacks the tag `worker`");
        CHECK
            .on(TAGGED)
            .beside("instances.json", "[]")
            .errs("metadata.name", "no VM");
    }
}
