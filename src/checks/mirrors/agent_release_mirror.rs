use super::pull_paths::{PullPath, has_plain_mirrors};
use super::sources_to_paste::{best_entries, help};
use crate::checks::{Check, Run};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::ReleaseRepositories;

pub const CHECK: Check = Check {
    id: "agent-release-mirror",
    summary: "The agent-based installer does not find the release's mirror",
    explanation: "\
The agent-based installer looks for an entry whose source is exactly the release image's repository, and hands the
first of its mirrors to the service on the rendezvous host. A source such as `quay.io/openshift-release-dev` is
accepted with a warning, and it is not confirmed that such an install comes up.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    if cluster.method() != Method::Agent || !has_plain_mirrors(cluster) {
        return Vec::new();
    }
    let repositories = ReleaseRepositories::OF_OPENSHIFT;
    let path = PullPath::of(cluster, repositories.release);
    let Some(entry) = path.entries.first() else {
        return Vec::new();
    };
    // `mirror-path-differs` prints the same entries.
    if path.misses_every_copy() {
        return Vec::new();
    }
    let help = help(cluster, &best_entries(cluster, repositories));

    if !path.has_exact_source() {
        let message = "no source is exactly the release image's repository, so the agent-based \
                       installer finds no mirror for the release, and the install may stall";
        return vec![Finding::warning(&entry.source.at, message, help)];
    }
    if let Some(first) = path.mirrors.first()
        && let Some(copy) = path.copies.first()
        && !path.has_copy_at(first)
    {
        let message = format!(
            "the agent-based installer takes the release from the first mirror, and it is not \
             mirrored to {}, so the install may stall",
            quote(first)
        );
        let finding = Finding::warning(&first.at, message, help);
        return vec![finding.related(&copy.at, "the release is here")];
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::*;
    use super::CHECK;
    use crate::cluster::method::Method;

    #[test]
    fn the_source_must_be_the_repository_itself() {
        let namespace =
            "imageDigestSources: [{source: quay.io/openshift-release-dev, mirrors: [m.corp/a]}]";
        CHECK.on(namespace).passes();
        CHECK
            .on(namespace)
            .by(Method::Agent)
            .warns("imageDigestSources[0].source", "- m.corp/a/ocp-release");
    }

    #[test]
    fn the_first_mirror_must_have_the_release() {
        let with_mirrors = |mirrors: String| {
            let given = CHECK.on(&sources(&mirrors, COMPONENTS_COPY));
            given.by(Method::Agent).with_file("idms.yaml", &output())
        };
        with_mirrors(format!("{RELEASE_COPY}, m.corp/old")).passes();
        with_mirrors(format!("m.corp/old, {RELEASE_COPY}"))
            .warns("imageDigestSources[0].mirrors[0]", "`m.corp/old`");
    }
}
