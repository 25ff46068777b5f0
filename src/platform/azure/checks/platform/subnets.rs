//! The part of `azure-platform` that is about an existing VNet and its subnets.

use crate::checks::field_rules::{all_required, required_one_of, unique, unique_even_if_empty};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::azure::AzurePlatform;
use crate::platform::azure::install_config::{CONTROL_PLANE_ROLE, NODE_ROLE};

const ROLES: &[&str] = &[CONTROL_PLANE_ROLE, NODE_ROLE];
const SUBNET_LIST_SINCE: Release = Release(4, 21);

pub fn check(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    let mut findings = Vec::from_iter(check_existing_vnet(cluster, azure));
    for subnet in azure.subnets.iter() {
        findings.extend(required_one_of(&subnet.role, ROLES));
    }
    findings.extend(check_names(cluster, azure));
    findings.extend(check_one_control_plane_subnet(azure));
    findings
}

fn check_existing_vnet(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Option<Finding> {
    let control_plane_subnet = azure.subnets_of(Role::ControlPlane).first().copied();
    let compute_subnet = azure.subnets_of(Role::Compute).first().copied();
    // The resource group alone does not ask for an existing VNet.
    let vnet = azure.virtual_network.if_set();
    let asking_field = vnet.or(control_plane_subnet).or(compute_subnet)?;

    let mut needed = vec![&azure.virtual_network, &azure.network_group];
    if knows_every_role(cluster, azure) {
        if control_plane_subnet.is_none() {
            needed.push(&azure.control_plane_subnet);
        }
        if compute_subnet.is_none() {
            needed.push(&azure.compute_subnet);
        }
    }
    let help = if azure.subnets.is_empty() {
        "set the VNet, its resource group, and a subnet for each role"
    } else {
        "set the VNet and its resource group, and list a `control-plane` and a `node` subnet \
         under `subnets`"
    };
    let finding = all_required("an existing VNet also", &needed, help)?;
    Some(finding.related(&asking_field.at, "set here"))
}

/// A role that is misspelt or a placeholder may be meant as the one that seems to be missing.
fn knows_every_role(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> bool {
    let mut roles = azure.subnets.iter().map(|subnet| subnet.role.as_str());
    !cluster.config.is_unread(&azure.subnets.at) && roles.all(|role| ROLES.contains(&role))
}

fn check_names(cluster: &Ocp4Cluster, azure: &AzurePlatform) -> Vec<Finding> {
    let older_fields = [&azure.control_plane_subnet, &azure.compute_subnet];
    if azure.subnets.is_empty() {
        let help = "give the control plane and the compute nodes a subnet each";
        let repeated = unique(older_fields, "subnet", help).pop();
        return Vec::from_iter(repeated.map(|finding| finding.since(SUBNET_LIST_SINCE)));
    }

    let mut names: Vec<_> = azure.subnets.iter().map(|subnet| &subnet.name).collect();
    // In the installer's own copy, the older fields have already been appended to the list.
    if !cluster.config.is_stored_copy() {
        names.extend(older_fields.iter().filter_map(|field| field.if_set()));
    }
    unique_even_if_empty(&names, "subnet", "name each subnet once")
}

fn check_one_control_plane_subnet(azure: &AzurePlatform) -> Option<Finding> {
    let names = azure.subnets_of(Role::ControlPlane);
    let first = names.first()?;
    // A repeated name has a finding of its own.
    let second = names.iter().find(|name| !name.is(first))?;
    let message = format!(
        "there may be only one `control-plane` subnet, and {} is a second",
        quote(second)
    );
    let help = "remove it, or give it the role `node`";
    let finding = Finding::rejected(&second.at, message, help).about(CONTROL_PLANE_ROLE);
    Some(finding.related(&first.at, "the first"))
}

#[cfg(test)]
mod tests {
    use crate::platform::azure::checks::platform::CHECK;
    use crate::platform::azure::testing::PRIVATE;
    use crate::testing::Given;

    const BOTH_ROLES: &str = "subnets: [{name: a, role: control-plane}, {name: b, role: node}]";

    fn with_subnets(fields: &str) -> Given {
        let config = PRIVATE.replace("controlPlaneSubnet: a, computeSubnet: b", fields);
        CHECK.on(&config).at("4.21")
    }

    #[test]
    fn an_existing_vnet_needs_all_its_fields() {
        CHECK.on(PRIVATE).passes();
        with_subnets("controlPlaneSubnet: a")
            .rejects("platform.azure.computeSubnet", "needs `computeSubnet`");
        with_subnets("subnets: '${SUBNETS}'").passes();
    }

    #[test]
    fn the_list_counts_from_4_21() {
        with_subnets(BOTH_ROLES).passes();
        with_subnets(BOTH_ROLES)
            .at("4.20")
            .rejects("platform.azure.controlPlaneSubnet", "and `computeSubnet`");
    }

    #[test]
    fn one_subnet_serves_both_roles_until_4_20() {
        let fields = "controlPlaneSubnet: a, computeSubnet: a";
        with_subnets(fields).at("4.20").passes();
        with_subnets(fields).rejects("platform.azure.computeSubnet", "twice");
    }

    #[test]
    fn the_older_fields_are_appended_to_the_list() {
        with_subnets(&format!("{BOTH_ROLES}, computeSubnet: c")).passes();
        with_subnets(&format!("{BOTH_ROLES}, controlPlaneSubnet: a"))
            .rejects("platform.azure.controlPlaneSubnet", "twice");
        with_subnets(&format!("{BOTH_ROLES}, controlPlaneSubnet: c"))
            .rejects("platform.azure.subnets[0].name", "only one");
    }

    #[test]
    fn a_wrong_role_is_not_also_a_missing_subnet() {
        with_subnets(&BOTH_ROLES.replace("node", "worker"))
            .rejects("platform.azure.subnets[1].role", "not a value");
    }
}
