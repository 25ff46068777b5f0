use super::on_aws;
use super::subnets::needs_existing_subnets;
use crate::checks::field_rules::{no_minted_credentials, required};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::platform::aws::AwsPlatform;

pub const CHECK: Check = Check {
    id: "aws-platform",
    summary: "A field of `platform.aws` is missing, or needs another",
    explanation: "\
- `region` is required.
- `hostedZone` is a private zone that belongs to an existing VPC, so it needs existing subnets.
- `hostedZoneRole` needs `hostedZone`, and `credentialsMode` `Manual` or `Passthrough`.",
    run: Run::InstallConfig(|cluster| on_aws(cluster, run)),
};

fn run(cluster: &Ocp4Cluster, aws: &AwsPlatform) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(required(&aws.region, "name a region, such as `us-east-1`"));
    if let Some(zone) = aws.hosted_zone.if_set() {
        findings.extend(needs_existing_subnets(cluster, aws, &zone.at));
    }
    if let Some(role) = aws.hosted_zone_role.if_set() {
        if aws.hosted_zone.is_empty() {
            let message = "`hostedZoneRole` needs `hostedZone`";
            let help = "set `hostedZone` to the id of the private zone, or remove the role";
            findings.push(Finding::rejected(&role.at, message, help));
        }
        let config = &cluster.config;
        findings.extend(no_minted_credentials(config, "`hostedZoneRole`", &role.at));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::aws::testing::platform;

    #[test]
    fn the_region_is_required() {
        CHECK
            .on("platform: {aws: {}}")
            .rejects("platform.aws.region", "required");
    }

    #[test]
    fn a_hosted_zone_needs_subnets_from_a_list_that_the_release_has() {
        let path = "platform.aws.hostedZone";
        CHECK
            .on(&platform("hostedZone: Z0"))
            .rejects(path, "`platform.aws.vpc.subnets`");
        CHECK.on(&platform("hostedZone: Z0, subnets: [a]")).passes();

        let in_vpc = platform("hostedZone: Z0, vpc: {subnets: [{id: a}]}");
        CHECK.on(&in_vpc).at("4.19").passes();
        CHECK
            .on(&in_vpc)
            .at("4.18")
            .rejects(path, "`platform.aws.subnets`");
    }

    #[test]
    fn a_placeholder_may_hold_the_subnets() {
        CHECK.on(&platform("hostedZone: Z0, vpc: '${V}'")).passes();
    }

    #[test]
    fn a_role_needs_the_zone_and_a_credentials_mode() {
        let with_zone = platform("hostedZoneRole: r, hostedZone: Z0, subnets: [a]");
        CHECK.on(&with_zone).rejects("credentialsMode", "`Manual`");
        CHECK.on(&(with_zone + "credentialsMode: Manual")).passes();
        CHECK
            .on(&(platform("hostedZoneRole: r") + "credentialsMode: Manual"))
            .rejects("platform.aws.hostedZoneRole", "needs `hostedZone`");
    }
}
