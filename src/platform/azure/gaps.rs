//! What an Azure cluster's exports do not show.

use super::cluster::AzureCluster;
use super::path::public_balancer;
use super::{gap_kinds, stages};
use crate::diagnostic::Gap;
use crate::diagnostic::escape::shell_or;
use crate::diagnostic::prose::{self, quote};
use crate::firewall::Verdict;
use crate::flows::FlowResults;

pub fn of_cluster(cluster: &AzureCluster) -> Vec<Gap> {
    let resources = &cluster.network.resources;
    let mut gaps = Vec::new();
    if let Some(gap) = firewall_gap(cluster) {
        gaps.push(gap);
    }
    if resources.exports.is_empty() {
        return gaps;
    }

    gaps.extend(subnet_gaps(cluster));
    gaps.extend(public_balancer::gap_of_way_back_in(
        cluster.results.cluster,
        cluster.network,
    ));
    let needs_rules = needs_firewall_rules(cluster.results);
    for policy in &resources.effective_policies {
        let is_on_path = cluster.results.pass_through(&policy.firewall);
        if is_on_path || (needs_rules && !policy.has_group_exports) {
            gaps.extend(policy.gaps(resources));
        }
    }
    gaps
}

/// Whether a flow reaches a firewall whose rules were not read.
fn needs_firewall_rules(results: &FlowResults) -> bool {
    let mut steps = results.steps();
    steps.any(|step| step.is_at(&stages::FIREWALL) && step.verdict == Verdict::Unchecked)
}

fn firewall_gap(cluster: &AzureCluster) -> Option<Gap> {
    let network = cluster.network;
    if !network.unreadable_exports.is_empty() {
        let files = prose::and(&network.unreadable_exports);
        let why = format!("no flow was checked, because {files} cannot be read");
        return Some(gap_kinds::FIREWALL.because(why));
    }
    if network.resources.exports.is_empty() || needs_firewall_rules(cluster.results) {
        return Some(gap_kinds::FIREWALL.because(
            "the firewall's rule collection groups were not read; export them with `az network \
             firewall policy rule-collection-group list -g GROUP --policy-name POLICY > \
             groups.json`, or run `shiftcheck snapshot`",
        ));
    }
    None
}

/// What is not known about the route tables and the NSGs of the nodes' subnets.
fn subnet_gaps(cluster: &AzureCluster) -> Vec<Gap> {
    let network = cluster.network;
    let vnet_export = describe_vnet_export(cluster);
    let mut gaps = Vec::new();

    let has_firewall = !network.resources.effective_policies.is_empty();
    let mut route_tables = network.all_views().map(|view| &view.route_table);
    if has_firewall && route_tables.any(|table| table.is_unknown_or_not_supplied()) {
        gaps.push(gap_kinds::ROUTE.because(format!(
            "no route table was supplied, so egress is assumed to go through the firewall; add \
             {vnet_export} and `az network route-table show --ids ID`"
        )));
    }
    let has_existing_vnet = !cluster.azure.virtual_network.is_empty();
    if has_existing_vnet && network.all_views().any(|view| view.nsg.is_unknown()) {
        gaps.push(gap_kinds::NSG.because(format!(
            "the subnets' NSGs were not supplied, so no flow between nodes was checked; add \
             {vnet_export} and `az network nsg show --ids ID`"
        )));
    }
    if network.all_views().any(|view| view.has_guessed_attachment) {
        gaps.push(gap_kinds::SUBNETS.because(format!(
            "the only route table or NSG that was supplied is assumed to be attached to both \
             subnets; add {vnet_export}"
        )));
    }
    gaps
}

/// The command that exports the cluster's VNet, with a remark if other VNets were exported instead.
fn describe_vnet_export(cluster: &AzureCluster) -> String {
    let vnet_name = &cluster.azure.virtual_network;
    let command = format!(
        "`az network vnet show -g {} -n {} > vnet.json`",
        shell_or(&cluster.azure.network_group, "GROUP"),
        shell_or(vnet_name, "VNET")
    );

    let exports = &cluster.network.resources.exports;
    let vnets = exports.iter().flat_map(|export| &export.resources.vnets);
    let exported_names: Vec<String> = vnets.map(|vnet| quote(vnet.id.name())).collect();
    if exported_names.is_empty() || exports.iter().any(|export| export.names_vnet(vnet_name)) {
        return command;
    }
    format!(
        "{command} (the exports contain only {})",
        prose::and(exported_names)
    )
}
