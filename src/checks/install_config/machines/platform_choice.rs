use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::{Finding, prose};
use crate::formats::install_config::PlatformKind;

pub const CHECK: Check = Check {
    id: "platform-choice",
    summary: "There is not exactly one supported platform",
    explanation: "\
`platform` must hold exactly one block. A bare `none:` is null in YAML, and so counts as no platform: write
`none: {}`. oVirt is no longer accepted, and `powervc` only by installers after 4.19.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let platform = &cluster.config.platform;
    match platform.blocks.as_slice() {
        [] => vec![Finding::rejected(
            &platform.at,
            "no platform is set",
            "name one with a block under it; an empty block needs braces, as in `none: {}`",
        )],
        [only] => unsupported_platform(cluster, only.value)
            .into_iter()
            .collect(),
        [first, second, ..] => {
            let message = format!(
                "`platform` has {}, and may have only one",
                prose::and(&platform.blocks)
            );
            let finding = Finding::rejected(&platform.at, message, "remove all but one")
                .related(&first.at, "one")
                .related(&second.at, "another")
                .whatever_the_values();
            vec![finding]
        }
    }
}

fn unsupported_platform(cluster: &Ocp4Cluster, platform: PlatformKind) -> Option<Finding> {
    let at = &cluster.config.platform.at;
    let release = cluster.release();
    if platform == PlatformKind::Ovirt {
        let message = "the installer no longer supports oVirt";
        let finding = Finding::rejected(at, message, "use `none` or `baremetal`");
        return Some(finding.since(Release(4, 14)).whatever_the_values());
    }
    if platform == PlatformKind::PowerVc && release <= Release::BASELINE {
        let message = format!("{release} has no platform `powervc`");
        return Some(Finding::rejected(at, message, "use a newer release").whatever_the_values());
    }
    None
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn needs_exactly_one_supported_platform() {
        CHECK
            .on("platform:\n  none:")
            .rejects("platform", "`none: {}`");
        CHECK
            .on("platform: {none: {}, aws: {}}")
            .rejects("platform", "aws and none");
        CHECK
            .on("platform: {ovirt: {}}")
            .rejects("platform", "oVirt");
        CHECK.on("platform: {vSphere: {}}").passes();
    }
}
