mod subnets;

use super::on_azure;
use crate::checks::field_rules::{at_most, one_of, required};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::platform::azure::AzurePlatform;
use crate::platform::azure::install_config::{PUBLIC_CLOUD, STACK_CLOUD};

pub const CHECK: Check = Check {
    id: "azure-platform",
    summary: "A field of `platform.azure` is missing or conflicts with another",
    explanation: "\
- `region` is always required.
- `baseDomainResourceGroupName` is required unless `publish` is `Internal`.
- An existing VNet needs `virtualNetwork`, `networkResourceGroupName`, a control-plane subnet and
  a compute subnet.
- `armEndpoint` is required on Azure Stack. It and `clusterOSImage` are refused elsewhere.
- There may be at most 10 `userTags`. Only the public cloud supports them, and from 4.22 the
  US Government cloud.

From 4.21, `subnets` replaces `controlPlaneSubnet` and `computeSubnet`, which the installer appends
to it. Each entry has the role `control-plane` or `node`, and at most one is `control-plane`. No
name may repeat, so one subnet can no longer serve both roles.",
    run: Run::InstallConfig(|cluster| on_azure(cluster, run)),
};

const US_GOVERNMENT_CLOUD: &str = "AzureUSGovernmentCloud";
const CLOUDS: &[&str] = &[
    PUBLIC_CLOUD,
    US_GOVERNMENT_CLOUD,
    "AzureChinaCloud",
    "AzureGermanCloud",
    STACK_CLOUD,
];
const MAX_USER_TAGS: usize = 10;
const US_GOVERNMENT_TAGS_SINCE: Release = Release(4, 22);

fn run(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(required(&azure.region, "name a region, such as `eastus`"));
    findings.extend(check_base_domain_group(cluster, azure));
    if let Some(unknown_cloud) = one_of(&azure.cloud_name, CLOUDS) {
        findings.push(unknown_cloud);
    } else if cluster.config.knows(&azure.cloud_name.at.path) {
        findings.extend(check_azure_stack_fields(azure));
        findings.extend(check_user_tags(azure, cluster.release()));
    }
    findings.extend(subnets::check(cluster, azure));
    findings
}

fn check_base_domain_group(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Option<Finding> {
    let config = &cluster.config;
    let group = &azure.base_domain_group;
    if !group.is_empty() || config.is_internal() || config.is_unread(&config.publish.at) {
        return None;
    }
    let path = &group.at.path;
    let message = format!("`{path}` is required, unless `publish` is `Internal`");
    let help = "name the resource group that holds the public DNS zone of `baseDomain`";
    Some(Finding::rejected(&group.at, message, help))
}

fn check_azure_stack_fields(azure: &AzurePlatform) -> Vec<Finding> {
    let mut findings = Vec::new();
    if azure.is_stack() {
        let help = "write the URL of your Azure Stack's Resource Manager";
        findings.extend(required(&azure.arm_endpoint, help));
        return findings;
    }
    for field in [&azure.arm_endpoint, &azure.cluster_os_image] {
        if !field.is_empty() {
            let message = format!("`{}` is for Azure Stack only", field.at.key());
            let help = "remove it, or write `cloudName: AzureStackCloud`";
            findings.push(Finding::rejected(&field.at, message, help));
        }
    }
    findings
}

fn check_user_tags(azure: &AzurePlatform, release: Release) -> Option<Finding> {
    let cloud = azure.cloud();
    let supports_tags = match cloud {
        PUBLIC_CLOUD => true,
        US_GOVERNMENT_CLOUD => release >= US_GOVERNMENT_TAGS_SINCE,
        _ => false,
    };
    if supports_tags || azure.user_tags.is_empty() {
        return at_most(&azure.user_tags, MAX_USER_TAGS);
    }
    let message = format!("{release} does not support `userTags` on `{cloud}`");
    let finding = Finding::rejected(&azure.user_tags.at, message, "remove the tags");
    Some(finding.whatever_the_values())
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::{PRIVATE, platform};

    const TAGS: &str = "platform.azure.userTags";

    #[test]
    fn a_public_cluster_needs_the_resource_group_of_its_base_domain() {
        CHECK
            .on(&PRIVATE.replace("Internal", "External"))
            .rejects("platform.azure.baseDomainResourceGroupName", "unless");
    }

    #[test]
    fn a_misspelt_cloud_gives_one_finding() {
        CHECK
            .on(&platform("cloudName: azureStackCloud, armEndpoint: a"))
            .rejects("platform.azure.cloudName", "did you mean");
    }

    #[test]
    fn only_azure_stack_has_an_arm_endpoint() {
        let path = "platform.azure.armEndpoint";
        CHECK.on(&platform("armEndpoint: a")).rejects(path, "only");
        CHECK
            .on(&platform("cloudName: AzureStackCloud"))
            .rejects(path, "required");
    }

    #[test]
    fn the_us_government_cloud_has_tags_from_4_22() {
        let config = platform("cloudName: AzureUSGovernmentCloud, userTags: {a: b}");
        CHECK.on(&config).at("4.21").rejects(TAGS, "not support");
        CHECK.on(&config).at("4.22").passes();
    }

    #[test]
    fn there_are_at_most_ten_tags() {
        let tags: String = (0..10).map(|number| format!("k{number}: v, ")).collect();
        let with = |tags: &str| CHECK.on(&platform(&format!("userTags: {{{tags}}}")));
        with(&tags).passes();
        with(&format!("{tags}more: v")).rejects(TAGS, "at most 10");
    }
}
