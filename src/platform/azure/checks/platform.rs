use std::collections::HashSet;

use crate::checks::{Check, Run, one_of};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::azure::AzurePlatform;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "azure-platform",
    summary: "The fields of `platform.azure` do not fit together",
    explanation: "\
`region` is required, and so is `baseDomainResourceGroupName` unless `publish` is `Internal`. An existing VNet needs
`virtualNetwork`, `networkResourceGroupName`, a control-plane subnet and a compute subnet. `armEndpoint` is for Azure
Stack, which needs it. `userTags` are for the public cloud, and at most 10.

`subnets` succeeds `controlPlaneSubnet` and `computeSubnet`. Its roles are `control-plane`, once at most, and `node`.
Releases up to 4.19 drop it; which later one brought it is not confirmed.",
    run: Run::InstallConfig(run),
};

const CLOUDS: [&str; 5] = [
    "AzurePublicCloud",
    "AzureUSGovernmentCloud",
    "AzureChinaCloud",
    "AzureGermanCloud",
    "AzureStackCloud",
];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(azure) = cluster.config.platform.azure() else {
        return Vec::new();
    };
    let (mut findings, is_stack) = (
        Vec::from_iter(one_of(&azure.cloud_name, &CLOUDS)),
        cluster.config.platform.is_azure_stack(),
    );
    let required = [
        (&azure.region, true, ""),
        (
            &azure.base_domain_group,
            !cluster.config.is_internal() && !cluster.config.is_unread(&cluster.config.publish.at),
            ", unless `publish` is `Internal`",
        ),
        (&azure.arm_endpoint, is_stack, " on Azure Stack"),
    ];
    for (field, _, when) in required
        .into_iter()
        .filter(|(field, is_required, _)| *is_required && field.is_empty())
    {
        findings.push(Finding::rejected(
            &field.at,
            format!("`{}` is required{when}", field.at.path),
            "add it",
        ));
    }
    for field in [&azure.arm_endpoint, &azure.cluster_os_image]
        .into_iter()
        .filter(|field| !is_stack && !field.is_empty())
    {
        findings.push(Finding::rejected(
            &field.at,
            format!("`{}` is for Azure Stack only", field.at.key()),
            "remove it",
        ));
    }
    let most = if azure.cloud() == CLOUDS[0] { 10 } else { 0 };
    if *azure.user_tags > most {
        findings.push(Finding::rejected(
            &azure.user_tags.at,
            format!("{} takes at most {most} `userTags`", azure.cloud()),
            "remove the rest",
        ));
    }
    findings.extend(existing_network(azure));
    findings.extend(subnets(cluster, azure));
    findings
}

fn existing_network(azure: &AzurePlatform) -> Option<Finding> {
    let [control_plane, compute] =
        [Role::ControlPlane, Role::Compute].map(|role| azure.subnets_of(role).first().copied());
    let parts = [
        (azure.virtual_network.given(), &azure.virtual_network),
        (azure.network_group.given(), &azure.network_group),
        (control_plane, &azure.control_plane_subnet),
        (compute, &azure.compute_subnet),
    ];
    // The group alone asks for nothing.
    let by = parts[0].0.or(control_plane).or(compute)?;
    let missing: Vec<_> = parts
        .iter()
        .filter(|(given, _)| given.is_none())
        .map(|(_, field)| &field.at)
        .collect();
    let message = format!(
        "an existing VNet needs {} as well",
        prose::and(missing.iter().map(|at| quote(at.key())))
    );
    Some(
        Finding::rejected(
            missing.first()?,
            message,
            "name the VNet, its resource group, and a subnet for each role",
        )
        .related(&by.at, "set here"),
    )
}

fn subnets(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    if !azure.subnets.is_empty() && cluster.release() <= Release::BASELINE {
        let message = format!(
            "{} does not know `subnets`, and drops it",
            cluster.release()
        );
        return vec![Finding::warning(
            &azure.subnets.at,
            message,
            "use `controlPlaneSubnet` and `computeSubnet`",
        )];
    }
    let (mut names, mut has_control_plane) = (HashSet::new(), false);
    let finding = |[name, role]: &[Field<String>; 2]| match role.as_str() {
        _ if !names.insert(name.value.clone()) => Some(Finding::rejected(
            &name.at,
            format!("the subnet {} is listed twice", quote(name)),
            "list each once",
        )),
        "control-plane" if std::mem::replace(&mut has_control_plane, true) => {
            Some(Finding::rejected(
                &role.at,
                "there may be only one `control-plane` subnet",
                "make the others `node`",
            ))
        }
        _ => one_of(role, &["control-plane", "node"]),
    };
    azure.subnets.iter().filter_map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;

    #[test]
    fn an_existing_vnet_needs_all_its_fields() {
        CHECK
            .on(&PRIVATE.replace(", computeSubnet: b", ""))
            .rejects("platform.azure.computeSubnet", "needs `computeSubnet`");
        CHECK
            .on(&PRIVATE.replace("Internal", "External"))
            .rejects("platform.azure.baseDomainResourceGroupName", "unless");
        CHECK
            .on(&PRIVATE.replace("region", "cloudName: AzureUsGovernmentCloud, region"))
            .rejects("platform.azure.cloudName", "did you mean");
        CHECK.on(PRIVATE).passes();
    }

    #[test]
    fn reads_the_newer_list_of_subnets() {
        let listed = PRIVATE.replace(
            "controlPlaneSubnet: a, computeSubnet: b",
            "subnets: [{name: a, role: control-plane}, {name: b, role: node}]",
        );
        CHECK.on(&listed).at("4.21").passes();
        CHECK
            .on(&listed)
            .warns("platform.azure.subnets", "drops it");
        CHECK
            .on(&listed.replace("name: b", "name: a"))
            .at("4.21")
            .rejects("platform.azure.subnets[1].name", "twice");
    }
}
