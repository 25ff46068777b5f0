//! What an Azure cluster's exports do not show.

use super::{OnAzure, gap_kinds};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::escape::shell_or;
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Gap, GapKind, gap};
use crate::firewall::Verdict;
use crate::platform::azure::Attachment;
use crate::platform::azure::stages;

pub fn unvalidated_fields(cluster: &Ocp4Cluster) -> Option<Gap> {
    let azure = cluster.config.platform.azure()?;
    let pools = cluster
        .config
        .pools()
        .filter(|pool| !pool.platforms.is_empty());
    let paths = azure
        .unvalidated
        .iter()
        .chain(pools.map(|pool| &pool.platforms.at.path));
    let fields = prose::and(paths.map(|path| quote(path)));
    if fields.is_empty() {
        return None;
    }
    Some(gap::PLATFORM_AZURE.because(format!("the values of {fields} are not validated")))
}

pub fn of_cluster(
    &OnAzure {
        results,
        azure,
        deployment,
        ..
    }: &OnAzure,
) -> Vec<Gap> {
    let (resources, sides, mut gaps) = (&deployment.resources, deployment.all_sides(), Vec::new());
    let mut gap = |kind: &'static GapKind, why: &str| gaps.push(kind.because(why));
    let (group, name) = (
        shell_or(&azure.network_group, "GROUP"),
        shell_or(&azure.virtual_network, "VNET"),
    );
    let mut vnet = format!("`az network vnet show -g {group} -n {name} > vnet.json`");
    let others = Vec::from_iter(
        resources
            .exports
            .iter()
            .flat_map(|export| &export.vnets)
            .map(|other| quote(other.id.name())),
    );
    if !others.is_empty()
        && !resources
            .exports
            .iter()
            .any(|export| export.names_vnet(&azure.virtual_network))
    {
        vnet += &format!(" (the exports hold only {})", prose::and(others));
    }
    let is_wanted = results
        .steps()
        .any(|step| step.is_at(&stages::FIREWALL) && step.verdict == Verdict::Unchecked);
    match deployment.unreadable_exports.as_slice() {
        [] if resources.exports.is_empty() || is_wanted => {
            gap(
                &gap_kinds::FIREWALL,
                "the firewall's rule collection groups were not read; export them with `az network firewall policy rule-collection-group list -g GROUP --policy-name POLICY > groups.json`, or run `shiftcheck snapshot`",
            );
        }
        [] => {}
        files => gap(
            &gap_kinds::FIREWALL,
            &format!(
                "no flow was judged, as {} cannot be read",
                prose::and(files)
            ),
        ),
    }
    if resources.exports.is_empty() {
        return gaps;
    }
    if !resources.effective_policies.is_empty()
        && sides.clone().any(|side| {
            matches!(
                side.route_table,
                Attachment::Unseen | Attachment::Missing(_)
            )
        })
    {
        gap(
            &gap_kinds::ROUTE,
            &format!(
                "no route table was supplied, so egress is assumed to go through the firewall; add {vnet} and `az network route-table show --ids ID`"
            ),
        );
    }
    if !azure.virtual_network.is_empty()
        && sides
            .clone()
            .any(|side| matches!(side.nsg, Attachment::Unseen))
    {
        gap(
            &gap_kinds::NSG,
            &format!(
                "the subnets' NSGs were not seen, and so no flow between nodes was judged; add {vnet} and `az network nsg show --ids ID`"
            ),
        );
    }
    if sides.clone().any(|side| side.is_guessed) {
        gap(
            &gap_kinds::SUBNETS,
            &format!(
                "the one route table or NSG that was supplied is taken to be that of both subnets; add {vnet}"
            ),
        );
    }
    for book in &resources.effective_policies {
        if results.pass_through(&book.firewall) || (is_wanted && !book.is_exported) {
            gaps.extend(book.gaps(resources));
        }
    }
    gaps
}
