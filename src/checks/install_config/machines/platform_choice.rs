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
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let platform = &cluster.config.platform;
    let finding = match platform.blocks.as_slice() {
        [] => Finding::rejected(
            &platform.at,
            "no platform is set",
            "name one with a block under it; an empty block needs braces, as in `none: {}`",
        ),
        [first, second, ..] => {
            let message = format!(
                "`platform` has {}, and may have only one",
                prose::and(&platform.blocks)
            );
            Finding::rejected(&platform.at, message, "remove all but one")
                .related(&first.at, "one")
                .related(&second.at, "another")
        }
        [only] if only.value == PlatformKind::Ovirt => Finding::rejected(
            &platform.at,
            "the installer no longer supports oVirt",
            "use `none` or `baremetal`",
        )
        .since(Release(4, 14)),
        [only] if only.value == PlatformKind::PowerVc && cluster.release() <= Release::BASELINE => {
            Finding::rejected(
                &platform.at,
                format!("{} has no platform `powervc`", cluster.release()),
                "use a newer release",
            )
        }
        [_] => return Vec::new(),
    };
    vec![finding]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn needs_exactly_one() {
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
