//! Finds the install-configs in a file: the file itself, or copies inside a ConfigMap or Secret.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::InstallConfig;
use crate::source::yaml::{self, Node, Stream};
use crate::source::{File, Keys, Location, Reader, Shown, Unreadable};

const OWN_KEYS: [&str; 7] = [
    "baseDomain",
    "pullSecret",
    "controlPlane",
    "compute",
    "platform",
    "networking",
    "sshKey",
];
const DATA_KEYS: [&str; 2] = ["install-config.yaml", "install-config"];

/// What held the install-config.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Wrapper {
    File,
    /// `manifests/cluster-config.yaml`, in which the installer has blanked the pull secret.
    ConfigMap(Shown),
    /// Hive's form. Hive adds the pull secret from another Secret.
    Secret(Shown),
}

/// Whether text that may not parse was meant as an install-config.
pub fn looks_like(text: &str) -> bool {
    let key_of = |line: &str| {
        line.trim_start()
            .split_once(':')
            .map(|(key, _)| key.trim_matches(['"', '\'']).to_owned())
    };
    let is_own = |key: &str| text.lines().filter_map(key_of).any(|found| found == key);
    let is_top = |key: &str| text.lines().any(|line| line.starts_with(key));
    let is_object =
        is_top("kind:") && text.contains("install-config") && DATA_KEYS.into_iter().any(is_own);
    is_object
        || (text.contains("baseDomain")
            && text.contains("apiVersion")
            && (!is_top("kind:")
                || text
                    .lines()
                    .any(|line| line.starts_with("kind:") && line.contains("InstallConfig")))
            && OWN_KEYS
                .into_iter()
                .filter(|key| text.contains(key))
                .count()
                >= 3)
}

/// Every install-config in `file`. With `certain`, the file is taken for one whatever it holds.
pub fn find(file: &Arc<File>, certain: bool) -> Result<Vec<InstallConfig>, Unreadable> {
    find_as_written(file, certain).or_else(|fault| {
        // A placeholder may stand where YAML cannot take it, as in `tags: [${TAG}]`.
        let again = matches!(fault, Unreadable::Malformed(_))
            .then(|| find_as_written(&super::placeholder::defused(file)?, certain).ok());
        again
            .flatten()
            .filter(|found| found.iter().any(|config| !config.placeholders.is_empty()))
            .ok_or(fault)
    })
}

fn find_as_written(file: &Arc<File>, certain: bool) -> Result<Vec<InstallConfig>, Unreadable> {
    let stream = yaml::parse(file);
    let objects = stream.documents.iter().flat_map(Node::objects);
    let embedded: Vec<_> = objects
        .filter_map(|object| embedded(file, object))
        .collect::<Result<_, _>>()?;
    if embedded.is_empty() && (certain || stream.documents.iter().any(is_install_config)) {
        return Ok(vec![decode(file, stream, Wrapper::File, true)?]);
    }
    stream.fault.map_or(Ok(embedded), Err)
}

fn is_install_config(document: &Node) -> bool {
    let has = |name: &str| {
        document
            .entries()
            .iter()
            .any(|(key, _)| key.text().is_some_and(|key| key.eq_ignore_ascii_case(name)))
    };
    let kind = document.get("kind").and_then(Node::text);
    let own_keys = OWN_KEYS.into_iter().filter(|key| has(key)).count();
    kind.is_none_or(|kind| kind == "InstallConfig")
        && (has("apiVersion") || has("metadata"))
        && (own_keys >= 2 || has("baseDomain"))
}

fn embedded(file: &Arc<File>, object: &Node) -> Option<Result<InstallConfig, Unreadable>> {
    let name = object
        .get("metadata")
        .and_then(|metadata| metadata.get("name")?.text())
        .unwrap_or_default();
    let name = Shown::new(name);
    let under = |section: &str| {
        DATA_KEYS
            .iter()
            .find_map(|key| object.get(section)?.get(key))
    };
    let (container, holder, encoded) = match (object.get("kind")?.text()?, under("stringData")) {
        ("ConfigMap", _) => (Wrapper::ConfigMap(name), under("data")?, false),
        ("Secret", Some(holder)) => (Wrapper::Secret(name), holder, false),
        ("Secret", None) => (Wrapper::Secret(name), under("data")?, true),
        _ => return None,
    };
    let text = match holder.text() {
        Some(text) if encoded => BASE64_STANDARD
            .decode(text.replace(['\r', '\n'], ""))
            .map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned())
            .map_err(|_| {
                (
                    "the Secret's install-config is not base64",
                    "encode it, or move it under `stringData`",
                )
            }),
        Some(text) => Ok(text.to_owned()),
        None => Err((
            "the install-config in this object is not a string",
            "write `|` after the key",
        )),
    };
    Some(
        text.map_err(|(cause, help)| Unreadable::malformed(holder.location(file), cause, help))
            .and_then(|text| {
                let (stream, exact) = yaml::parse_embedded(file, holder, &text);
                decode(file, stream, container, exact)
            }),
    )
}

/// The installer reads the first document and stops, so a fault after it does no harm.
fn decode(
    file: &Arc<File>,
    stream: Stream,
    container: Wrapper,
    exact: bool,
) -> Result<InstallConfig, Unreadable> {
    let help = "an install-config is one mapping, with apiVersion, baseDomain, metadata, platform and pullSecret";
    let (root, rest) = match (stream.documents.split_first(), &stream.fault) {
        (Some((root, rest)), _) if !root.entries().is_empty() => (root, rest),
        (first, None) => {
            let (at, cause) = match first {
                Some((root, _)) if !root.is_null() => {
                    (root.location(file), "it is not a mapping of keys to values")
                }
                Some((root, [_, ..])) => (
                    root.location(file),
                    "its first document is empty, and no other is read",
                ),
                _ => (Location::new(file, 0..0), "the install-config is empty"),
            };
            return Err(Unreadable::malformed(at, cause, help));
        }
        (_, Some(fault)) => return Err(fault.clone()),
    };
    let extra_document = match &stream.fault {
        Some(Unreadable::Malformed(fault)) if starts_document(file, root, &fault.at) => {
            Some(fault.at.clone())
        }
        Some(fault) => return Err(fault.clone()),
        None => None,
    };
    let extra_document = rest
        .iter()
        .find(|document| !document.is_null())
        .map(|next| next.location(file))
        .or(extra_document);
    let reader = Reader::new(file, Keys::AnyCase).opaque(!exact);
    let config = InstallConfig::read(&reader.root(root), container);
    Ok(InstallConfig {
        decode_issues: reader.finish(),
        extra_document,
        ..config
    })
}

/// Whether a document marker stands between `root` and `fault`.
fn starts_document(file: &Arc<File>, root: &Node, fault: &Location) -> bool {
    file.text
        .get(root.location(file).offset()..fault.offset())
        .is_some_and(|between| between.contains("\n---"))
}
