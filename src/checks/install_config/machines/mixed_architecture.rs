use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{PlatformKind, Pool};

pub const CHECK: Check = Check {
    id: "mixed-architecture",
    summary: "Compute and control plane differ in architecture",
    explanation: "\
The installer requires one architecture for all pools, except on aws and gcp, where a mix needs the multi-architecture
release payload. A pool that names none gets the architecture of the installer's build, which the file does not show, so that
is a note.",
    run: Run::InstallConfig(run),
};

/// Stands in for the architecture of the installer's build, which the file does not show.
const ASSUMED_ARCHITECTURE: &str = "amd64";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let control_plane = &config.control_plane;
    let Some(control_plane_arch) = architecture(control_plane) else {
        return Vec::new();
    };
    let platform_allows_mix =
        config.platform.is(PlatformKind::Aws) || config.platform.is(PlatformKind::Gcp);

    let mut findings = Vec::new();
    for pool in &config.compute {
        let Some(pool_arch) = architecture(pool) else {
            continue;
        };
        if pool_arch == control_plane_arch {
            continue;
        }

        let at = &pool.architecture.at;
        let message =
            format!("this pool is {pool_arch}, and the control plane is {control_plane_arch}");
        let finding = if platform_allows_mix {
            let help = "install from the multi-architecture payload, on a release whose feature \
                        gates allow it";
            Finding::note(at, message, help)
        } else if pool.architecture.is_empty() {
            named_in_some_pools_only(pool, control_plane_arch)
        } else if control_plane.architecture.is_empty() {
            named_in_some_pools_only(pool, pool_arch)
        } else {
            Finding::rejected(at, message, "name the same architecture in every pool")
        };
        findings.push(finding.related(&control_plane.architecture.at, control_plane_arch));
    }
    findings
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

fn named_in_some_pools_only(pool: &Pool, named_arch: &str) -> Finding {
    let message = format!(
        "only some pools name an architecture, so the installer must be the build for {named_arch}"
    );
    let help = format!("write `architecture: {named_arch}` in every pool");
    Finding::note(&pool.architecture.at, message, help)
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn only_aws_and_gcp_may_mix() {
        let arm = "compute: [{name: worker, architecture: arm64}]\n";
        CHECK
            .on(&format!("{arm}controlPlane: {{architecture: amd64}}"))
            .rejects("compute[0].architecture", "arm64");
        CHECK
            .on("controlPlane: {architecture: s390x}")
            .notes("compute[0].architecture", "the build for s390x");
        CHECK
            .on(&format!("{arm}platform: {{aws: {{}}}}"))
            .notes("compute[0].architecture", "payload");
        CHECK
            .on(&format!("{arm}controlPlane: {{architecture: arm64}}"))
            .passes();
    }
}
