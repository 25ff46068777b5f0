use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "hive-name-differs",
    summary: "The ClusterDeployment and the install-config name different clusters",
    explanation: "\
Hive does not compare `clusterName` and `baseDomain` with the install-config, and the installer goes by the
install-config alone. What a difference does to the hub's view of the cluster is not confirmed. It usually shows that
one of the two files was copied from another cluster.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(hive) = cluster.hive_to_validate() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    if let Some(name) = &hive.deployment.cluster_name {
        findings.extend(compare(name, &cluster.config.name));
    }
    if let Some(domain) = &hive.deployment.base_domain {
        findings.extend(compare(domain, &cluster.config.base_domain));
    }
    findings
}

fn compare(deployed: &Field<String>, configured: &Field<String>) -> Option<Finding> {
    let is_same = deployed
        .trim_end_matches('.')
        .eq_ignore_ascii_case(configured.trim_end_matches('.'));
    // An empty value in the install-config has a finding of its own.
    if is_same || configured.is_empty() {
        return None;
    }
    let message = format!(
        "`{}` is {}, and the install-config has {}, so the hub may look for the cluster under \
         another name than it gets",
        deployed.at.key(),
        quote(deployed),
        quote(configured)
    );
    let finding = Finding::warning(&deployed.at, message, "write the same value in both");
    Some(finding.related(&configured.at, "the installer uses this"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn a_difference_is_only_a_warning() {
        let deployed = |spec| CHECK.on("").with_deployment(spec);
        deployed("clusterName: demo, baseDomain: example.com.").passes();
        deployed("clusterName: prod").warns("spec.clusterName", "`demo`");
        deployed("baseDomain: corp.example").warns("spec.baseDomain", "`example.com`");
    }

    #[test]
    fn a_placeholder_may_become_the_same_name() {
        CHECK
            .on("")
            .with_deployment("baseDomain: BASE_DOMAIN")
            .passes();
        CHECK.on("").with_deployment("clusterName: '${N}'").passes();
        CHECK
            .on("metadata: {name: '${NAME}'}")
            .with_deployment("clusterName: prod")
            .passes();
    }
}
