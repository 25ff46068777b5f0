use std::collections::HashSet;

use super::listed::{ListedSubnets, as_item};
use super::on_vpc;
use crate::checks::{Check, Run};
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::escape::shell;
use crate::platform::aws::resources::subnet::Subnet;

pub const CHECK: Check = Check {
    id: "aws-untagged-subnets",
    summary: "The VPC has other subnets without a cluster tag",
    explanation: "\
The routers' load balancer may take any subnet of the VPC that has no cluster's tag. So from 4.19, unless the listed subnets
have roles, the installer stops if any other subnet lacks a tag whose key starts with `kubernetes.io/cluster/`. Tag those
subnets `kubernetes.io/cluster/unmanaged`, or give the listed ones roles under `vpc.subnets`.

Terraform is often told to ignore such tags, so if only Terraform describes the subnets, this is a warning.",
    run: Run::WithNetworks(|cluster, networks| on_vpc(cluster, networks, run)),
};

pub const REFUSED_SINCE: Release = Release(4, 19);

fn run(listed: &ListedSubnets) -> Option<Finding> {
    if listed.has_roles() || !listed.is_complete() {
        return None;
    }
    let untagged = listed.untagged_others();
    let first = untagged.first()?;

    let message = "these other subnets of the VPC have no `kubernetes.io/cluster/` tag:";
    let help = format!(
        "give the listed subnets roles, or run\n{}",
        tagging_command(&untagged)
    );
    let items = untagged.iter().map(|subnet| as_item(subnet)).collect();
    let mut finding = Finding::rejected(listed.at(), message, help)
        .listing(items)
        .related(&first.at, "this one has none");
    if !is_any_reported_by_aws(listed, &untagged) {
        finding = finding.unconfirmed();
    }
    // Older releases have no `vpc.subnets`, so with that list the release is not in doubt.
    if listed.aws.vpc_subnets.is_empty() {
        finding = finding.since(REFUSED_SINCE);
    }
    Some(finding)
}

fn is_any_reported_by_aws(listed: &ListedSubnets, subnets: &[&Subnet]) -> bool {
    let ids: HashSet<_> = subnets.iter().map(|subnet| &subnet.id).collect();
    let mut reported = listed.reported_by_aws().flat_map(|all| &all.subnets);
    reported.any(|subnet| ids.contains(&subnet.id))
}

/// The command that keeps every cluster's load balancers out of `subnets`.
pub fn tagging_command(subnets: &[&Subnet]) -> String {
    let ids: Vec<_> = subnets.iter().map(|subnet| shell(&subnet.id)).collect();
    format!(
        "aws ec2 create-tags --tags Key=kubernetes.io/cluster/unmanaged,Value=true --resources {}",
        ids.join(" ")
    )
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{SUBNETS, TestVpc, listing};
    use super::CHECK;
    use crate::platform::aws::testing::platform;

    fn vpc() -> TestVpc {
        TestVpc::with_subnets("private-a public-a")
    }

    #[test]
    fn other_subnets_need_a_tag_from_4_19() {
        let given = || vpc().check(&CHECK, &listing("private-a"));
        given().rejects(SUBNETS, "--resources public-a");
        given().at("4.18").passes();
    }

    #[test]
    fn any_clusters_tag_will_do() {
        vpc()
            .tag("public-a", "kubernetes.io/cluster/other-x7k2p", "shared")
            .check(&CHECK, &listing("private-a"))
            .passes();
    }

    #[test]
    fn roles_make_the_tag_needless() {
        let config = platform("vpc: {subnets: [{id: private-a, roles: [{type: ClusterNode}]}]}");
        vpc().check(&CHECK, &config).passes();
    }

    #[test]
    fn a_mistyped_id_or_a_placeholder_may_mean_the_untagged_subnet() {
        vpc().check(&CHECK, &listing("private-a publc-a")).passes();
        vpc().check(&CHECK, &listing("private-a '${B}'")).passes();
    }
}
