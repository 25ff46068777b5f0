//! `imageDigestSources`, and its deprecated twin `imageContentSources`.

use crate::net::{Endpoint, dns_name_fault, is_within};
use crate::source::{Cursor, Field};

/// An install pulls the release image and the components that it names, from two repositories.
const COMPONENTS: [&str; 3] = [
    "quay.io/openshift-release-dev/ocp-v4.0-art-dev",
    "quay.io/okd/scos-content",
    "quay.io/openshift/okd-content",
];
const RELEASES: [&str; 3] = [
    "quay.io/openshift-release-dev/ocp-release",
    "quay.io/okd/scos-release",
    "quay.io/openshift/okd",
];

const PUBLIC: [&str; 11] = [
    "quay.io",
    "redhat.io",
    "redhat.com",
    "docker.io",
    "ghcr.io",
    "gcr.io",
    "pkg.dev",
    "azurecr.io",
    "amazonaws.com",
    "icr.io",
    "jfrog.io",
];

#[derive(Debug)]
pub struct Mirrors {
    pub digest_sources: Field<Vec<Source>>,
    pub content_sources: Field<Vec<Source>>,
}

#[derive(Debug)]
pub struct Source {
    pub source: Field<Repository>,
    pub mirrors: Vec<Field<Repository>>,
    pub policy: Field<String>,
}

/// `host[:port]`, with or without a path, as written.
#[derive(Debug)]
pub struct Repository(pub String);

impl Mirrors {
    pub(super) fn read(root: &Cursor) -> Self {
        let [digest_sources, content_sources] =
            ["imageDigestSources", "imageContentSources"].map(|key| {
                let list = root.get(key);
                list.field(list.items().iter().map(Source::read).collect())
            });
        Self {
            digest_sources,
            content_sources,
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.digest_sources
            .iter()
            .chain(self.content_sources.iter())
    }

    /// Each well-formed mirror with its registry, the first for each registry only.
    pub fn registries(&self) -> Vec<(&Field<Repository>, Endpoint)> {
        let mut seen = std::collections::BTreeSet::new();
        let mirrors = self.sources().flat_map(|source| &source.mirrors);
        mirrors
            .filter_map(|mirror| Some((mirror, mirror.endpoint()?)))
            .filter(|(_, at)| seen.insert(at.clone()))
            .collect()
    }

    /// Whether the install can do without Red Hat's registries.
    pub fn cover_components(&self) -> bool {
        COMPONENTS
            .iter()
            .any(|repository| self.covering(repository).is_some())
    }

    /// The source that mirrors the release image, with the component repository that belongs to it.
    pub fn release_source(&self) -> Option<(&Source, &'static str)> {
        RELEASES
            .iter()
            .zip(COMPONENTS)
            .find_map(|(release, components)| Some((self.covering(release)?, components)))
    }

    fn covering(&self, repository: &str) -> Option<&Source> {
        self.sources().find(|source| {
            !source.mirrors.is_empty() && Repository::holds(&source.source.0, repository)
        })
    }
}

impl Source {
    fn read(entry: &Cursor) -> Self {
        let source = Self {
            source: entry.get("source").text().map(Repository),
            mirrors: entry
                .get("mirrors")
                .texts()
                .into_iter()
                .map(|mirror| mirror.map(Repository))
                .collect(),
            policy: entry.get("sourcePolicy").text(),
        };
        entry.close(&[]);
        source
    }
}

impl Repository {
    /// Whether `repository` is `scope` or lies under it.
    pub fn holds(scope: &str, repository: &str) -> bool {
        repository
            .strip_prefix(scope)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn registry(&self) -> &str {
        self.0.split('/').next().unwrap_or_default()
    }

    pub fn endpoint(&self) -> Option<Endpoint> {
        Endpoint::parse(self.registry()).filter(|_| self.fault().is_none())
    }

    /// On the internet, with a publicly trusted certificate.
    pub fn is_public(&self) -> bool {
        PUBLIC
            .iter()
            .any(|domain| is_within(self.registry(), domain))
    }

    /// Why the installer would refuse this.
    pub fn fault(&self) -> Option<&'static str> {
        let (registry, path) = self
            .0
            .split_once('/')
            .map_or((self.0.as_str(), None), |(registry, path)| {
                (registry, Some(path))
            });
        let (host, port) = registry
            .rsplit_once(':')
            .filter(|_| !registry.ends_with(']'))
            .unwrap_or((registry, "0"));
        let fault = if self.0.is_empty() {
            "is empty"
        } else if self.0.contains("://") {
            "has a scheme"
        } else if self.0.contains('*') && !self.0.contains('@') {
            "has a wildcard"
        } else if self.0.contains('@') {
            "has a digest or credentials"
        } else if path.is_some_and(|path| path.contains(':'))
            || port.is_empty()
            || !port.bytes().all(|byte| byte.is_ascii_digit())
        {
            "has a tag"
        } else if dns_name_fault(&host.to_ascii_lowercase()).is_some() {
            "does not start with a host name"
        } else if path.is_some() && !registry.contains(['.', ':']) && registry != "localhost" {
            "is a short name, with no registry"
        } else if path.is_some_and(|path| !path.split('/').all(is_path_component)) {
            "has a path that is not made of lower-case names"
        } else {
            return None;
        };
        Some(fault)
    }
}

/// Runs of lower-case letters and digits, joined by `.`, `_`, `__` or any number of `-`.
fn is_path_component(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    let is_joint =
        |joint: &str| matches!(joint, "." | "_" | "__") || joint.bytes().all(|byte| byte == b'-');
    text.starts_with(is_plain) && text.ends_with(is_plain) && text.split(is_plain).all(is_joint)
}
