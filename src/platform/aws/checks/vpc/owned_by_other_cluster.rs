use std::collections::BTreeMap;

use super::listed::{CLUSTER_TAG_PREFIX, ListedSubnets};
use super::on_vpc;
use crate::checks::{Check, Run};
use crate::cluster::release::Release;
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, TrackedItem};

pub const CHECK: Check = Check {
    id: "aws-owned-by-other-cluster",
    summary: "The VPC or a subnet belongs to another cluster",
    explanation: "\
What an installer creates is tagged `kubernetes.io/cluster/NAME: owned`, and is deleted with that cluster. From 4.20 the
installer refuses a VPC or a listed subnet with such a tag, and 4.22 also one that is `owned` under
`sigs.k8s.io/cluster-api-provider-aws/cluster/`. The value `shared` is fine.",
    run: Run::WithNetworks(|cluster, networks| on_vpc(cluster, networks, run)),
};

pub const REFUSED_SINCE: Release = Release(4, 20);
const CLUSTER_API_TAG_PREFIX: &str = "sigs.k8s.io/cluster-api-provider-aws/cluster/";
const CLUSTER_API_TAG_SINCE: Release = Release(4, 22);

fn run(listed: &ListedSubnets) -> Option<Finding> {
    if let Some(finding) = check_prefix(listed, CLUSTER_TAG_PREFIX) {
        return Some(finding.since(REFUSED_SINCE));
    }
    let finding = check_prefix(listed, CLUSTER_API_TAG_PREFIX)?;
    Some(finding.since(CLUSTER_API_TAG_SINCE))
}

fn check_prefix(listed: &ListedSubnets, prefix: &str) -> Option<Finding> {
    let mut items = Vec::new();
    if let Some(vpc) = listed.vpc.settings() {
        items.extend(describe_owner(&vpc.id, &vpc.tags, prefix));
    }
    for each in &listed.found {
        items.extend(describe_owner(each.id(), &each.subnet.tags, prefix));
    }
    if items.is_empty() {
        return None;
    }
    let message = "another cluster owns this network, which would be deleted with it:";
    let help =
        "use a VPC and subnets that no cluster created; if that cluster is gone, remove the tags";
    Some(Finding::rejected(listed.at(), message, help).listing(items))
}

fn describe_owner(id: &str, tags: &BTreeMap<String, String>, prefix: &str) -> Option<TrackedItem> {
    for (key, value) in tags {
        if key.starts_with(prefix) && value == "owned" {
            let line = format!("{id} is `owned` under {}", quote(key));
            return Some(TrackedItem::new(id, line));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::fixtures::{SUBNETS, TestVpc, listing, on_subnets, vpc_with};
    use super::{CHECK, CLUSTER_API_TAG_PREFIX};
    use crate::testing::Given;

    const KEY: &str = "kubernetes.io/cluster/old-x7k2p";

    fn with_tag(id: &str, key: &str, value: &str) -> Given {
        TestVpc::with_subnets("private-a private-b")
            .tag(id, key, value)
            .check(&CHECK, &listing("private-a"))
            .at("4.20")
    }

    #[test]
    fn an_owned_subnet_is_refused_from_4_20() {
        with_tag("private-a", KEY, "owned").rejects(SUBNETS, KEY);
        with_tag("private-a", KEY, "owned").at("4.19").passes();
        with_tag("private-a", KEY, "shared").passes();
        with_tag("private-b", KEY, "owned").passes();
    }

    #[test]
    fn cluster_apis_tag_counts_from_4_22() {
        let key = format!("{CLUSTER_API_TAG_PREFIX}old");
        with_tag("private-a", &key, "owned").passes();
        with_tag("private-a", &key, "owned")
            .at("4.22")
            .rejects(SUBNETS, &key);
    }

    #[test]
    fn an_owned_vpc_is_refused() {
        let vpc = vpc_with("Tags", json!([{"Key": KEY, "Value": "owned"}]));
        on_subnets(&CHECK, "private-a", "")
            .with_file("vpcs.json", &vpc)
            .at("4.20")
            .rejects(SUBNETS, "vpc-1 is `owned`");
    }
}
