//! The name of a mirror or of its source.

use crate::net::{Endpoint, dns_name_fault, is_within};

const MAX_NAME_LENGTH: usize = 255;

/// The installer's parser puts this before a name that has no path, and it counts in the length.
const DOCKER_HUB_LIBRARY: &str = "docker.io/library/";

const MAX_TAG_LENGTH: usize = 128;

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

/// `host[:port]`, with or without a path, as it is written.
#[derive(Debug)]
pub struct Repository(pub String);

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

    /// The endpoint of the registry, unless the name has a fault.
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

    /// Why this is not the name of a repository or a registry.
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
        if text.len() > MAX_NAME_LENGTH {
            return Some("is longer than 255 characters");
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

        let Some(path) = path else {
            return bare_registry_fault(host, port);
        };
        if !registry.contains(['.', ':']) && registry != "localhost" {
            return Some("is a short name, with no registry");
        }
        if !path.split('/').all(is_path_component) {
            return Some("has a path that is not made of lower-case names");
        }
        if registry == "index.docker.io" {
            return Some("is under `index.docker.io`, which must be written `docker.io`");
        }
        if registry == "docker.io" && !path.contains('/') {
            return Some("lacks the `library/` that follows `docker.io/` in its full name");
        }
        None
    }

    /// Whether the installer accepts the name although it has a fault. Its parser takes
    /// `mirror_1.example/ocp` for a path, and `mirror:latest` for a host and a port.
    pub fn slips_past_installer(&self) -> bool {
        let text = &self.0;
        if text.contains('/') {
            let registry = self.registry();
            return text.len() <= MAX_NAME_LENGTH
                && registry.contains('_')
                && registry.contains('.')
                && text.split('/').all(is_path_component);
        }
        let (host, port) = split_port(text);
        port.is_some_and(is_tag)
            && dns_name_fault(host).is_none()
            && bare_registry_fault(host, port).is_none()
    }
}

/// The installer first parses a registry without a path as an image on Docker Hub.
fn bare_registry_fault(host: &str, port: Option<&str>) -> Option<&'static str> {
    if host.contains(|c: char| c.is_ascii_uppercase()) {
        return Some("has upper-case letters, and no path");
    }
    if DOCKER_HUB_LIBRARY.len() + host.len() > MAX_NAME_LENGTH {
        return Some("is too long for a registry");
    }
    let is_hexadecimal = host.bytes().all(|byte| byte.is_ascii_hexdigit());
    if port.is_none() && host.len() == 64 && is_hexadecimal {
        return Some("is 64 hexadecimal digits, like the id of an image");
    }
    None
}

fn is_tag(text: &str) -> bool {
    let is_word_character = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.len() <= MAX_TAG_LENGTH
        && text.starts_with(is_word_character)
        && text
            .chars()
            .all(|c| is_word_character(c) || c == '.' || c == '-')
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
