//! What an Azure cluster's exports do not show.

use crate::checks::OnAzure;
use crate::diagnostic::Gap;
use crate::diagnostic::escape::shell_or;
use crate::diagnostic::prose::{self, quote};
use crate::firewall::Verdict;
use crate::flows::Stage;
use crate::platform::azure::Attachment;

pub fn of_cluster(
    &OnAzure {
        results,
        cluster,
        azure,
        deployment,
    }: &OnAzure,
) -> Vec<Gap> {
    let (resources, sides, mut gaps) = (&deployment.resources, deployment.all_sides(), Vec::new());
    let mut gap = |what, why: &str| gaps.push(Gap::new(what, why));
    let pools = cluster
        .config
        .pools()
        .filter(|pool| !pool.platforms.is_empty())
        .map(|pool| &pool.platforms.at.path);
    let fields = prose::and(
        azure
            .unvalidated
            .iter()
            .chain(pools)
            .map(|path| quote(path)),
    );
    if !fields.is_empty() {
        gap(
            "platform-azure",
            &format!("the values of {fields} are not validated"),
        );
    }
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
        .any(|step| step.stage == Stage::AzureFirewall && step.verdict == Verdict::Unchecked);
    match results.subject.unreadable_exports.as_slice() {
        [] if resources.exports.is_empty() || is_wanted => {
            gap(
                "azure-firewall",
                "the firewall's rule collection groups were not read; export them with `az network firewall policy rule-collection-group list -g GROUP --policy-name POLICY > groups.json`, or run `shiftcheck snapshot`",
            );
        }
        [] => {}
        files => gap(
            "azure-firewall",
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
            "azure-route",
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
            "azure-nsg",
            &format!(
                "the subnets' NSGs were not seen, and so no flow between nodes was judged; add {vnet} and `az network nsg show --ids ID`"
            ),
        );
    }
    if sides.clone().any(|side| side.is_guessed) {
        gap(
            "azure-subnets",
            &format!(
                "the one route table or NSG that was supplied is taken to be that of both subnets; add {vnet}"
            ),
        );
    }
    for book in &resources.effective_policies {
        if results.intersects(book) || (is_wanted && !book.is_exported) {
            gaps.extend(book.gaps(resources));
        }
    }
    gaps
}
