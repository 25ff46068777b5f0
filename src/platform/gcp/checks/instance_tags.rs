use super::run_on_gcp;
use crate::checks::{Check, Run};
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Finding, Severity};
use crate::formats::install_config::Pool;
use crate::platform::gcp::cluster::GcpCluster;
use crate::platform::gcp::exports::resources::VmInstance;
use crate::platform::gcp::inputs::ClusterInstance;
use crate::platform::gcp::installer::{CLUSTER_API_SINCE, TERRAFORM_UNTIL};
use crate::platform::gcp::vms::role_tag;

pub const CHECK: Check = Check {
    id: "gcp-instance-tags",
    summary: "A running VM lacks one of its tags",
    explanation: "\
After an install, add the output of `gcloud compute instances list --format=json` to the inputs.
All of the cluster's VMs must be in the list, and each must have its pool's tags and its automatic
tag. The flows are then checked with the tags that the VMs really have.

A tag that you add with gcloud is lost when the machine is replaced, so correct the MachineSet or
the ControlPlaneMachineSet too.",
    run: Run::PlatformNetwork(|results| run_on_gcp(results, run)),
};

fn run(cluster: &GcpCluster) -> Vec<Finding> {
    let Some(instances) = &cluster.inputs().instances else {
        return Vec::new();
    };
    let config = &cluster.ocp4.config;
    if instances.is_empty() {
        let message = "the instance list has no VM of this cluster, so no tags were checked";
        let project = quote(&cluster.gcp.project);
        let help = format!("list the instances of project {project} after the install");
        return vec![Finding::error(&config.name.at, message, help)];
    }

    let mut findings: Vec<Finding> = instances
        .iter()
        .filter_map(|instance| missing_tags(cluster, instance))
        .collect();
    if let Some(finding) = missing_vms(&config.control_plane, Role::ControlPlane, instances) {
        findings.push(finding);
    }
    for pool in &config.compute {
        if let Some(finding) = missing_vms(pool, Role::Compute, instances) {
            findings.push(finding);
        }
    }
    findings
}

fn missing_tags(cluster: &GcpCluster, instance: &ClusterInstance) -> Option<Finding> {
    let ClusterInstance { role, vm } = instance;
    let release = installing_release(cluster, vm);
    let pool_tags = cluster.configured_tags(*role);

    let mut missing_tags = Vec::new();
    // Terraform does not give the pool's tags to the bootstrap VM.
    if *role != Role::Bootstrap || release >= CLUSTER_API_SINCE {
        missing_tags.extend(pool_tags.iter().map(ToString::to_string));
    }
    missing_tags.push(role_tag(*role, release, &cluster.inputs().infra_id));
    missing_tags.retain(|tag| !vm.tags.contains(tag));
    if missing_tags.is_empty() {
        return None;
    }

    let tags = prose::named("tag", missing_tags.iter().map(|tag| quote(tag)));
    let message = format!("the {role} VM {} lacks the {tags}", quote(&vm.name));
    let help = "add the tag with `gcloud compute instances add-tags`, and add it to the machine's \
                manifest so that a replacement VM gets it";
    Some(Finding::error(&vm.at, message, help).related(&pool_tags.at, "its pool's tags"))
}

/// The cluster may have been upgraded, so a VM's automatic tag is the best sign of whether
/// Terraform or Cluster API created it.
fn installing_release(cluster: &GcpCluster, vm: &VmInstance) -> Release {
    let infra_id = &cluster.inputs().infra_id;
    for release in [TERRAFORM_UNTIL, CLUSTER_API_SINCE] {
        let control_plane_tag = role_tag(Role::ControlPlane, release, infra_id);
        if vm.tags.contains(&control_plane_tag) {
            return release;
        }
    }
    cluster.ocp4.release()
}

fn missing_vms(pool: &Pool, role: Role, instances: &[ClusterInstance]) -> Option<Finding> {
    let listed = instances.iter().filter(|vm| vm.role == role).count();
    let replicas = pool.size();
    if listed as u128 >= replicas {
        return None;
    }

    let severity = if listed == 0 {
        Severity::Error
    } else {
        Severity::Warning
    };
    let message = format!(
        "the instance list has {listed} of the {replicas} {role} VMs, so the tags of the others \
         were not checked"
    );
    let help = "list the instances again, unfiltered, once the install has finished";
    Some(Finding::new(severity, &pool.replicas.at, message, help))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::CHECK;
    use crate::platform::gcp::testing::TAGGED;
    use crate::testing::Given;

    const WORKER: &str = "demo-x7k2p-worker-a-abcde";

    fn instance(name: &str, tags: &[&str]) -> Value {
        json!({"kind": "compute#instance", "name": name, "tags": {"items": tags}})
    }

    /// Three correctly tagged masters, one worker, and a bastion that is no node.
    fn with_worker_tags(worker_tags: &[&str]) -> Given {
        let master_tags = ["cp", "demo-x7k2p-control-plane"];
        let instances = json!([
            instance("demo-x7k2p-master-0", &master_tags),
            instance("demo-x7k2p-master-1", &master_tags),
            instance("demo-x7k2p-master-2", &master_tags),
            instance(WORKER, worker_tags),
            instance("demo-x7k2p-bastion", &[]),
        ]);
        let config = TAGGED.replace("name: worker", "name: worker, replicas: 1");
        CHECK
            .on(&config)
            .with_file("vms.json", &instances.to_string())
    }

    #[test]
    fn accepts_vms_that_have_all_their_tags() {
        with_worker_tags(&["worker", "demo-x7k2p-worker"]).passes();
    }

    #[test]
    fn reports_a_vm_without_its_pools_tag() {
        with_worker_tags(&["demo-x7k2p-worker"]).errs(WORKER, "lacks the tag `worker`");
    }

    #[test]
    fn reports_a_list_without_the_clusters_vms() {
        CHECK
            .on(TAGGED)
            .with_file("instances.json", "[]")
            .errs("metadata.name", "no VM");
    }
}
