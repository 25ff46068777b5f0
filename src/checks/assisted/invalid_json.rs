use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "assisted-invalid-json",
    summary: "A string that the hub reads as JSON is not JSON",
    explanation: "\
The install-config overrides are JSON in a string, and so are `ignitionConfigOverride` in an InfraEnv or a
ClusterInstance, and a node's `installerArgs`. YAML is not accepted there, and nor is a trailing comma. Put the JSON in
single quotes, so that its own double quotes need no backslashes.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(install) = &cluster.hub_objects else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for character in &install.invalid_json {
        let message = format!(
            "`{}` is not valid JSON, so the install does not start; reading stopped at character \
             {character}",
            character.at.path
        );
        let help = "write JSON in single quotes, with double quotes around each key";
        findings.push(Finding::error(&character.at, message, help));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::objects::{INFRA_ENV, agent_cluster_install, cluster_instance};

    #[test]
    fn an_infra_envs_ignition_is_json_too() {
        let objects = agent_cluster_install("") + INFRA_ENV + "  ignitionConfigOverride: 'a: b'";
        CHECK.on_objects(&objects).errs(
            "InfraEnv[demo].spec.ignitionConfigOverride",
            "not valid JSON",
        );
    }

    #[test]
    fn yaml_is_not_json_and_a_placeholder_may_become_it() {
        let overrides = |text| {
            let line = format!("installConfigOverrides: '{text}'");
            CHECK.on_objects(&cluster_instance(&line))
        };
        overrides(r#"{"fips": true}"#).passes();
        overrides("${OVERRIDES}").passes();
        overrides("{fips: true}").errs("spec.installConfigOverrides", "character 2");
    }
}
