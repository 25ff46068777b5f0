//! Takes the text of an install-config out of a ConfigMap or a Secret.

use std::sync::Arc;

use super::{DATA_KEYS, Wrapper};
use crate::formats::kubernetes::manifest::{Object, decode_secret_data};
use crate::source::yaml::Node;
use crate::source::{Field, File, Shown, Unreadable};

/// The value that holds an install-config inside a ConfigMap or a Secret.
pub struct EmbeddedConfig<'a> {
    pub wrapper: Wrapper,
    pub value: &'a Node,
    pub is_base64: bool,
}

/// Where in a cluster a ConfigMap or a Secret puts its install-config.
#[derive(Debug)]
pub struct DataEntry {
    /// It is empty if the object states none.
    pub namespace: String,
    pub key: Field<String>,
}

impl DataEntry {
    pub fn find(file: &Arc<File>, node: &Node) -> Option<Self> {
        let object = Object::new(file, node);
        for name in DATA_KEYS {
            for section in ["stringData", "data"] {
                let entries = object.get(section).map(Node::entries).unwrap_or_default();
                if let Some((key, _)) = entries.iter().find(|(key, _)| key.text() == Some(name)) {
                    let at = object.key_at(key, &format!("{section}.{name}"));
                    return Some(Self {
                        namespace: object.id.namespace.clone(),
                        key: Field::new(name.to_owned(), at),
                    });
                }
            }
        }
        None
    }
}

impl<'a> EmbeddedConfig<'a> {
    pub fn find(object: &'a Node) -> Option<Self> {
        let metadata = object.get("metadata");
        let name = metadata.and_then(|metadata| metadata.get("name")?.text());
        let name = Shown::new(name.unwrap_or_default());
        let under = |section: &str| {
            DATA_KEYS
                .iter()
                .find_map(|key| object.get(section)?.get(key))
        };
        match object.get("kind")?.text()? {
            "ConfigMap" => Some(Self {
                wrapper: Wrapper::ConfigMap(name),
                value: under("data")?,
                is_base64: false,
            }),
            "Secret" => {
                let plain = under("stringData");
                Some(Self {
                    wrapper: Wrapper::Secret(name),
                    value: plain.or_else(|| under("data"))?,
                    is_base64: plain.is_none(),
                })
            }
            _ => None,
        }
    }

    pub fn text(&self, file: &Arc<File>) -> Result<String, Unreadable> {
        let malformed = |cause, help| Unreadable::malformed(self.value.location(file), cause, help);
        let Some(text) = self.value.text() else {
            return Err(malformed(
                "the install-config in this object is not a string",
                "write `|` after the key",
            ));
        };
        if !self.is_base64 {
            return Ok(text.to_owned());
        }
        let Some(bytes) = decode_secret_data(text) else {
            return Err(malformed(
                "the Secret's install-config is not base64",
                "encode it, or move it under `stringData`",
            ));
        };
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }
}
