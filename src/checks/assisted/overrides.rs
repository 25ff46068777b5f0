use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "assisted-override-key",
    summary: "The install-config overrides have a key that the hub refuses",
    explanation: "\
The assisted service reads the overrides into an install-config of its own, which has fewer keys than the installer's,
and refuses any other. Under `networking` it has only `networkType` and the three lists of networks, so
`ovnKubernetesConfig` and `clusterNetworkMTU` are refused. Set those in an extra manifest.",
    run: Run::Reading(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(install) = &cluster.hub_objects else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for unknown in &install.unknown_override_keys {
        let message = format!(
            "the install-config overrides cannot have {}, so the install does not start",
            quote(&unknown.at.path)
        );
        let help = match unknown.meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "remove it, and make the setting in an extra manifest".to_owned(),
        };
        findings.push(Finding::error(&unknown.at, message, help));
    }
    findings
}

#[cfg(test)]
mod tests {
    use crate::testing::objects::{cluster_instance, given_objects};

    fn overrides(json: &str) -> crate::testing::Given {
        let line = format!("installConfigOverrides: '{json}'");
        given_objects(&cluster_instance(&line))
    }

    #[test]
    fn a_key_of_the_installers_may_be_unknown_to_the_hub() {
        overrides(r#"{"networking":{"ovnKubernetesConfig":{}}}"#)
            .errs("networking.ovnKubernetesConfig", "extra manifest");
        overrides(r#"{"publish":"Internal"}"#).errs("publish", "cannot have");
        overrides(r#"{"capabilites":{}}"#).errs("capabilites", "`capabilities`?");
        overrides(r#"{"FIPS":false,"controlPlane":{"hyperthreading":"Disabled"}}"#).passes();
    }

    #[test]
    fn the_other_checks_see_the_overridden_values() {
        overrides(r#"{"networking":{"serviceNetwork":["192.168.0.0/16"]}}"#)
            .errs("networking.serviceNetwork[0]", "overlaps");
        overrides(r#"{"capabilities":{"baselineCapabilitySet":"None"}}"#)
            .errs("capabilities", "`Ingress`");
    }
}
