use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::{PlatformKind, Pool};

pub const CHECK: Check = Check {
    id: "mixed-architecture",
    summary: "Compute and control plane differ in architecture",
    explanation: "\
The installer requires one architecture for all pools, with these exceptions. They need the
multi-architecture release payload, and get a note.

| Platform | From | Mix |
|---|---|---|
| aws, gcp | 4.17 | Any |
| baremetal | 4.21 | An amd64 control plane with arm64 compute |

A pool does not inherit the architecture of another. One that names none gets that of the installer's
build, which is taken to be amd64. Where you may well run another build, the finding is only a warning.
Name the architecture in every pool, and the build does not matter.",
    run: Run::InstallConfig(run),
};

/// Stands in for the architecture of the installer's build, which the file does not show.
const ASSUMED_ARCHITECTURE: &str = "amd64";

const CLOUDS_MIX_SINCE: Release = Release(4, 17);
const BARE_METAL_MIXES_SINCE: Release = Release(4, 21);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let pools = cluster.config.compute.iter();
    pools.filter_map(|pool| check_pool(cluster, pool)).collect()
}

fn check_pool(cluster: &Ocp4Cluster, pool: &Pool) -> Option<Finding> {
    let config = &cluster.config;
    let control_plane = &config.control_plane;
    let platform = config.known_platform()?;
    let control_plane_arch = architecture(control_plane)?;
    let pool_arch = architecture(pool)?;
    if pool_arch == control_plane_arch || config.may_be_replaced(pool) {
        return None;
    }

    let at = &pool.architecture.at;
    let message = format!(
        "the compute pool is {}, and the control plane is {}",
        describe(pool, pool_arch),
        describe(control_plane, control_plane_arch)
    );
    let mut help = "name the same `architecture` in every pool".to_owned();
    if pool.architecture.is_empty() || control_plane.architecture.is_empty() {
        help += "; one that names none gets that of the installer's build";
    }
    let mut finding = match first_release_with_mix(platform, control_plane_arch, pool_arch) {
        Some(first_release) if first_release <= cluster.release() => {
            Finding::note(at, message, "install from the multi-architecture payload")
        }
        Some(first_release) => {
            help += &format!("\nplatform {platform} allows this mix from {first_release}");
            Finding::rejected(at, message, help)
        }
        None => Finding::rejected(at, message, help),
    };
    if may_use_matching_installer(control_plane, pool) {
        finding.soften_to_warning();
    }
    Some(finding.related(&control_plane.architecture.at, control_plane_arch))
}

/// Whether the pool that names no architecture may get the other's from the installer's build.
/// Only arm64 workers are commonly mixed with a control plane that is left at amd64.
fn may_use_matching_installer(control_plane: &Pool, compute: &Pool) -> bool {
    if control_plane.architecture.is_empty() {
        return !compute.architecture.is("arm64");
    }
    compute.architecture.is_empty()
}

/// The pool's architecture, or `None` if it is not a valid one, which `invalid-value` reports.
fn architecture(pool: &Pool) -> Option<&str> {
    let name = pool.architecture.as_str();
    if name.is_empty() {
        Some(ASSUMED_ARCHITECTURE)
    } else if Pool::ARCHITECTURES.contains(&name) {
        Some(name)
    } else {
        None
    }
}

fn describe(pool: &Pool, architecture: &str) -> String {
    if pool.architecture.is_empty() {
        format!("{architecture} by default")
    } else {
        architecture.to_owned()
    }
}

fn first_release_with_mix(
    platform: PlatformKind,
    control_plane: &str,
    compute: &str,
) -> Option<Release> {
    match platform {
        PlatformKind::Aws | PlatformKind::Gcp => Some(CLOUDS_MIX_SINCE),
        PlatformKind::BareMetal if control_plane == "amd64" && compute == "arm64" => {
            Some(BARE_METAL_MIXES_SINCE)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::diagnostic::Severity;
    use crate::testing::Given;

    const PATH: &str = "compute[0].architecture";

    fn on(platform: &str, control_plane: &str, compute: &str) -> Given {
        CHECK.on(&format!(
            "platform: {{{platform}: {{}}}}
controlPlane: {{architecture: '{control_plane}'}}
compute: [{{name: worker, architecture: '{compute}'}}]"
        ))
    }

    #[test]
    fn a_pool_that_names_no_architecture_is_amd64() {
        on("none", "s390x", "s390x").passes();
        on("none", "amd64", "").passes();
        on("none", "", "arm64").rejects(PATH, "control plane is amd64 by default");
    }

    #[test]
    fn it_is_a_warning_if_the_installer_may_be_of_the_named_architecture() {
        let installer_rejects = true;
        for given in [on("none", "arm64", ""), on("none", "", "s390x")] {
            given.finds(
                Severity::Warning,
                installer_rejects,
                PATH,
                "amd64 by default",
            );
        }
    }

    #[test]
    fn aws_and_gcp_may_mix_from_4_17() {
        for platform in ["aws", "gcp"] {
            on(platform, "arm64", "amd64")
                .at("4.16")
                .rejects(PATH, "from 4.17");
            on(platform, "arm64", "amd64")
                .at("4.17")
                .notes(PATH, "payload");
        }
        on("azure", "amd64", "arm64")
            .at("4.22")
            .rejects(PATH, "the same");
    }

    #[test]
    fn bare_metal_may_add_arm_workers_from_4_21() {
        on("baremetal", "amd64", "arm64")
            .at("4.20")
            .rejects(PATH, "from 4.21");
        on("baremetal", "amd64", "arm64")
            .at("4.21")
            .notes(PATH, "payload");
        on("baremetal", "arm64", "amd64")
            .at("4.21")
            .rejects(PATH, "the same");
        on("baremetal", "amd64", "s390x")
            .at("4.21")
            .rejects(PATH, "the same");
    }
}
