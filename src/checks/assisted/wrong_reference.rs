use crate::checks::{Check, Run};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "assisted-wrong-reference",
    summary: "An AgentClusterInstall and its ClusterDeployment do not name each other",
    explanation: "\
An AgentClusterInstall names its ClusterDeployment in `clusterDeploymentRef`, and that names it in turn in
`clusterInstallRef`. If only one of the two is right, the hub looks for another object, and the install does not start.
The usual cause is a name that was left over from a copy. It is a warning, because that object may be kept elsewhere.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(install) = &cluster.hub_objects else {
        return Vec::new();
    };
    // The agent-based installer loads one object of each kind, and follows no reference.
    if cluster.method() == Method::Agent {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for reference in &install.wrong_references {
        let kind = reference.other_kind.name();
        let other_name = &reference.other_name;
        let message = format!(
            "`{}` names {}, but the {kind} that refers to this object is {}, so the hub does not \
             pair the two",
            reference.key,
            quote(&reference.written),
            quote(other_name)
        );
        let help = format!("write {}", quote(&format!("name: {other_name}")));
        let finding = Finding::warning(&reference.written.at, message, help);
        findings.push(finding.related(&other_name.at, format!("the {kind}")));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;
    use crate::testing::objects::agent_cluster_install;

    fn with_deployment(name: &str, install: &str) -> Given {
        CHECK.on_objects(&format!(
            "{}---\nkind: ClusterDeployment\nmetadata: {{name: {name}}}\n\
             spec: {{clusterInstallRef: {{name: {install}}}}}\n",
            agent_cluster_install("")
        ))
    }

    #[test]
    fn each_must_name_the_other() {
        with_deployment("demo", "demo").passes();
        with_deployment("demo", "old").warns(
            "ClusterDeployment[demo].spec.clusterInstallRef.name",
            "`name: demo`",
        );
        with_deployment("new", "demo").warns("spec.clusterDeploymentRef.name", "`name: new`");
    }

    #[test]
    fn a_placeholder_may_become_the_name() {
        with_deployment("demo", "'${NAME}'").passes();
        with_deployment("CLUSTER_NAME", "demo").passes();
    }
}
