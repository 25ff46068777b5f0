//! Where the Secrets of a ClusterDeployment come from, other than a Secret with an install-config.

use crate::formats::install_config::pull_secret;
use crate::formats::kubernetes::manifest::{Object, decode_secret_data};
use crate::formats::{Document, Input};
use crate::source::{Cursor, Decoder, Field, KeyCase, Secret};

const PULL_SECRET_KEY: &str = ".dockerconfigjson";
pub const KUSTOMIZATION_NAMES: [&str; 2] = ["kustomization.yaml", "kustomization.yml"];

pub enum SecretSource {
    PullSecret(PullSecret),
    WrappedFile(WrappedFile),
}

/// A Secret with a valid pull secret. The credentials are not kept.
pub struct PullSecret {
    pub name: String,
    pub namespace: String,
    pub file_name: String,
    pub registries: Vec<String>,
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
        sources.extend(
            wrapped_files(input)
                .into_iter()
                .map(SecretSource::WrappedFile),
        );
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

fn wrapped_files(kustomization: &Input) -> Vec<WrappedFile> {
    let Some(document) = kustomization.yaml().documents.first() else {
        return Vec::new();
    };
    let decoder = Decoder::new(&kustomization.file, KeyCase::Exact);
    let mut wrapped_files = Vec::new();
    for generator in decoder.root(document).get("secretGenerator").items() {
        let secret_name = generator.get("name").text();
        for entry in generator.get("files").items() {
            wrapped_files.extend(WrappedFile::read(&secret_name, &entry));
        }
    }
    wrapped_files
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
