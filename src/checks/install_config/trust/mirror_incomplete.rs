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
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mirrors = &cluster.config.mirrors;
    let Some((source, components)) = mirrors
        .release_source()
        .filter(|_| !mirrors.cover_components())
    else {
        return Vec::new();
    };
    let message =
        "only the release image is mirrored, so its components are still pulled from quay.io";
    vec![Finding::note(
        &source.source.at,
        message,
        format!("if the nodes cannot reach quay.io, add an entry with `source: {components}`"),
    )]
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn wants_both_repositories() {
        let entry = |name| {
            format!("- {{source: quay.io/openshift-release-dev/{name}, mirrors: [m.corp/a]}}\n")
        };
        let release = format!("imageDigestSources:\n{}", entry("ocp-release"));
        CHECK
            .on(&release)
            .notes("imageDigestSources[0].source", "ocp-v4.0-art-dev");
        CHECK
            .on(&format!("{release}{}", entry("ocp-v4.0-art-dev")))
            .passes();
    }
}
