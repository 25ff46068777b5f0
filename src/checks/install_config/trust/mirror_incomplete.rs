use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "mirror-incomplete",
    summary: "The release image is mirrored, but not its components",
    explanation: "\
A release is one small image that names all the others, and those are in a second repository:
`ocp-v4.0-art-dev` beside `ocp-release`. With a source for the first only, nodes still pull nearly everything from
quay.io. `oc adm release mirror` prints both entries.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mirrors = &cluster.config.mirrors;
    let Some((release_entry, component_repository)) = mirrors.release_source() else {
        return Vec::new();
    };
    if mirrors.cover_components() || !cluster.config.knows_mirrors() {
        return Vec::new();
    }
    // `mirror-source-missing` reports it, with the entry to paste.
    if cluster.mirror_files.mirrored_release().is_some() {
        return Vec::new();
    }
    let message =
        "only the release image is mirrored, so its components are still pulled from quay.io";
    let help = format!(
        "if the nodes cannot reach quay.io, add an entry with `source: {component_repository}`"
    );
    vec![Finding::note(&release_entry.source.at, message, help)]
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
    }
}
