//! Where the Secrets of a ClusterDeployment come from, other than a Secret with an install-config.

use crate::formats::install_config::pull_secret;
use crate::formats::kubernetes::manifest::{Object, decode_secret_data};
use crate::formats::{Document, Input};
use crate::source::{Cursor, Decoder, Field, KeyCase, Secret};

const PULL_SECRET_KEY: &str = ".dockerconfigjson";
const KUSTOMIZATION_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
/// The keys of a kustomization that can change any field of an object.
const PATCHING_KEYS: [&str; 6] = [
    "components",
    "patches",
    "patchesJson6902",
    "patchesStrategicMerge",
    "replacements",
    "transformers",
];

pub enum SecretSource {
    PullSecret(PullSecret),
    Kustomization(Kustomization),
}

/// A Secret with a valid pull secret. The credentials are not kept.
pub struct PullSecret {
    pub name: String,
    pub namespace: String,
    pub file_name: String,
    pub registries: Vec<String>,
}

pub struct Kustomization {
    pub wrapped_files: Vec<WrappedFile>,
    /// Patches that name another kind as their target do not count.
    pub has_patches: bool,
}

/// A file that `secretGenerator` puts into a Secret.
pub struct WrappedFile {
    pub secret_name: String,
    /// The key under which the Secret holds it.
    pub key: Field<String>,
    /// Relative to the kustomization's folder.
    pub path: String,
}

pub fn read(input: &Input) -> Vec<Document> {
    let mut sources = Vec::new();
    if KUSTOMIZATION_NAMES.contains(&input.file.base_name().as_str()) {
        sources.extend(Kustomization::read(input).map(SecretSource::Kustomization));
    } else if input.may_be_yaml_or_json() && input.file.text.contains(PULL_SECRET_KEY) {
        for object in input.objects() {
            sources.extend(PullSecret::read(&object).map(SecretSource::PullSecret));
        }
    }
    sources.into_iter().map(Document::SecretSource).collect()
}

impl PullSecret {
    fn read(object: &Object) -> Option<Self> {
        if object.id.kind != "Secret" {
            return None;
        }
        let value_in = |section| object.get(section)?.get(PULL_SECRET_KEY)?.text();
        let text = match value_in("stringData") {
            Some(text) => text.to_owned(),
            None => String::from_utf8(decode_secret_data(value_in("data")?)?).ok()?,
        };
        Some(Self {
            name: object.id.name.clone(),
            namespace: object.id.namespace.clone(),
            file_name: object.file.name.clone(),
            registries: pull_secret::registries(&Secret::new(text)).ok()?,
        })
    }
}

impl Kustomization {
    /// Returns `None` if it neither wraps a file nor patches an object.
    fn read(input: &Input) -> Option<Self> {
        let document = input.yaml().documents.first()?;
        let decoder = Decoder::new(&input.file, KeyCase::Exact);
        let root = decoder.root(document);

        let mut wrapped_files = Vec::new();
        for generator in root.get("secretGenerator").items() {
            let secret_name = generator.get("name").text();
            for entry in generator.get("files").items() {
                wrapped_files.extend(WrappedFile::read(&secret_name, &entry));
            }
        }
        let has_patches = PATCHING_KEYS
            .iter()
            .any(|key| root.get(key).items().iter().any(may_patch_install));
        if wrapped_files.is_empty() && !has_patches {
            return None;
        }
        Some(Self {
            wrapped_files,
            has_patches,
        })
    }
}

/// Whether an entry under one of `PATCHING_KEYS` may change what Hive installs.
fn may_patch_install(entry: &Cursor) -> bool {
    let target = entry.get("target").get("kind").written();
    target.is_none_or(|kind| ["ClusterDeployment", "ClusterImageSet", "Secret"].contains(&kind))
}

impl WrappedFile {
    /// An entry is `KEY=PATH`, or a path whose last part is the key.
    fn read(secret_name: &str, entry: &Cursor) -> Option<Self> {
        let written = entry.written()?;
        let (key, path) = match written.split_once('=') {
            Some(key_and_path) => key_and_path,
            None => (written.rsplit('/').next()?, written),
        };
        Some(Self {
            secret_name: secret_name.to_owned(),
            key: entry.field(key.to_owned()),
            path: path.to_owned(),
        })
    }
}
