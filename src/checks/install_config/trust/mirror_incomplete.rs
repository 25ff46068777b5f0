use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{ImageSource, ReleaseRepositories};

pub const CHECK: Check = Check {
    id: "mirror-incomplete",
    summary: "Only one of the release's two repositories is mirrored",
    explanation: "\
A release is one small image that names all the others, and those are in a second repository:
`ocp-v4.0-art-dev` beside `ocp-release`. With a source for the first only, nodes still pull nearly everything from
quay.io. `oc adm release mirror` prints both entries.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    // With oc-mirror's files, `mirror-source-missing` reports it, and prints the entry to paste.
    if !cluster.config.knows_mirrors() || cluster.mirror_files.mirrored_release().is_some() {
        return Vec::new();
    }
    let mirrors = &cluster.config.mirrors;
    let Some((release_entry, component_repository)) = mirrors.release_source() else {
        return Vec::from_iter(components_only(cluster));
    };
    if mirrors.cover_components() {
        return Vec::new();
    }
    let message =
        "only the release image is mirrored, so its components are still pulled from quay.io";
    vec![note(release_entry, message, component_repository)]
}

fn components_only(cluster: &Ocp4Cluster) -> Option<Finding> {
    let repositories = ReleaseRepositories::OF_OPENSHIFT;
    // Hive may be told to pull the release image from the mirror itself.
    let image = cluster.release_image();
    if image.is_some_and(|image| !image.starts_with(repositories.release)) {
        return None;
    }
    let mut entries = cluster.config.mirrors.sources();
    let entry = entries.find(|entry| entry.has_mirror_of(repositories.components))?;
    let message = "only the components are mirrored, so the release image is still pulled from \
                   quay.io, unless the installer names the one in the mirror";
    Some(note(entry, message, repositories.release))
}

fn note(entry: &ImageSource, message: &str, missing_source: &str) -> Finding {
    let help =
        format!("if the nodes cannot reach quay.io, add an entry with `source: {missing_source}`");
    Finding::note(&entry.source.at, message, help)
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    fn source_entry(name: &str) -> String {
        format!("- {{source: quay.io/openshift-release-dev/{name}, mirrors: [m.corp/a]}}\n")
    }

    #[test]
    fn wants_both_repositories() {
        let release = format!("imageDigestSources:\n{}", source_entry("ocp-release"));
        CHECK
            .on(&release)
            .notes("imageDigestSources[0].source", "ocp-v4.0-art-dev");
        CHECK
            .on(&format!("{release}{}", source_entry("ocp-v4.0-art-dev")))
            .passes();
        CHECK
            .on(&release.replace("ocp-release", "ocp-v4.0-art-dev"))
            .notes("imageDigestSources[0].source", "only the components");
    }
}
