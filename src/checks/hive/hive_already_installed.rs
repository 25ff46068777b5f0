use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "hive-already-installed",
    summary: "The ClusterDeployment is of a cluster that exists already",
    explanation: "\
With `installed: true`, Hive does not run the installer, and does not compare the ClusterDeployment with the
install-config. The install-config is still checked, as it may be used to build the cluster again.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(hive) = &cluster.hive else {
        return Vec::new();
    };
    let is_installed = &hive.deployment.is_installed;
    if !is_installed.value {
        return Vec::new();
    }
    vec![Finding::note(
        &is_installed.at,
        "the cluster exists already, so Hive does not install it from this install-config",
        "if this is a copy for a new cluster, remove `installed` and `clusterMetadata`",
    )]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::given;

    #[test]
    fn a_cluster_that_exists_gets_a_note_and_is_not_compared() {
        CHECK.on("").with_deployment("installed: false").passes();
        given("networking: {machineNetwork: [{cidr: 10.0.0.0/24}]}")
            .with_deployment("installed: true, clusterName: other, platform: {aws: {}}")
            .notes("spec.installed", "exists already");
    }
}
