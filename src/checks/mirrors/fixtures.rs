//! Inputs that the tests of the mirror checks share.

pub const RELEASE: &str = "quay.io/openshift-release-dev/ocp-release";
pub const COMPONENTS: &str = "quay.io/openshift-release-dev/ocp-v4.0-art-dev";
pub const RELEASE_COPY: &str = "m.corp/openshift/release-images";
pub const COMPONENTS_COPY: &str = "m.corp/openshift/release";

fn entries(release: &str, components: &str) -> String {
    format!(
        "[{{source: {RELEASE}, mirrors: [{release}]}}, \
         {{source: {COMPONENTS}, mirrors: [{components}]}}]"
    )
}

/// `imageDigestSources` with these mirrors for the two repositories.
pub fn sources(release: &str, components: &str) -> String {
    format!("imageDigestSources: {}\n", entries(release, components))
}

pub fn working_sources() -> String {
    sources(RELEASE_COPY, COMPONENTS_COPY)
}

/// What oc-mirror v2 writes for a release.
pub fn output() -> String {
    format!(
        "kind: ImageDigestMirrorSet\nmetadata: {{name: idms-release-0}}\n\
         spec: {{imageDigestMirrors: {}}}\n",
        entries(RELEASE_COPY, COMPONENTS_COPY)
    )
}

/// An ImageSetConfiguration of v2, with these keys under `mirror.platform`.
pub fn image_set_config(platform: &str) -> String {
    format!(
        "apiVersion: mirror.openshift.io/v2alpha1\nkind: ImageSetConfiguration\n\
         mirror: {{platform: {{{platform}}}}}\n"
    )
}
