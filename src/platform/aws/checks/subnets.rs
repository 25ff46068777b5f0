use super::on_aws;
use crate::checks::field_rules::unique_even_if_empty;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::platform::aws::AwsPlatform;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "aws-subnets",
    summary: "Existing subnets are listed twice",
    explanation: "\
From 4.19, `vpc.subnets` replaces `subnets`. The older list still works, but only one of the two may have entries, and
no subnet may be listed twice.",
    run: Run::InstallConfig(|cluster| on_aws(cluster, run)),
};

const VPC_SUBNETS_SINCE: Release = Release(4, 19);

fn run(cluster: &Ocp4Cluster, aws: &AwsPlatform) -> Vec<Finding> {
    let mut findings = Vec::from_iter(check_only_one_list(cluster, aws));
    let ids: Vec<_> = aws.subnets().iter().map(|subnet| &subnet.id).collect();
    for finding in unique_even_if_empty(&ids, "subnet", "list each subnet once") {
        if aws.vpc_subnets.is_empty() {
            findings.push(finding.since(VPC_SUBNETS_SINCE));
        } else {
            findings.push(finding);
        }
    }
    findings
}

fn check_only_one_list(cluster: &Ocp4Cluster, aws: &AwsPlatform) -> Option<Finding> {
    // The installer's own copy keeps the older list beside the one that it made of it.
    let is_converted = cluster.config.is_stored_copy();
    if is_converted || aws.plain_subnets.is_empty() || aws.vpc_subnets.is_empty() {
        return None;
    }
    let message = "`subnets` cannot be used together with `vpc.subnets`";
    let help = "remove `subnets`, and list each subnet under `vpc.subnets` as `- id: subnet-…`";
    let finding = Finding::rejected(&aws.plain_subnets.at, message, help);
    let finding = finding.related(&aws.vpc_subnets.at, "the newer list");
    Some(finding.whatever_the_values())
}

/// Rejects the setting at `at` if the installer is to create the VPC.
pub fn needs_existing_subnets(
    cluster: &Ocp4Cluster,
    aws: &AwsPlatform,
    at: &Location,
) -> Option<Finding> {
    let config = &cluster.config;
    let knows_lists =
        config.knows(&aws.plain_subnets.at.path) && config.knows(&aws.vpc_subnets.at.path);
    if !knows_lists || !aws.subnets().is_empty() {
        return None;
    }
    let list = if cluster.release() >= VPC_SUBNETS_SINCE {
        &aws.vpc_subnets
    } else {
        &aws.plain_subnets
    };
    let key = at.key();
    let message = format!("`{key}` needs an existing VPC, and no subnets are listed");
    let help = format!(
        "list the VPC's subnets under `{}`, or remove `{key}`",
        list.at.path
    );
    Some(Finding::rejected(at, message, help).whatever_the_values())
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::aws::testing::platform;

    #[test]
    fn only_one_list_may_have_entries() {
        let both = platform("subnets: [a], vpc: {subnets: [{id: a}]}");
        CHECK.on(&both).rejects("platform.aws.subnets", "together");
        CHECK.on(&both).at("4.18").passes();
        CHECK
            .on(&platform("subnets: [], vpc: {subnets: [{id: a}]}"))
            .passes();
    }

    #[test]
    fn ids_are_unique_from_4_19() {
        let plain = platform("subnets: [a, a]");
        CHECK.on(&plain).rejects("platform.aws.subnets[1]", "twice");
        CHECK.on(&plain).at("4.18").passes();
        CHECK
            .on(&platform("vpc: {subnets: [{id: a}, {id: a}]}"))
            .rejects("platform.aws.vpc.subnets[1].id", "twice");
        CHECK
            .on(&platform("vpc: {subnets: [{}, {}]}"))
            .rejects("platform.aws.vpc.subnets[1].id", "no `id`");
    }
}
