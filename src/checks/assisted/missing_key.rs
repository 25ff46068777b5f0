use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};

pub const CHECK: Check = Check {
    id: "cluster-instance-missing-field",
    summary: "A ClusterInstance lacks a field that the hub requires",
    explanation: "\
A ClusterInstance needs `clusterImageSetNameRef`, `pullSecretRef` and `templateRefs`. Each of its nodes needs
`hostName`, `bmcAddress`, `bmcCredentialsName`, `bootMACAddress` and `templateRefs`. The hub refuses the object without
them. The objects that these fields name may be kept elsewhere.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(install) = &cluster.hub_objects else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for missing in &install.missing_keys {
        let at = &missing.first_at;
        let block = &missing.block;
        let keys = || missing.keys.iter().map(|key| quote(key));
        let message = format!(
            "`{block}` has no {}, so the hub refuses the ClusterInstance",
            prose::or(keys())
        );
        let help = format!("add {}", prose::and(keys()));
        findings.push(Finding::error(at, message, help));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::objects::cluster_instance;

    #[test]
    fn a_node_gets_one_finding_for_all_that_it_lacks() {
        CHECK.on_objects(&cluster_instance("")).passes();
        let object = cluster_instance("nodes: [{hostName: a, templateRefs: [{name: t}]}]");
        CHECK.on_objects(&object).errs(
            "spec.nodes[0].bmcAddress",
            "`bmcAddress`, `bmcCredentialsName` or `bootMACAddress`",
        );
    }

    #[test]
    fn the_cluster_needs_templates() {
        CHECK
            .on_objects(&cluster_instance("templateRefs: []"))
            .errs("spec.templateRefs", "`spec` has no `templateRefs`");
    }
}
