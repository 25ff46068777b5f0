use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::{Finding, prose};
use crate::formats::install_config::{PlatformBlock, PlatformKind};
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "platform-choice",
    summary: "There is not exactly one supported platform",
    explanation: "\
`platform` must hold exactly one block. A bare `none:` is null in YAML, and so counts as no platform:
write `none: {}`.

| Platform | Releases |
|---|---|
| ovirt | Until 4.13 |
| alibabacloud, libvirt | Until 4.15 |
| external | From 4.14 |
| powervc | From 4.21. It may have an `openstack` block beside it |

A `none: {}` that is left beside another platform gets a note. Beside vsphere, openstack, nutanix,
powervs, powervc or ovirt it is a warning: by its source, the installer then takes `none` for the
platform, and refuses the other block.",
    run: Run::InstallConfig(run),
};

const NO_OVIRT_SINCE: Release = Release(4, 14);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let platform = &cluster.config.platform;
    if platform.blocks.is_empty() {
        return vec![no_platform(cluster)];
    }
    let Some(kind) = platform.kind else {
        return several_platforms(platform).into_iter().collect();
    };

    let mut findings = Vec::new();
    if kind == PlatformKind::Ovirt {
        let message = "the installer no longer supports oVirt";
        let finding = Finding::rejected(&platform.at, message, "use `none` or `baremetal`");
        findings.push(finding.since(NO_OVIRT_SINCE).whatever_the_values());
    }
    // A template may choose between the blocks.
    let mut blocks = platform.blocks.iter();
    if blocks.any(|block| cluster.config.is_conditional(&block.at)) {
        return findings;
    }
    // The only block that can stand beside the cluster's platform is `none`.
    if let Some(none) = platform.blocks.iter().find(|block| block.value != kind) {
        findings.push(none_beside(&none.at, kind));
    }
    findings
}

fn no_platform(cluster: &Ocp4Cluster) -> Finding {
    let at = &cluster.config.platform.at;
    for key in &cluster.config.dropped_keys {
        let Some(name) = key.at.path.strip_prefix("platform.") else {
            continue;
        };
        let message = format!(
            "without `{name}`, {} is left with no platform",
            cluster.release()
        );
        let help = format!(
            "write a platform that this release has, such as `none: {{}}`; {name} exists {}",
            key.releases
        );
        let finding = Finding::rejected(at, message, help);
        return finding.related(&key.at, "not read").whatever_the_values();
    }
    Finding::rejected(
        at,
        "no platform is set",
        "name one with a block under it; an empty block needs braces, as in `none: {}`",
    )
}

fn several_platforms(platform: &PlatformBlock) -> Option<Finding> {
    let mut blocks: Vec<_> = platform.blocks.iter().collect();
    blocks.retain(|block| block.value != PlatformKind::None);
    // PowerVC is built on OpenStack, and the installer itself stores both blocks.
    if blocks
        .iter()
        .any(|block| block.value == PlatformKind::PowerVc)
    {
        blocks.retain(|block| block.value != PlatformKind::OpenStack);
    }
    let [first, second, ..] = blocks.as_slice() else {
        return None;
    };
    let message = format!(
        "`platform` has {}, and may have only one",
        prose::and(&blocks)
    );
    let finding = Finding::rejected(&platform.at, message, "remove all but one")
        .related(&first.at, "one")
        .related(&second.at, "another");
    Some(finding.whatever_the_values())
}

/// The installer takes the first block that it finds, in a fixed order with `none` in the middle.
fn none_beside(at: &Location, other: PlatformKind) -> Finding {
    use PlatformKind::{External, Nutanix, OpenStack, Ovirt, PowerVc, PowerVs, VSphere};

    let help = format!("remove `none`, or remove `{other}`");
    match other {
        External => Finding::note(
            at,
            "the installer uses `none`, and ignores `external`",
            help,
        ),
        Nutanix | OpenStack | Ovirt | PowerVc | PowerVs | VSphere => {
            let message =
                format!("the installer is likely to use `none`, and then to refuse `{other}`");
            Finding::warning(at, message, help)
        }
        _ => {
            let message = format!("the installer uses `{other}`, and ignores `none`");
            Finding::note(at, message, help)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn with_blocks(blocks: &str) -> Given {
        CHECK.on(&format!("platform: {{{blocks}}}"))
    }

    #[test]
    fn needs_exactly_one_platform() {
        CHECK
            .on("platform:\n  none:")
            .rejects("platform", "`none: {}`");
        with_blocks("gcp: {}, none: {}, aws: {}").rejects("platform", "has aws and gcp,");
        with_blocks("vSphere: {}").passes();
        with_blocks("powervc: {}, openstack: {}")
            .at("4.21")
            .passes();
    }

    #[test]
    fn none_beside_another_platform_is_no_rejection() {
        with_blocks("none: {}, aws: {}").notes("platform.none", "uses `aws`");
        with_blocks("none: {}, external: {}").notes("platform.none", "ignores `external`");
        with_blocks("none: {}, vsphere: {}").warns("platform.none", "refuse `vsphere`");
    }

    #[test]
    fn the_release_must_have_the_platform() {
        for (block, with, without) in [
            ("external: {}", "4.14", "4.13"),
            ("libvirt: {}", "4.15", "4.16"),
            ("alibabacloud: {}", "4.15", "4.16"),
            ("powervc: {}", "4.21", "4.20"),
        ] {
            with_blocks(block).at(with).passes();
            with_blocks(block)
                .at(without)
                .rejects("platform", "left with no platform");
        }
        with_blocks("ovirt: {}").at("4.13").passes();
        with_blocks("ovirt: {}")
            .at("4.14")
            .rejects("platform", "oVirt");
    }
}
