use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::{Finding, prose};

pub const CHECK: Check = Check {
    id: "control-plane-size",
    summary: "The control plane has a size that cannot work",
    explanation: "\
`controlPlane.replicas` must be at least 1. Exactly 2 cannot keep etcd's quorum through the loss of a node, so from
4.19 the installer wants two fencing credentials or an `arbiter` pool with it. On 4.19 both need a `featureSet`.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let (replicas, fencing) = (
        &config.control_plane.replicas,
        &config.control_plane.fencing_credentials,
    );
    let two_node = config
        .arbiter
        .as_ref()
        .map(|arbiter| &arbiter.at)
        .or(Some(&fencing.at).filter(|_| fencing.value > 0));
    let finding = match (replicas.value, two_node) {
        (..=0, _) => Finding::rejected(
            &replicas.at,
            "the control plane needs at least one replica",
            "write `replicas: 3`, or 1 for a single node",
        ),
        (2, _) if cluster.release() < Release::BASELINE => Finding::warning(
            &replicas.at,
            "with two control plane nodes, etcd stops when either does",
            "write `replicas: 3`",
        ),
        (2, _) if config.arbiter.is_none() && fencing.value != 2 => {
            let message = format!(
                "two control plane nodes need two fencing credentials or an arbiter, and this has {}",
                prose::count(fencing.value, "credential")
            );
            Finding::rejected(
                &fencing.at,
                message,
                "write `replicas: 3`, or add one of the two",
            )
            .related(&replicas.at, "set here")
        }
        (_, Some(at))
            if cluster.release() == Release::BASELINE && config.feature_set.is_empty() =>
        {
            Finding::rejected(
                at,
                "on 4.19, fencing and arbiter nodes are behind a feature gate",
                "set a `featureSet` that turns it on, or use three replicas",
            )
        }
        _ => return Vec::new(),
    };
    vec![finding]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn two_nodes_need_help() {
        CHECK
            .on("controlPlane: {replicas: 2}")
            .rejects("controlPlane.fencing.credentials", "fencing");
        CHECK
            .on("controlPlane: {replicas: 2}")
            .at("4.16")
            .warns("controlPlane.replicas", "etcd");
        let arbiter = "controlPlane: {replicas: 2}\narbiter: {name: arbiter, replicas: 1}";
        CHECK.on(arbiter).rejects("arbiter", "feature gate");
        CHECK.on(arbiter).at("4.21").passes();
    }
}
