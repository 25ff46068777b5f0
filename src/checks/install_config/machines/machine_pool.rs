use std::collections::BTreeMap;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::{PlatformKind, Pool};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "machine-pool",
    summary: "A machine pool has a wrong name, size or platform",
    explanation: "\
A compute pool is named `worker`, or on aws `edge`, and no name may repeat. Pools for infra or storage nodes are made
later, as MachineSets. Replicas may not be negative, and a pool's `platform` block must be the cluster's platform.
On powervc it may also be `openstack`. The installer ignores a stray `nutanix` or `powervc` block, which gets a note.

The `edge` pool is documented from 4.13, so on 4.12 it is a warning.",
    run: Run::InstallConfig(run),
};

const EDGE_POOL_SINCE: Release = Release(4, 13);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let may_be_aws = config
        .known_platform()
        .is_none_or(|kind| kind == PlatformKind::Aws);
    let mut findings = Vec::new();

    let mut seen_names = BTreeMap::new();
    for pool in &config.compute {
        let name = &pool.name;
        let is_valid_name = name.is("worker") || (may_be_aws && name.is("edge"));
        if !is_valid_name {
            findings.push(invalid_name(name));
        } else if let Some(earlier) = seen_names.insert(name.as_str(), &name.at) {
            let message = format!("two compute pools are named `{name}`");
            let finding = Finding::rejected(&name.at, message, "merge them");
            findings.push(finding.related(earlier, "the other"));
        } else if name.is("edge") && cluster.release() < EDGE_POOL_SINCE {
            let message = format!("the `edge` pool is supported only from {EDGE_POOL_SINCE}");
            let help = "remove the pool, and add the nodes in Local Zones as MachineSets";
            findings.push(Finding::warning(&name.at, message, help));
        }
        if pool.replicas.value < 0 {
            findings.push(Finding::rejected(
                &pool.replicas.at,
                "a pool cannot have a negative number of replicas",
                "write 0 or more",
            ));
        }
    }

    if let Some(platform) = config.known_platform() {
        for pool in config.pools() {
            findings.extend(blocks_of_other_platforms(pool, platform));
        }
    }
    findings
}

fn invalid_name(name: &Field<String>) -> Finding {
    let message = if name.is_empty() {
        "this compute pool has no name".to_owned()
    } else {
        format!("a compute pool cannot be named {}", quote(name))
    };
    let help = "write `name: worker`; add other kinds of node as MachineSets";
    Finding::rejected(&name.at, message, help)
}

fn blocks_of_other_platforms(pool: &Pool, cluster_platform: PlatformKind) -> Vec<Finding> {
    let blocks = &pool.platforms;
    let mut findings = Vec::new();
    for &platform in blocks.iter() {
        let is_powervc_base =
            platform == PlatformKind::OpenStack && cluster_platform == PlatformKind::PowerVc;
        if platform == cluster_platform || is_powervc_base || !has_pool_block(platform) {
            continue;
        }
        let at = blocks.at.named(format!("{}.{platform}", blocks.at.path));
        let message = format!(
            "this pool has settings for {platform}, but the cluster's platform is \
             {cluster_platform}"
        );
        let help = format!("remove the `{platform}` block");
        let finding = match platform {
            PlatformKind::Nutanix | PlatformKind::PowerVc => Finding::note(&at, message, help),
            _ => Finding::rejected(&at, message, help),
        };
        findings.push(finding.whatever_the_values());
    }
    findings
}

/// In a pool, the names of these two platforms are unknown keys.
fn has_pool_block(platform: PlatformKind) -> bool {
    !matches!(platform, PlatformKind::None | PlatformKind::External)
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn pool_names_and_blocks_must_fit_the_platform() {
        CHECK
            .on("compute: [{name: edge}]")
            .rejects("compute[0].name", "`edge`");
        CHECK
            .on("compute: [{name: edge}]\nplatform: {aws: {}}")
            .passes();
        CHECK
            .on("controlPlane: {platform: {aws: {}}}")
            .rejects("controlPlane.platform.aws", "platform is none");
        CHECK.on("controlPlane: {platform: {}}").passes();
    }

    #[test]
    fn the_installer_lets_some_blocks_of_other_platforms_pass() {
        CHECK
            .on("controlPlane: {platform: {nutanix: {}}}")
            .notes("controlPlane.platform.nutanix", "platform is none");
        CHECK
            .on("controlPlane: {platform: {external: {}}}")
            .passes();
        CHECK
            .on("controlPlane: {platform: {openstack: {}}}\nplatform: {powervc: {}}")
            .at("4.21")
            .passes();
    }

    #[test]
    fn the_edge_pool_came_in_4_13() {
        let edge = "compute: [{name: edge}]\nplatform: {aws: {}}";
        CHECK
            .on(edge)
            .at("4.12")
            .warns("compute[0].name", "from 4.13");
        CHECK.on(edge).at("4.13").passes();
    }
}
