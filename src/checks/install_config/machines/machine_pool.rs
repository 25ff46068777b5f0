use std::collections::BTreeMap;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::{PlatformKind, Pool};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "machine-pool",
    summary: "A machine pool has a wrong name, size or platform",
    explanation: "\
A compute pool is named `worker`, or on aws `edge`, and no name may repeat. Pools for infra or storage nodes are made
later, as MachineSets. Replicas may not be negative, and a pool's `platform` block must be the cluster's platform.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let is_aws = config.platform.is(PlatformKind::Aws);
    let mut findings = Vec::new();

    let mut seen_names = BTreeMap::new();
    for pool in &config.compute {
        let name = &pool.name;
        let is_valid_name = name.is("worker") || (is_aws && name.is("edge"));
        if !is_valid_name {
            findings.push(invalid_name(name));
        } else if let Some(earlier) = seen_names.insert(name.as_str(), &name.at) {
            let message = format!("two compute pools are named `{name}`");
            let finding = Finding::rejected(&name.at, message, "merge them");
            findings.push(finding.related(earlier, "the other"));
        }
        if pool.replicas.value < 0 {
            findings.push(Finding::rejected(
                &pool.replicas.at,
                "a pool cannot have a negative number of replicas",
                "write 0 or more",
            ));
        }
    }

    if let Some(platform) = config.platform.kind {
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
        if platform == cluster_platform || platform == PlatformKind::None {
            continue;
        }
        let at = blocks.at.named(format!("{}.{platform}", blocks.at.path));
        let message = format!(
            "this pool has settings for {platform}, but the cluster's platform is \
             {cluster_platform}"
        );
        let help = format!("remove the `{platform}` block");
        findings.push(Finding::rejected(&at, message, help).whatever_the_values());
    }
    findings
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
}
