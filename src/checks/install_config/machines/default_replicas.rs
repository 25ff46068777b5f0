use crate::checks::{Check, Run};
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
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(workers) = config
        .compute
        .iter()
        .find(|pool| pool.name.is("worker") && pool.replicas.at.absent)
    else {
        return Vec::new();
    };
    let help = "state the number, even if it is 0:\ncompute:\n- name: worker\n  replicas: 0";
    if config.control_plane.replicas.value == 1 {
        let finding = Finding::warning(
            &workers.replicas.at,
            "this single control plane node gets three workers by default",
            help,
        );
        vec![finding.related(&config.control_plane.replicas.at, "a single node")]
    } else if let Some(list) = &config.empty_compute {
        vec![Finding::warning(
            list,
            "an empty `compute` list gets three workers by default",
            help,
        )]
    } else {
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn finds_the_surprise() {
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
