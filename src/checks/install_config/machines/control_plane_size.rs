use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::{Finding, prose};
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "control-plane-size",
    summary: "The control plane has a size that cannot work",
    explanation: "\
`controlPlane.replicas` must be at least 1. Exactly 2 cannot keep etcd's quorum through the loss of a node, so from
4.19 the installer requires two fencing credentials or an `arbiter` pool with it. On 4.19 both need a `featureSet`.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let replicas = &config.control_plane.replicas;
    let fencing_credentials = &config.control_plane.fencing_credentials;

    if replicas.value <= 0 {
        return vec![Finding::rejected(
            &replicas.at,
            "the control plane needs at least one replica",
            "write `replicas: 3`, or 1 for a single node",
        )];
    }
    if replicas.value == 2 && cluster.release() < Release::BASELINE {
        return vec![Finding::warning(
            &replicas.at,
            "with two control plane nodes, etcd stops when either node fails",
            "write `replicas: 3`",
        )];
    }
    let lacks_arbiter = config.arbiter.is_none() && config.knows("arbiter");
    if replicas.value == 2 && lacks_arbiter && fencing_credentials.value != 2 {
        let message = format!(
            "two control plane nodes need two fencing credentials or an arbiter, and this has {}",
            prose::count(fencing_credentials.value, "credential")
        );
        let help = "write `replicas: 3`, or add the fencing credentials or an `arbiter` pool";
        let finding = Finding::rejected(&fencing_credentials.at, message, help);
        return vec![finding.related(&replicas.at, "set here")];
    }
    if let Some(at) = arbiter_or_fencing(cluster)
        && cluster.release() == Release::BASELINE
        && config.feature_set.is_empty()
        && config.knows(&config.feature_set.at.path)
    {
        return vec![Finding::rejected(
            at,
            "on 4.19, fencing and arbiter nodes are behind a feature gate",
            "set a `featureSet` that turns it on, or use three replicas",
        )];
    }
    Vec::new()
}

/// Where the install-config sets an arbiter or fencing, the two features for two-node clusters.
fn arbiter_or_fencing(cluster: &Ocp4Cluster) -> Option<&Location> {
    if let Some(arbiter) = &cluster.config.arbiter {
        return Some(&arbiter.at);
    }
    let fencing_credentials = &cluster.config.control_plane.fencing_credentials;
    if fencing_credentials.value > 0 {
        return Some(&fencing_credentials.at);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn two_nodes_need_fencing_or_an_arbiter() {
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
