use std::collections::BTreeSet;

use super::run_on_gcp;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::gcp::cluster::GcpCluster;
use crate::platform::gcp::exports::{FirewallListing, GcpExport};
use crate::platform::gcp::names::NetworkId;

pub const CHECK: Check = Check {
    id: "gcp-export-mismatch",
    summary: "An export has no rule for the cluster's network",
    explanation: "\
Only the firewall rules of the cluster's own network count. In a shared VPC, those are in the host
project.

If the export is from the right project but has no rule for this network, that is a note, and only
GCP's implied rules apply. If it is from another project or network, that is a warning, and the
export is not used.",
    run: Run::PlatformNetwork(|results| run_on_gcp(results, run)),
};

fn run(cluster: &GcpCluster) -> Vec<Finding> {
    let inputs = cluster.inputs();
    let network = &inputs.network_id;

    let mut exports: Vec<&GcpExport> = inputs.exports.iter().map(AsRef::as_ref).collect();
    exports.retain(|export| lists_real_rules(export));
    let mut rules = exports.iter().flat_map(|export| &export.rules);
    if exports.is_empty() || rules.any(|rule| network.may_be_network_of(rule.network.as_ref())) {
        return Vec::new();
    }

    let files = prose::and(exports.iter().map(|export| &export.file.name));
    let other_networks: BTreeSet<&NetworkId> = exports
        .iter()
        .flat_map(|export| export.mentioned_networks())
        .filter(|other| !other.may_be(network))
        .collect();

    if cluster.gcp.uses_existing_network() {
        return vec![no_rules_for_network(cluster, &files, &other_networks)];
    }
    if other_networks.is_empty() {
        return Vec::new();
    }
    let message = format!("the installer creates a new network, so no VPC rule in {files} applies");
    let help = "to use an existing network, set `network` and both subnets";
    vec![Finding::note(&cluster.gcp.at, message, help)]
}

fn lists_real_rules(export: &GcpExport) -> bool {
    !matches!(export.listing, None | Some(FirewallListing::Proposal))
}

fn no_rules_for_network(
    cluster: &GcpCluster,
    files: &str,
    other_networks: &BTreeSet<&NetworkId>,
) -> Finding {
    let network = &cluster.inputs().network_id;
    let at = &cluster.gcp.network.at;
    let mut message = format!("there is no rule in {files} for network {network}");
    if !other_networks.is_empty() {
        message += &format!(", only for {}", prose::and(other_networks));
    }

    let other_names = other_networks.iter().map(|other| other.name.as_str());
    if let Some(similar_name) = prose::nearest(&network.name, other_names)
        && similar_name != network.name
    {
        let help = format!("did you mean {}?", quote(similar_name));
        return Finding::warning(at, message, help);
    }

    let is_wrong_export = cluster.inputs().vpc.is_none();
    if is_wrong_export {
        let project = quote(cluster.gcp.host_project());
        let help = format!("export this network's rules from project {project}");
        return Finding::warning(at, message, help);
    }

    let help = "if the network does have rules, export them; it was checked as if it had none";
    Finding::note(at, message, help)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::{OPEN, SHARED};

    const PATH: &str = "platform.gcp.network";

    #[test]
    fn accepts_an_export_of_the_clusters_network() {
        CHECK.on(SHARED).rules(&[OPEN]).passes();
    }

    #[test]
    fn notes_an_empty_export() {
        CHECK
            .on(SHARED)
            .rules(&[])
            .notes(PATH, "no rule in firewall.json for network `vpc`");
    }

    #[test]
    fn warns_about_an_export_of_another_project() {
        let config = SHARED.replace("host", "other");
        CHECK
            .on(&config)
            .rules(&[OPEN])
            .warns(PATH, "only for `vpc` of project `host`");
    }

    #[test]
    fn suggests_a_network_with_a_similar_name() {
        let config = SHARED.replace("vpc", "v-pc");
        CHECK
            .on(&config)
            .rules(&[OPEN])
            .warns(PATH, "did you mean `vpc`?");
    }
}
