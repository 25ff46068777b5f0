//! Reads the HtpasswdUser resource from a manifest.

mod crd;
mod value_store;

use crate::diagnostic::prose::quote;
use crate::formats::kubernetes::manifest::{Object, ObjectId};
use crate::source::yaml::Node;
use crate::source::{Field, Location, Secret, Unreadable};
pub use crd::definition;
pub use value_store::ValueStore;

pub const GROUP: &str = "flanga.io";
pub const KIND: &str = "HtpasswdUser";

pub struct HtpasswdUser {
    pub id: ObjectId,
    /// The location of `metadata.name`.
    pub at: Location,
    pub username: Field<ValueSource>,
    pub password: Field<ValueSource>,
}

/// Where a username or a password comes from.
pub enum ValueSource {
    /// The resource states it under `value`.
    Literal(Secret),
    Reference(KeyReference),
    /// The API server would refuse the resource, for this reason.
    Invalid(&'static str),
}

/// A `secretKeyRef` or a `configMapKeyRef`.
pub struct KeyReference {
    /// The Secret or the ConfigMap.
    pub store: ObjectId,
    pub key: String,
    pub is_optional: bool,
}

impl HtpasswdUser {
    /// Returns `None` for an unrelated object. One whose `kind` or `apiVersion` is misspelt is
    /// read, so that the mistake can be reported.
    pub fn read(object: &Object) -> Option<Self> {
        if !object.id.kind.eq_ignore_ascii_case(KIND) && object.id.group != GROUP {
            return None;
        }
        let field = |path| Field::new(ValueSource::read(object, path), object.at(path));
        Some(Self {
            id: object.id.clone(),
            at: object.at("metadata.name"),
            username: field("spec.username"),
            password: field("spec.password"),
        })
    }

    /// The Secrets and ConfigMaps that this user refers to.
    pub fn references(&self) -> impl Iterator<Item = &ObjectId> {
        [&self.username, &self.password]
            .into_iter()
            .filter_map(|field| field.value.referenced_store())
    }
}

impl ValueSource {
    /// `path` is `spec.username` or `spec.password`.
    fn read(object: &Object, path: &str) -> Self {
        if object.id.kind != KIND {
            return Self::Invalid("is in a resource whose `kind` is not spelt `HtpasswdUser`");
        }
        if object.id.group != GROUP || object.version != "v1" {
            return Self::Invalid("cannot be read, as `apiVersion` is not `flanga.io/v1`");
        }

        let value = object.get(&format!("{path}.value"));
        let secret_ref = object.get(&format!("{path}.secretKeyRef"));
        let config_map_ref = object.get(&format!("{path}.configMapKeyRef"));
        let namespace = &object.id.namespace;
        match (value, secret_ref, config_map_ref) {
            (Some(value), None, None) => Self::read_literal(value),
            (None, Some(reference), None) => Self::read_reference(reference, "Secret", namespace),
            (None, None, Some(reference)) => {
                Self::read_reference(reference, "ConfigMap", namespace)
            }
            _ => {
                Self::Invalid("needs exactly one of `value`, `secretKeyRef` and `configMapKeyRef`")
            }
        }
    }

    fn read_literal(value: &Node) -> Self {
        match value.string() {
            Some(text) => Self::Literal(Secret::new(text)),
            None => Self::Invalid("is not a string; put it in quotes"),
        }
    }

    fn read_reference(reference: &Node, kind: &str, namespace: &str) -> Self {
        let name = reference.get("name").and_then(Node::string);
        let key = reference.get("key").and_then(Node::string);
        let Some((name, key)) = name.zip(key) else {
            return Self::Invalid("has a reference without a `name` and a `key`");
        };
        let optional = reference.get("optional");
        Self::Reference(KeyReference {
            store: ObjectId::new("v1", kind, namespace, name),
            key: key.to_owned(),
            is_optional: optional.is_some_and(|flag| flag.to_json() == true),
        })
    }

    fn referenced_store(&self) -> Option<&ObjectId> {
        match self {
            Self::Reference(reference) => Some(&reference.store),
            Self::Literal(_) | Self::Invalid(_) => None,
        }
    }
}

/// Refuses objects that were joined with no `---` between them. Only the last of them would be
/// read, and the users of the others would lose their logins.
pub(super) fn refuse_if_joined(object: &Object) -> Result<(), Unreadable> {
    if !states_login_kind(object) {
        return Ok(());
    }
    let Some(key) = find_repeated_key(object) else {
        return Ok(());
    };
    let cause = format!(
        "the key {} appears twice, so only the last of the joined objects would count",
        quote(key.text().unwrap_or_default())
    );
    let help = "write each user as an object of its own, with a line `---` between them";
    Err(Unreadable::malformed(
        key.location(&object.file),
        cause,
        help,
    ))
}

/// Whether any `kind` is one that affects logins. Joined objects have several `kind` keys.
fn states_login_kind(object: &Object) -> bool {
    let entries = object.node.entries().iter();
    entries
        .filter(|(key, _)| key.text() == Some("kind"))
        .any(|(_, kind)| matches!(kind.text(), Some(KIND | "Secret" | "ConfigMap")))
}

/// A key that stands twice at the top of the object, or in its `spec`.
fn find_repeated_key(object: &Object) -> Option<&Node> {
    if let Some(key) = object.node.repeated_key() {
        return Some(key);
    }
    object.get("spec")?.repeated_key()
}
