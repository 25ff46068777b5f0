use std::fmt::Display;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::fleet::hive::DeployedPlatform;
use crate::formats::install_config::{PlatformBlock, PlatformFields};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "hive-platform-differs",
    summary: "The ClusterDeployment and the install-config disagree on the platform",
    explanation: "\
Before it runs the installer, Hive compares `spec.platform` with the install-config. On AWS, Azure, GCP, vSphere and
Nutanix, the install-config must have the same block. On the three clouds the region must be the same, and on Nutanix
the address and the port of Prism Central. If not, the install does not start.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(hive) = cluster.hive_to_validate() else {
        return Vec::new();
    };
    let Some(deployed) = &hive.deployment.platform else {
        return Vec::new();
    };
    // `platform-choice` reports an install-config that has no platform, or several.
    let Some(configured_kind) = cluster.config.known_platform() else {
        return Vec::new();
    };
    let configured = &cluster.config.platform;
    if deployed.kind.value == configured_kind {
        return compare_fields(deployed, configured);
    }
    let message = format!(
        "the ClusterDeployment is for `{}`, and the install-config for `{configured_kind}`, so Hive \
         does not start the install",
        deployed.kind
    );
    let finding = Finding::error(&deployed.kind.at, message, "name the same platform in both");
    let finding = finding.related(&configured.at, "the install-config's platform");
    vec![finding.whatever_the_values()]
}

fn compare_fields(deployed: &DeployedPlatform, configured: &PlatformBlock) -> Vec<Finding> {
    let region = match &configured.fields {
        PlatformFields::Aws(aws) => &aws.region,
        PlatformFields::Azure(azure) => &azure.region,
        PlatformFields::Gcp(gcp) => &gcp.region,
        PlatformFields::Nutanix(nutanix) => {
            let prism = &nutanix.prism_central.endpoint;
            let mut findings = Vec::new();
            findings.extend(compare(deployed.prism_address.as_ref(), &prism.address));
            findings.extend(compare(deployed.prism_port.as_ref(), &prism.port));
            return findings;
        }
        _ => return Vec::new(),
    };
    Vec::from_iter(compare(deployed.region.as_ref(), region))
}

fn compare<T: PartialEq + Display>(
    deployed: Option<&Field<T>>,
    configured: &Field<T>,
) -> Option<Finding> {
    let deployed = deployed?;
    // A value that the install-config lacks has a finding of its own.
    if deployed.value == configured.value || configured.at.absent {
        return None;
    }
    let message = format!(
        "`{}` is {} in the ClusterDeployment and {} in the install-config, so Hive does not start \
         the install",
        deployed.at.key(),
        quote(&deployed.to_string()),
        quote(&configured.to_string())
    );
    let finding = Finding::error(&deployed.at, message, "write the same value in both");
    Some(finding.related(&configured.at, "the install-config's value"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::nutanix::testing::working;

    #[test]
    fn the_platform_and_its_region_must_agree() {
        let deployed = |platform: &str| {
            CHECK
                .on("platform: {aws: {region: eu-west-1}}")
                .with_deployment(&format!("platform: {{{platform}}}"))
        };
        deployed("aws: {region: eu-west-1}").passes();
        deployed("aws: {region: '{{ region }}'}").passes();
        deployed("baremetal: {}").passes();
        deployed("aws: {region: eu-west-2}").errs("spec.platform.aws.region", "`eu-west-1`");
        deployed("gcp: {region: eu-west-1}").errs("spec.platform.gcp", "for `aws`");
    }

    #[test]
    fn a_placeholder_in_the_install_config_may_become_the_same_region() {
        CHECK
            .on("platform: {aws: {region: '${REGION}'}}")
            .with_deployment("platform: {aws: {region: eu-west-1}}")
            .passes();
    }

    #[test]
    fn prism_central_must_agree() {
        let deployed = |prism: &str| {
            let platform = format!("platform: {{nutanix: {{prismCentral: {{{prism}}}}}}}");
            CHECK.on(&working("")).with_deployment(&platform)
        };
        let path = "spec.platform.nutanix.prismCentral";
        deployed("port: 9440").passes();
        deployed("port: 443").errs(&format!("{path}.port"), "`9440`");
        deployed("address: other.example").errs(&format!("{path}.address"), "`other.example`");
    }
}
