use super::pull_paths::{PullPath, has_plain_mirrors};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::RELEASE_REPOSITORIES;
use crate::formats::template::holds_placeholder;

pub const CHECK: Check = Check {
    id: "mirror-release-by-tag",
    summary: "The release image is named by its tag, which the mirrors do not apply to",
    explanation: "\
The install-config's mirrors apply only to images that are pulled by digest. A ClusterImageSet or a ClusterDeployment
that names the release on quay.io by its tag is not redirected by them. Name the image in the mirror, or write its
digest. Whether a hub resolves the tag in another way is not confirmed, so this is a warning.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    // An assisted install also has the hub's mirrors, which the files do not show.
    let hive = cluster.hive.as_ref();
    let Some(image) = hive.and_then(|hive| hive.release_image.as_ref()) else {
        return Vec::new();
    };
    let Some((repository, tag)) = image.split_once(':') else {
        return Vec::new();
    };
    if image.contains('@') || holds_placeholder(image) || !has_plain_mirrors(cluster) {
        return Vec::new();
    }
    let mut known = RELEASE_REPOSITORIES.iter();
    let Some(repositories) = known.find(|known| known.release == repository) else {
        return Vec::new();
    };
    let path = PullPath::of(cluster, repositories.release);
    let Some(mirror) = path.mirrors.first() else {
        return Vec::new();
    };
    let copy = path.copies.first().unwrap_or(mirror);
    let message = "the release image is named by its tag, and the mirrors apply only to digests, so \
                   it may still be pulled from quay.io";
    let help = format!(
        "write {}, or name the image by its digest",
        quote(&format!("{copy}:{tag}"))
    );
    vec![Finding::warning(&image.at, message, help).related(&mirror.at, "its mirror")]
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::*;
    use super::CHECK;

    #[test]
    fn a_tag_must_name_the_mirror_itself() {
        let installing = |image: String| CHECK.on(&working_sources()).with_release_image(&image);
        installing(format!("{RELEASE}:4.19.5-x86_64")).warns(
            "spec.provisioning.releaseImage",
            &format!("`{RELEASE_COPY}:4.19.5-x86_64`"),
        );
        installing(format!("{RELEASE}@sha256:ab")).passes();
        installing(format!("{RELEASE_COPY}:4.19.5-x86_64")).passes();
        let by_tag = format!("{RELEASE}:4.19.5-x86_64");
        CHECK.on("").with_release_image(&by_tag).passes();
    }
}
