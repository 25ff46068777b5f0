use super::scope;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::FeatureSet;

pub const CHECK: Check = Check {
    id: "agent-feature-set",
    summary: "An agent-based install has a `featureSet` before 4.20",
    explanation: "\
Until 4.19, `agent create image` refuses every `featureSet`, and so every setting that needs one. Remove it. A feature
set can still be turned on in the running cluster, in the FeatureGate named `cluster`.",
    run: Run::InstallConfig(|cluster| scope::if_agent_based(cluster, run)),
};

pub const FEATURE_SETS_SINCE: Release = Release(4, 20);

pub fn refuses_feature_sets(cluster: &Ocp4Cluster) -> bool {
    cluster.is_agent_based_from_install_config() && cluster.release() < FEATURE_SETS_SINCE
}

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let release = cluster.release();
    let name = &cluster.config.feature_set;
    // `feature-gates` reports a set that the release does not have.
    let exists = FeatureSet::from_name(name).is_some_and(|set| set.releases().contains(release));
    if !exists || !refuses_feature_sets(cluster) {
        return Vec::new();
    }
    let message = format!("an agent-based install of {release} cannot have a `featureSet`");
    let help = format!(
        "remove it, and turn the set on once the cluster is installed; it is accepted from \
         {FEATURE_SETS_SINCE}"
    );
    vec![Finding::rejected(&name.at, message, help)]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;

    #[test]
    fn a_feature_set_needs_4_20() {
        let given = || CHECK.on("featureSet: TechPreviewNoUpgrade");
        given().passes();
        given().by(Method::Agent).rejects("featureSet", "from 4.20");
        given().by(Method::Agent).at("4.20").passes();
    }
}
