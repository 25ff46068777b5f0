use std::collections::BTreeMap;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::PlatformKind;

pub const CHECK: Check = Check {
    id: "machine-pool",
    summary: "A machine pool has a wrong name, size or platform",
    explanation: "\
A compute pool is named `worker`, or on aws `edge`, and no name may repeat. Pools for infra or storage nodes are made
later, as MachineSets. Replicas may not be negative, and a pool's `platform` block must be the cluster's platform.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let (config, mut findings, mut seen) = (&cluster.config, Vec::new(), BTreeMap::new());
    for pool in &config.compute {
        let name = &pool.name;
        if !(name.is("worker") || (name.is("edge") && config.platform.is(PlatformKind::Aws))) {
            let message = if name.is_empty() {
                "this compute pool has no name".to_owned()
            } else {
                format!("a compute pool cannot be named {}", quote(name))
            };
            findings.push(Finding::rejected(
                &name.at,
                message,
                "write `name: worker`; add other kinds of node as MachineSets",
            ));
        } else if let Some(first) = seen.insert(name.as_str(), &name.at) {
            findings.push(
                Finding::rejected(
                    &name.at,
                    format!("two compute pools are named `{name}`"),
                    "merge them",
                )
                .related(first, "the other"),
            );
        }
        if pool.replicas.value < 0 {
            findings.push(Finding::rejected(
                &pool.replicas.at,
                "a pool cannot have a negative number of replicas",
                "write 0 or more",
            ));
        }
    }
    let Some(platform) = config.platform.kind else {
        return findings;
    };
    for pool in config.pools() {
        for other in pool
            .platforms
            .iter()
            .filter(|&&kind| kind != platform && kind != PlatformKind::None)
        {
            let message = format!(
                "this pool has settings for {other}, but the cluster's platform is {platform}"
            );
            let at = pool
                .platforms
                .at
                .named(format!("{}.{other}", pool.platforms.at.path));
            findings.push(Finding::rejected(
                &at,
                message,
                format!("remove the `{other}` block"),
            ));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn holds_pools_to_the_platform() {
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
