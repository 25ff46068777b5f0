//! The HtpasswdUser resource, and the Secrets and ConfigMaps that it refers to.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::diagnostic::prose::quote;
use crate::formats::kubernetes::manifest::{Object, ObjectId};
use crate::source::yaml::Node;
use crate::source::{Field, Location, Secret, Unreadable};

pub const GROUP: &str = "flanga.io";
pub const KIND: &str = "HtpasswdUser";

pub struct HtpasswdUser {
    pub id: ObjectId,
    pub at: Location,
    pub username: Field<Source>,
    pub password: Field<Source>,
}

pub enum Source {
    Value(Secret),
    Key {
        store: ObjectId,
        key: String,
        is_optional: bool,
    },
    /// Why the API server would refuse it.
    Invalid(&'static str),
}

/// A Secret or a ConfigMap.
pub struct ValueStore {
    pub id: ObjectId,
    pub at: Location,
    /// `None` for a value that the API server would refuse.
    pub values: BTreeMap<String, Option<Vec<u8>>>,
}

impl HtpasswdUser {
    pub fn read(object: &Object) -> Option<Self> {
        let source = |path| Field::new(Source::read(object, path), object.at(path));
        (object.id.kind.eq_ignore_ascii_case(KIND) || object.id.group == GROUP).then(|| Self {
            id: object.id.clone(),
            at: object.at("metadata.name"),
            username: source("spec.username"),
            password: source("spec.password"),
        })
    }

    pub fn references(&self) -> impl Iterator<Item = &ObjectId> {
        [&self.username, &self.password]
            .into_iter()
            .filter_map(|source| {
                if let Source::Key { store, .. } = &source.value {
                    Some(store)
                } else {
                    None
                }
            })
    }
}

/// Of objects that were joined with no `---`, only the last is read, and the others' users would lose their logins.
pub(super) fn refuse_if_joined(object: &Object) -> Result<(), Unreadable> {
    let is_ours = |(key, value): &(Node, Node)| {
        key.text() == Some("kind")
            && value
                .text()
                .is_some_and(|kind| [KIND, "Secret", "ConfigMap"].contains(&kind))
    };
    if !object.node.entries().iter().any(is_ours) {
        return Ok(());
    }
    let Some(key) = object
        .node
        .repeated_key()
        .or_else(|| object.get("spec")?.repeated_key())
    else {
        return Ok(());
    };
    Err(Unreadable::malformed(
        key.location(&object.file),
        format!(
            "the key {} is there twice, so only the last of the joined objects would count",
            quote(key.text().unwrap_or_default())
        ),
        "write each user as an object of its own, with a line `---` between them",
    ))
}

impl Source {
    fn read(object: &Object, path: &str) -> Self {
        let key = |kind, reference: &Node| {
            let [name, key] =
                ["name", "key"].map(|part| reference.get(part).and_then(Node::string));
            let is_optional = reference
                .get("optional")
                .is_some_and(|flag| flag.to_json() == true);
            name.zip(key).map_or(
                Self::Invalid("has a reference without a `name` and a `key`"),
                |(name, key)| Self::Key {
                    store: ObjectId::new("v1", kind, &object.id.namespace, name),
                    key: key.to_owned(),
                    is_optional,
                },
            )
        };
        if object.id.kind != KIND {
            return Self::Invalid("is in a resource whose `kind` is not spelt `HtpasswdUser`");
        }
        match ["value", "secretKeyRef", "configMapKeyRef"]
            .map(|way| object.get(&format!("{path}.{way}")))
        {
            _ if object.id.group != GROUP || object.version != "v1" => {
                Self::Invalid("cannot be read, as `apiVersion` is not `flanga.io/v1`")
            }
            [Some(value), None, None] => value
                .string()
                .map_or(Self::Invalid("is not a string; put it in quotes"), |text| {
                    Self::Value(Secret::new(text))
                }),
            [None, Some(reference), None] => key("Secret", reference),
            [None, None, Some(reference)] => key("ConfigMap", reference),
            _ => {
                Self::Invalid("needs exactly one of `value`, `secretKeyRef` and `configMapKeyRef`")
            }
        }
    }
}

impl ValueStore {
    pub fn read(object: &Object) -> Option<Self> {
        // The second wins.
        let [encoded, plain] = match (object.id.group.as_str(), object.id.kind.as_str()) {
            ("", "Secret") => ["data", "stringData"],
            ("", "ConfigMap") => ["binaryData", "data"],
            _ => return None,
        };
        let entries = |field| {
            object
                .get(field)
                .into_iter()
                .flat_map(Node::entries)
                .filter_map(|(key, value)| {
                    Some((
                        key.text()?.to_owned(),
                        if value.is_null() {
                            Some("")
                        } else {
                            value.string()
                        },
                    ))
                })
        };
        // Go's decoder passes over line breaks.
        let decoded = entries(encoded).map(|(key, text)| {
            (
                key,
                text.and_then(|text| BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok()),
            )
        });
        let values = decoded
            .chain(entries(plain).map(|(key, text)| (key, text.map(Vec::from))))
            .collect();
        Some(Self {
            id: object.id.clone(),
            at: object.at("metadata.name"),
            values,
        })
    }
}

/// The CustomResourceDefinition.
pub fn definition() -> Value {
    let (text, time) = (
        json!({"type": "string"}),
        json!({"type": "string", "format": "date-time"}),
    );
    let reference = |kind: &str| {
        json!({
            "description": format!("A key of a {kind} in this resource's namespace."),
            "type": "object",
            "required": ["name", "key"],
            "properties": {"name": text, "key": text, "optional": {"type": "boolean", "description": "Leave the user out, with no error, while the key does not exist."}},
        })
    };
    let source = json!({
        "type": "object",
        "oneOf": [{"required": ["value"]}, {"required": ["secretKeyRef"]}, {"required": ["configMapKeyRef"]}],
        "properties": {"value": text, "secretKeyRef": reference("Secret"), "configMapKeyRef": reference("ConfigMap")},
    });
    let condition = json!({
        "type": "object",
        "required": ["type", "status"],
        "properties": {"type": text, "status": text, "reason": text, "message": text, "lastUpdateTime": time, "lastTransitionTime": time},
    });
    let schema = json!({
        "description": "One line of an htpasswd file.",
        "type": "object",
        "required": ["spec"],
        "properties": {
            "spec": {"type": "object", "required": ["username", "password"], "properties": {"username": source, "password": source}},
            "status": {"type": "object", "properties": {"observedGeneration": {"type": "integer", "format": "int64"}, "conditions": {"type": "array", "items": condition}}},
        },
    });
    let columns = [
        ("Configured", "string", ".status.conditions[0].status"),
        ("Status", "string", ".status.conditions[0].message"),
        ("Age", "date", ".metadata.creationTimestamp"),
    ];
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("htpasswdusers.{GROUP}")},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {"kind": KIND, "plural": "htpasswdusers", "singular": "htpasswduser"},
            "versions": [{
                "name": "v1",
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": columns.map(|(name, kind, path)| json!({"name": name, "type": kind, "jsonPath": path})),
                "schema": {"openAPIV3Schema": schema},
            }],
        },
    })
}
