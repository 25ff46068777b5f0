use super::subnets::needs_existing_subnets;
use super::{on_aws, pool_blocks};
use crate::checks::field_rules::{
    at_most, certain_pools, knows_pool_setting, one_of, required_one_of, zones_in_region,
};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::install_config::{InstallConfig, Pool};
use crate::platform::aws::{AwsPlatform, AwsPool};

pub const CHECK: Check = Check {
    id: "aws-machine-pool",
    summary: "A machine pool has a setting that the installer refuses on AWS",
    explanation: "\
These rules hold for each pool and for `defaultMachinePlatform`.

| Field | Constraint |
|---|---|
| `architecture` | `amd64` or `arm64` |
| `amiID` | In the China and ISO regions, every pool needs one, its own or the default |
| `zones` | Each starts with the region |
| `metadataService.authentication` | `Required` or `Optional` |
| `additionalSecurityGroupIDs` | Needs existing subnets. From 4.16, at most 10 |
| `cpuOptions` | Needs `confidentialCompute`: `Disabled` or `AMDEncryptedVirtualizationNestedPaging` |",
    run: Run::InstallConfig(|cluster| on_aws(cluster, run)),
};

const ARCHITECTURES: [&str; 2] = ["amd64", "arm64"];
const AUTHENTICATION_MODES: &[&str] = &["Required", "Optional"];
const CONFIDENTIAL_COMPUTE: &[&str] = &["Disabled", "AMDEncryptedVirtualizationNestedPaging"];
/// The installer cannot copy its own image to these regions.
const REGIONS_WITHOUT_AMI: [&str; 5] = [
    "cn-north-1",
    "cn-northwest-1",
    "us-iso-east-1",
    "us-iso-west-1",
    "us-isob-east-1",
];
const MAX_SECURITY_GROUPS: usize = 10;
const SECURITY_GROUPS_LIMITED_SINCE: Release = Release(4, 16);

fn run(cluster: &Ocp4Cluster, aws: &AwsPlatform) -> Vec<Finding> {
    let mut findings = Vec::from_iter(check_amis(&cluster.config, aws));
    for pool in cluster.config.pools() {
        findings.extend(check_architecture(pool));
    }
    let blocks = pool_blocks(cluster, aws);
    let zones = blocks.iter().flat_map(|block| block.zones.iter()).collect();
    findings.extend(zones_in_region(&cluster.config, zones, &aws.region, "a"));
    for block in blocks {
        findings.extend(one_of(&block.metadata_authentication, AUTHENTICATION_MODES));
        findings.extend(check_security_groups(cluster, aws, block));
        if let Some(policy) = &block.confidential_compute {
            findings.extend(required_one_of(policy, CONFIDENTIAL_COMPUTE));
        }
    }
    findings
}

/// `invalid-value` reports a value that is no architecture at all.
fn check_architecture(pool: &Pool) -> Option<Finding> {
    let name = pool.architecture.as_str();
    if ARCHITECTURES.contains(&name) || !Pool::ARCHITECTURES.contains(&name) {
        return None;
    }
    let message = format!("AWS has no `{name}` machines");
    let help = "write `amd64` or `arm64`";
    Some(Finding::rejected(&pool.architecture.at, message, help))
}

fn check_amis(config: &InstallConfig, aws: &AwsPlatform) -> Option<Finding> {
    if !REGIONS_WITHOUT_AMI.contains(&aws.region.as_str()) || may_have_default_ami(config, aws) {
        return None;
    }
    let mut pools = certain_pools(config);
    pools.retain(|pool| knows_pool_setting(config, pool, "aws.amiID"));
    pools.retain(|pool| !has_ami(pool.aws.as_deref()));
    if pools.is_empty() {
        return None;
    }

    let names = prose::named("pool", pools.iter().map(|pool| quote(&pool.name)));
    let message = format!(
        "the installer has no image for `{}`, and no `amiID` is set for the {names}",
        aws.region
    );
    let help = "upload an RHCOS image, and set `platform.aws.defaultMachinePlatform.amiID`";
    Some(Finding::rejected(&aws.region.at, message, help))
}

fn may_have_default_ami(config: &InstallConfig, aws: &AwsPlatform) -> bool {
    !aws.ami.is_empty()
        || has_ami(aws.default_pool.as_deref())
        || !config.knows(&aws.ami.at.path)
        || !config.knows("platform.aws.defaultMachinePlatform.amiID")
}

fn has_ami(block: Option<&AwsPool>) -> bool {
    block.is_some_and(|block| !block.ami.is_empty())
}

fn check_security_groups(
    cluster: &Ocp4Cluster,
    aws: &AwsPlatform,
    block: &AwsPool,
) -> Option<Finding> {
    let groups = &block.security_groups;
    if groups.is_empty() {
        return None;
    }
    if let Some(finding) = needs_existing_subnets(cluster, aws, &groups.at) {
        return Some(finding);
    }
    let too_many = at_most(groups, MAX_SECURITY_GROUPS)?;
    Some(too_many.since(SECURITY_GROUPS_LIMITED_SINCE))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::aws::testing::{platform, worker, worker_with_platform};

    #[test]
    fn only_two_architectures_run_on_aws() {
        CHECK
            .on(&(platform("") + "controlPlane: {architecture: s390x}"))
            .rejects("controlPlane.architecture", "no `s390x` machines");
        CHECK
            .on(&(platform("") + "controlPlane: {architecture: arm64}"))
            .passes();
    }

    #[test]
    fn some_regions_need_an_ami_for_every_pool() {
        let in_china = |config: String| CHECK.on(&config.replace("eu-west-1", "cn-north-1"));
        in_china(platform("")).rejects("platform.aws.region", "pools `master` and `worker`");
        in_china(worker("amiID: a")).rejects("platform.aws.region", "the pool `master`");
        in_china(platform("amiID: a")).passes();
        in_china(platform("defaultMachinePlatform: {amiID: a}")).passes();
        in_china(platform("defaultMachinePlatform: '${POOL}'")).passes();
    }

    #[test]
    fn zones_are_in_the_region() {
        CHECK.on(&worker("zones: [eu-west-1a]")).passes();
        CHECK
            .on(&platform("defaultMachinePlatform: {zones: [a]}"))
            .rejects("platform.aws.defaultMachinePlatform.zones[0]", "eu-west-1a");
    }

    #[test]
    fn security_groups_need_subnets_and_are_limited_from_4_16() {
        let path = "compute[0].platform.aws.additionalSecurityGroupIDs";
        let groups = |count| format!("additionalSecurityGroupIDs: [{}]", "sg, ".repeat(count));
        CHECK.on(&worker(&groups(1))).rejects(path, "existing VPC");

        let ten = worker_with_platform(&groups(10), "subnets: [a]");
        let eleven = worker_with_platform(&groups(11), "subnets: [a]");
        CHECK.on(&ten).passes();
        CHECK.on(&eleven).at("4.15").passes();
        CHECK.on(&eleven).at("4.16").rejects(path, "at most 10");
    }

    #[test]
    fn the_metadata_service_cannot_be_disabled() {
        let path = "compute[0].platform.aws.metadataService.authentication";
        CHECK
            .on(&worker("metadataService: {authentication: Disabled}"))
            .rejects(path, "`Required` or `Optional`");
    }

    #[test]
    fn cpu_options_are_not_empty() {
        let path = "compute[0].platform.aws.cpuOptions.confidentialCompute";
        let with = |fields| CHECK.on(&worker(fields)).at("4.21");
        with("cpuOptions: {}").rejects(path, "needs a value");
        with("cpuOptions: {confidentialCompute: Enabled}").rejects(path, "not a value");
        with("cpuOptions: {confidentialCompute: Disabled}").passes();
    }

    #[test]
    fn a_region_that_holds_none_of_the_zones_is_one_finding() {
        CHECK
            .on(&worker("zones: [us-east-1a, us-east-1b]"))
            .rejects("platform.aws.region", "none of the zones");
    }
}
