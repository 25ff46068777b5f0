//! Reads the mirror registries in `imageDigestSources` and in the deprecated `imageContentSources`.

use std::collections::BTreeSet;

use crate::net::{Endpoint, dns_name_fault, is_within};
use crate::source::{Cursor, Field};

/// An install pulls from two repositories.
struct ReleaseRepositories {
    /// The repository of the release image.
    release: &'static str,
    /// The repository of the component images that the release image names.
    components: &'static str,
}

const RELEASE_REPOSITORIES: [ReleaseRepositories; 3] = [
    ReleaseRepositories {
        release: "quay.io/openshift-release-dev/ocp-release",
        components: "quay.io/openshift-release-dev/ocp-v4.0-art-dev",
    },
    ReleaseRepositories {
        release: "quay.io/okd/scos-release",
        components: "quay.io/okd/scos-content",
    },
    ReleaseRepositories {
        release: "quay.io/openshift/okd",
        components: "quay.io/openshift/okd-content",
    },
];

const PUBLIC_REGISTRY_DOMAINS: [&str; 11] = [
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
    pub digest_sources: Field<Vec<ImageSource>>,
    pub content_sources: Field<Vec<ImageSource>>,
}

/// An entry of either list: a repository, and the mirrors that hold copies of it.
#[derive(Debug)]
pub struct ImageSource {
    pub source: Field<Repository>,
    pub mirrors: Vec<Field<Repository>>,
    /// `sourcePolicy`.
    pub policy: Field<String>,
}

/// `host[:port]`, with or without a path, as it is written.
#[derive(Debug)]
pub struct Repository(pub String);

impl Mirrors {
    pub(super) fn read(root: &Cursor) -> Self {
        Self {
            digest_sources: ImageSource::read_list(&root.get("imageDigestSources")),
            content_sources: ImageSource::read_list(&root.get("imageContentSources")),
        }
    }

    /// The entries of both lists.
    pub fn sources(&self) -> impl Iterator<Item = &ImageSource> {
        self.digest_sources
            .iter()
            .chain(self.content_sources.iter())
    }

    /// The first valid mirror on each registry, with the endpoint of that registry.
    pub fn registries(&self) -> Vec<(&Field<Repository>, Endpoint)> {
        let mut seen = BTreeSet::new();
        let mut registries = Vec::new();
        for mirror in self.sources().flat_map(|source| &source.mirrors) {
            if let Some(endpoint) = mirror.endpoint()
                && seen.insert(endpoint.clone())
            {
                registries.push((mirror, endpoint));
            }
        }
        registries
    }

    /// Whether the component images are mirrored, so that the install can do without Red Hat's
    /// registries.
    pub fn cover_components(&self) -> bool {
        RELEASE_REPOSITORIES
            .iter()
            .any(|repositories| self.source_for(repositories.components).is_some())
    }

    /// The entry that mirrors the release image, and the repository of that release's components.
    pub fn release_source(&self) -> Option<(&ImageSource, &'static str)> {
        for repositories in &RELEASE_REPOSITORIES {
            if let Some(source) = self.source_for(repositories.release) {
                return Some((source, repositories.components));
            }
        }
        None
    }

    fn source_for(&self, repository: &str) -> Option<&ImageSource> {
        self.sources().find(|entry| entry.has_mirror_of(repository))
    }
}

impl ImageSource {
    fn read_list(list: &Cursor) -> Field<Vec<Self>> {
        list.field(list.items().iter().map(Self::read).collect())
    }

    fn read(entry: &Cursor) -> Self {
        let source = entry.get("source").text();
        let mirrors = entry.get("mirrors").texts();
        let policy = entry.get("sourcePolicy").text();
        Self {
            source: source.map(Repository),
            mirrors: mirrors
                .into_iter()
                .map(|mirror| mirror.map(Repository))
                .collect(),
            policy,
        }
    }

    fn has_mirror_of(&self, repository: &str) -> bool {
        !self.mirrors.is_empty() && Repository::holds(&self.source.0, repository)
    }
}

impl Repository {
    /// Whether `repository` is `scope` or lies under it.
    pub fn holds(scope: &str, repository: &str) -> bool {
        repository
            .strip_prefix(scope)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// `host[:port]`, without the path.
    pub fn registry(&self) -> &str {
        self.0.split('/').next().unwrap_or_default()
    }

    /// The endpoint of the registry, unless the installer would refuse this repository.
    pub fn endpoint(&self) -> Option<Endpoint> {
        if self.fault().is_some() {
            return None;
        }
        Endpoint::parse(self.registry())
    }

    /// Whether the registry is on the internet, and so has a publicly trusted certificate.
    pub fn is_public(&self) -> bool {
        PUBLIC_REGISTRY_DOMAINS
            .iter()
            .any(|domain| is_within(self.registry(), domain))
    }

    /// Why the installer would refuse this repository.
    pub fn fault(&self) -> Option<&'static str> {
        let text = &self.0;
        if text.is_empty() {
            return Some("is empty");
        }
        if text.contains("://") {
            return Some("has a scheme");
        }
        if text.contains('@') {
            return Some("has a digest or credentials");
        }
        if text.contains('*') {
            return Some("has a wildcard");
        }

        let registry = self.registry();
        let path = text.split_once('/').map(|(_, path)| path);
        let (host, port) = split_port(registry);
        if path.is_some_and(|path| path.contains(':')) || !port.is_none_or(is_number) {
            return Some("has a tag");
        }
        if dns_name_fault(&host.to_ascii_lowercase()).is_some() {
            return Some("does not start with a host name");
        }

        // A registry without a path has nothing more that could be wrong.
        let path = path?;
        if !registry.contains(['.', ':']) && registry != "localhost" {
            return Some("is a short name, with no registry");
        }
        if !path.split('/').all(is_path_component) {
            return Some("has a path that is not made of lower-case names");
        }
        None
    }
}

/// Splits `host[:port]`. The colons of an IPv6 address in brackets do not start a port.
fn split_port(registry: &str) -> (&str, Option<&str>) {
    match registry.rsplit_once(':') {
        Some((host, port)) if !registry.ends_with(']') => (host, Some(port)),
        _ => (registry, None),
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `text` consists of runs of lower-case letters and digits, joined by separators.
fn is_path_component(text: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text.split(is_alphanumeric).all(is_separator)
}

/// A separator is `.`, `_`, `__` or any number of `-`, including none.
fn is_separator(text: &str) -> bool {
    matches!(text, "." | "_" | "__") || text.bytes().all(|byte| byte == b'-')
}
