use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{PlatformKind, Pool};

pub const CHECK: Check = Check {
    id: "mixed-architecture",
    summary: "Compute and control plane differ in architecture",
    explanation: "\
The installer wants one architecture for all pools, except on aws and gcp, where a mix needs the multi-architecture
release payload. A pool that names none gets that of the installer's build, which the file does not show, so that
is a note.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(wanted) = architecture(&config.control_plane) else {
        return Vec::new();
    };
    let may_mix = matches!(
        config.platform.kind,
        Some(PlatformKind::Aws | PlatformKind::Gcp)
    );
    let finding = |pool: &Pool| {
        let (at, own) = (
            &pool.architecture.at,
            architecture(pool).filter(|&own| own != wanted)?,
        );
        let message = format!("this pool is {own}, and the control plane is {wanted}");
        let finding = if may_mix {
            Finding::note(
                at,
                message,
                "install from the multi-architecture payload, on a release whose feature gates allow it",
            )
        } else if pool.architecture.is_empty() || config.control_plane.architecture.is_empty() {
            let named = if pool.architecture.is_empty() {
                wanted
            } else {
                own
            };
            let message = format!(
                "only some pools name an architecture, so the installer must be the build for {named}"
            );
            Finding::note(
                at,
                message,
                format!("write `architecture: {named}` in every pool"),
            )
        } else {
            Finding::rejected(at, message, "name the same architecture in every pool")
        };
        Some(finding.related(&config.control_plane.architecture.at, wanted))
    };
    config.compute.iter().filter_map(finding).collect()
}

fn architecture(pool: &Pool) -> Option<&str> {
    Some(
        pool.architecture
            .given()
            .map_or("amd64", |name| name.as_str()),
    )
    .filter(|name| Pool::ARCHITECTURES.contains(name))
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
