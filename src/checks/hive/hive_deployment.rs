use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::FILE_NAME;
use crate::formats::template::holds_placeholder;

pub const CHECK: Check = Check {
    id: "hive-deployment",
    summary: "Hive cannot use the ClusterDeployment or its Secret",
    explanation: "\
A ClusterDeployment has either `provisioning`, with which Hive runs the installer, or `clusterInstallRef`, with which
the assisted installer does. The hub refuses one that has both.

Hive reads the install-config from the key `install-config.yaml` of the Secret, and from no other. Kustomize's
`secretGenerator` takes the file's name for the key, unless the entry is `install-config.yaml=FILE`.

`secretGenerator` also appends a hash to the Secret's name, unless `disableNameSuffixHash` is set. Kustomize does not
know that a ClusterDeployment refers to a Secret, unless `configurations` tells it so. This is a warning, as that may
be in a kustomization that was not read.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(hive) = cluster.hive_to_validate() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    if let Some(at) = &hive.deployment.cluster_install_ref {
        findings.push(Finding::error(
            at,
            "the ClusterDeployment has both `provisioning` and `clusterInstallRef`, so the hub \
             refuses it",
            "remove `clusterInstallRef` to install from the install-config, or else `provisioning`",
        ));
    }
    if let Some(key) = &hive.config_key
        && !key.is(FILE_NAME)
        && !holds_placeholder(key)
    {
        let message = format!(
            "the Secret holds the install-config under the key {}, so Hive does not find it",
            quote(key)
        );
        let help = format!(
            "name the key `{FILE_NAME}`; in `secretGenerator`, write `{FILE_NAME}=` before the path"
        );
        findings.push(Finding::error(&key.at, message, help));
    }
    if let Some(at) = &hive.hashed_secret_name {
        let message = format!(
            "Kustomize appends a hash to the Secret's name, and the ClusterDeployment still refers \
             to {}, so Hive does not find the install-config",
            quote(&hive.deployment.config_secret)
        );
        let help = "add `generatorOptions: {disableNameSuffixHash: true}` to the kustomization";
        findings.push(Finding::warning(at, message, help));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn only_one_installer_can_be_asked() {
        CHECK.on("").with_deployment("").passes();
        CHECK
            .on("")
            .with_deployment("clusterInstallRef: {name: demo}")
            .errs("spec.clusterInstallRef", "both");
    }
}
