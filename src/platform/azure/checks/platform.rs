use std::collections::HashSet;

use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::azure::AzurePlatform;
use crate::platform::azure::install_config::{CONTROL_PLANE_ROLE, NODE_ROLE, PUBLIC_CLOUD};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "azure-platform",
    summary: "A field of `platform.azure` is missing or conflicts with another",
    explanation: "\
- `region` is always required.
- `baseDomainResourceGroupName` is required unless `publish` is `Internal`.
- An existing VNet needs `virtualNetwork`, `networkResourceGroupName`, a control-plane subnet and
  a compute subnet.
- `armEndpoint` is required on Azure Stack, and refused elsewhere.
- Only the public cloud supports `userTags`, and it allows at most 10.

`subnets` replaces `controlPlaneSubnet` and `computeSubnet`. Each entry has the role
`control-plane` or `node`, and at most one is `control-plane`. Releases up to 4.19 ignore
`subnets`. It is not confirmed which later release introduced it.",
    run: Run::InstallConfig(run),
};

const CLOUDS: &[&str] = &[
    PUBLIC_CLOUD,
    "AzureUSGovernmentCloud",
    "AzureChinaCloud",
    "AzureGermanCloud",
    "AzureStackCloud",
];
/// In the public cloud. The other clouds take none.
const MAX_USER_TAGS: usize = 10;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(azure) = cluster.config.platform.azure() else {
        return Vec::new();
    };
    let mut findings = Vec::from_iter(one_of(&azure.cloud_name, CLOUDS));
    findings.extend(check_required_fields(cluster, azure));
    if cluster.config.knows(&azure.cloud_name.at.path) {
        if !cluster.config.platform.is_azure_stack() {
            findings.extend(check_azure_stack_fields(azure));
        }
        findings.extend(check_user_tags(azure));
    }
    if let Some(finding) = check_existing_vnet(azure) {
        findings.push(finding);
    }
    findings.extend(check_subnet_list(cluster, azure));
    findings
}

fn check_required_fields(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    let config = &cluster.config;
    let mut findings = Vec::new();
    if azure.region.is_empty() {
        findings.push(required(&azure.region, ""));
    }
    let is_public = !config.is_internal() && !config.is_unread(&config.publish.at);
    if is_public && azure.base_domain_group.is_empty() {
        findings.push(required(
            &azure.base_domain_group,
            ", unless `publish` is `Internal`",
        ));
    }
    if config.platform.is_azure_stack() && azure.arm_endpoint.is_empty() {
        findings.push(required(&azure.arm_endpoint, " on Azure Stack"));
    }
    findings
}

fn required(field: &Field<String>, condition: &str) -> Finding {
    let message = format!("`{}` is required{condition}", field.at.path);
    Finding::rejected(&field.at, message, "add it")
}

/// For a cluster that is not on Azure Stack.
fn check_azure_stack_fields(azure: &AzurePlatform) -> Vec<Finding> {
    let mut findings = Vec::new();
    for field in [&azure.arm_endpoint, &azure.cluster_os_image] {
        if !field.is_empty() {
            let message = format!("`{}` is for Azure Stack only", field.at.key());
            findings.push(Finding::rejected(&field.at, message, "remove it"));
        }
    }
    findings
}

fn check_user_tags(azure: &AzurePlatform) -> Option<Finding> {
    let cloud = azure.cloud();
    let limit = if cloud == PUBLIC_CLOUD {
        MAX_USER_TAGS
    } else {
        0
    };
    if azure.user_tag_count.value <= limit {
        return None;
    }
    let message = format!("{cloud} allows at most {limit} `userTags`");
    Some(Finding::rejected(
        &azure.user_tag_count.at,
        message,
        "remove the extra tags",
    ))
}

fn check_existing_vnet(azure: &AzurePlatform) -> Option<Finding> {
    let control_plane_subnet = azure.subnets_of(Role::ControlPlane).first().copied();
    let compute_subnet = azure.subnets_of(Role::Compute).first().copied();
    // The resource group alone does not ask for an existing VNet.
    let vnet = azure.virtual_network.if_set();
    let asking_field = vnet.or(control_plane_subnet).or(compute_subnet)?;

    let mut missing = Vec::new();
    if vnet.is_none() {
        missing.push(&azure.virtual_network.at);
    }
    if azure.network_group.is_empty() {
        missing.push(&azure.network_group.at);
    }
    if control_plane_subnet.is_none() {
        missing.push(&azure.control_plane_subnet.at);
    }
    if compute_subnet.is_none() {
        missing.push(&azure.compute_subnet.at);
    }
    let first_missing = missing.first()?;

    let keys = prose::and(missing.iter().map(|at| quote(at.key())));
    let message = format!("an existing VNet also needs {keys}");
    let help = "set the VNet, its resource group, and a subnet for each role";
    Some(Finding::rejected(first_missing, message, help).related(&asking_field.at, "set here"))
}

fn check_subnet_list(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    if !azure.subnets.is_empty() && cluster.release() <= Release::BASELINE {
        let message = format!(
            "{} does not support `subnets`, and ignores it",
            cluster.release()
        );
        let help = "use `controlPlaneSubnet` and `computeSubnet`";
        return vec![Finding::warning(&azure.subnets.at, message, help)];
    }

    let mut findings = Vec::new();
    let mut names = HashSet::new();
    let mut has_control_plane = false;
    for subnet in azure.subnets.iter() {
        if !names.insert(subnet.name.as_str()) {
            let message = format!("the subnet {} is listed twice", quote(&subnet.name));
            findings.push(Finding::rejected(
                &subnet.name.at,
                message,
                "list each subnet once",
            ));
        } else if subnet.role.is(CONTROL_PLANE_ROLE) {
            if has_control_plane {
                let message = "there may be only one `control-plane` subnet";
                let help = "give the other subnets the role `node`";
                findings.push(Finding::rejected(&subnet.role.at, message, help));
            }
            has_control_plane = true;
        } else if let Some(unknown_role) = one_of(&subnet.role, &[CONTROL_PLANE_ROLE, NODE_ROLE]) {
            findings.push(unknown_role);
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;

    fn with_subnet_list(compute_name: &str) -> String {
        let list = format!(
            "subnets: [{{name: a, role: control-plane}}, {{name: {compute_name}, role: node}}]"
        );
        PRIVATE.replace("controlPlaneSubnet: a, computeSubnet: b", &list)
    }

    #[test]
    fn an_existing_vnet_needs_all_its_fields() {
        CHECK.on(PRIVATE).passes();
        CHECK
            .on(&PRIVATE.replace(", computeSubnet: b", ""))
            .rejects("platform.azure.computeSubnet", "needs `computeSubnet`");
    }

    #[test]
    fn a_public_cluster_needs_the_resource_group_of_its_base_domain() {
        CHECK
            .on(&PRIVATE.replace("Internal", "External"))
            .rejects("platform.azure.baseDomainResourceGroupName", "unless");
    }

    #[test]
    fn the_cloud_name_is_case_sensitive() {
        CHECK
            .on(&PRIVATE.replace("region", "cloudName: AzureUsGovernmentCloud, region"))
            .rejects("platform.azure.cloudName", "did you mean");
    }

    #[test]
    fn only_newer_releases_read_the_list_of_subnets() {
        let config = with_subnet_list("b");
        CHECK.on(&config).at("4.21").passes();
        CHECK
            .on(&config)
            .warns("platform.azure.subnets", "ignores it");
    }

    #[test]
    fn a_subnet_may_be_listed_only_once() {
        CHECK
            .on(&with_subnet_list("a"))
            .at("4.21")
            .rejects("platform.azure.subnets[1].name", "twice");
    }
}
