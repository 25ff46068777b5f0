use crate::checks::{Check, Run};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "default-replicas",
    summary: "Three workers are added that were probably not meant",
    explanation: "\
Leaving `compute` out, or writing `compute: []`, does not mean no workers: the installer adds a `worker` pool of
three. Beside a single control plane node, or an empty list, that is seldom the intention. For no workers write:

```yaml
compute:
- name: worker
  replicas: 0
```",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(workers) = config
        .compute
        .iter()
        .find(|pool| pool.has_default_workers())
    else {
        return Vec::new();
    };
    if !config.knows_size_of(workers) {
        return Vec::new();
    }
    let help = "state the number, even if it is 0:\ncompute:\n- name: worker\n  replicas: 0";

    let control_plane_replicas = &config.control_plane.replicas;
    if control_plane_replicas.value == 1 {
        // `agent-topology` reports that the installer refuses them.
        if cluster.method() == Method::Agent {
            return Vec::new();
        }
        let message = "this single control plane node gets three workers by default";
        let finding = Finding::warning(&workers.replicas.at, message, help);
        return vec![finding.related(&control_plane_replicas.at, "a single node")];
    }
    if let Some(at) = &config.empty_compute {
        let message = "an empty `compute` list gets three workers by default";
        return vec![Finding::warning(at, message, help)];
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn warns_of_default_workers_with_a_single_node_or_an_empty_list() {
        CHECK
            .on("controlPlane: {replicas: 1}")
            .warns("compute[0].replicas", "three workers");
        CHECK.on("compute: []").warns("compute", "three workers");
        CHECK
            .on("controlPlane: {replicas: 1}\ncompute: [{name: worker, replicas: 0}]")
            .passes();
        CHECK.on("").passes();
    }
}
