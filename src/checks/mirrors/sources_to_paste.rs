//! Writes the entries that an install-config needs for the release.

use super::release_routes::PullPath;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::formats::install_config::ReleaseRepositories;

const DIGEST_SOURCES_SINCE: Release = Release(4, 14);
const RELEASE_PATH: &str = "/openshift/release-images";
const COMPONENTS_PATH: &str = "/openshift/release";

/// A repository, with the mirrors to write for it.
pub struct Entry {
    source: &'static str,
    mirrors: Vec<String>,
}

/// The entries that the output shows. If it does not show one, the install-config's own is kept,
/// or else oc-mirror's usual path is given.
pub fn best_entries(cluster: &Ocp4Cluster, repositories: &ReleaseRepositories) -> Vec<Entry> {
    let mut entries = usual_entries(repositories, &destination(cluster, repositories));
    for entry in &mut entries {
        let route = PullPath::of(cluster, entry.source);
        if !route.copies.is_empty() {
            entry.mirrors = route.copies.iter().map(ToString::to_string).collect();
        } else if !route.mirrors.is_empty() {
            entry.mirrors = route.mirrors.iter().map(ToString::to_string).collect();
        }
    }
    entries
}

/// Where oc-mirror puts the release if it is given `destination`.
pub fn usual_entries(repositories: &ReleaseRepositories, destination: &str) -> Vec<Entry> {
    vec![
        Entry {
            source: repositories.release,
            mirrors: vec![format!("{destination}{RELEASE_PATH}")],
        },
        Entry {
            source: repositories.components,
            mirrors: vec![format!("{destination}{COMPONENTS_PATH}")],
        },
    ]
}

/// If the two mirrors are oc-mirror's, each in the other's place, returns the destination.
pub fn destination_if_swapped<'a>(for_release: &'a str, for_components: &str) -> Option<&'a str> {
    let destination = for_release.strip_suffix(COMPONENTS_PATH)?;
    (for_components.strip_suffix(RELEASE_PATH) == Some(destination)).then_some(destination)
}

/// The destination that oc-mirror was probably given, or a word that the user is to replace.
fn destination(cluster: &Ocp4Cluster, repositories: &ReleaseRepositories) -> String {
    for repository in [repositories.release, repositories.components] {
        let route = PullPath::of(cluster, repository);
        for mirror in route.copies.iter().chain(&route.mirrors) {
            let destination = mirror.strip_suffix(RELEASE_PATH);
            if let Some(destination) = destination.or(mirror.strip_suffix(COMPONENTS_PATH)) {
                return destination.to_owned();
            }
        }
    }
    "REGISTRY".to_owned()
}

/// A finding's help, which ends in the block of YAML.
pub fn help(cluster: &Ocp4Cluster, entries: &[Entry]) -> String {
    let mut key = "imageDigestSources";
    let mut help = "write these entries in the install-config".to_owned();
    if cluster.release() < DIGEST_SOURCES_SINCE {
        key = "imageContentSources";
    } else if !cluster.config.mirrors.content_sources.is_empty() {
        help = "rename `imageContentSources`, and write these entries".to_owned();
    }
    help += &format!(":\n{key}:");
    for entry in entries {
        help += &format!("\n- source: {}\n  mirrors:", entry.source);
        for mirror in &entry.mirrors {
            help += &format!("\n  - {}", yaml_string(mirror));
        }
    }
    help
}

/// The text as a YAML string, in quotes unless it is an ordinary name with a path.
fn yaml_string(text: &str) -> String {
    let is_ordinary = |c: char| c.is_ascii_alphanumeric() || "-_.:/".contains(c);
    let is_plain = text.contains('/')
        && text.chars().all(is_ordinary)
        && text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !text.ends_with(':');
    if is_plain {
        return text.to_owned();
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            ' '..='~' => quoted.push(c),
            _ => quoted += &format!("\\U{:08x}", u32::from(c)),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::yaml_string;
    use crate::source::{File, yaml};

    #[test]
    fn any_text_reads_back_as_it_was() {
        for text in [
            "m.corp:8443/a/b",
            "[fd00::1]:5000/a",
            "a/b: c #d",
            "a/\"b\\\n- c\u{1b}\u{2028}",
            "*a/b",
            "10.5",
            "",
        ] {
            let file = File::of("a.yaml", &format!("- {}\n", yaml_string(text)));
            let documents = yaml::parse(&file).documents;
            assert_eq!(documents[0].items()[0].string(), Some(text));
        }
    }
}
