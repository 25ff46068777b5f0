//! Reads the values of a Secret or a ConfigMap.

use std::collections::BTreeMap;

use crate::formats::kubernetes::manifest::{Object, ObjectId, decode_secret_data};
use crate::source::Location;
use crate::source::yaml::Node;

/// A Secret or a ConfigMap.
pub struct ValueStore {
    pub id: ObjectId,
    /// The location of `metadata.name`.
    pub at: Location,
    /// The decoded value of each key, or `None` for a value that the API server would refuse.
    pub values: BTreeMap<String, Option<Vec<u8>>>,
}

/// The two fields in which a kind of object keeps its values.
struct DataFields {
    base64: &'static str,
    plain: &'static str,
}

const SECRET_FIELDS: DataFields = DataFields {
    base64: "data",
    plain: "stringData",
};

const CONFIG_MAP_FIELDS: DataFields = DataFields {
    base64: "binaryData",
    plain: "data",
};

impl ValueStore {
    /// Returns `None` for an object of any other kind.
    pub fn read(object: &Object) -> Option<Self> {
        let fields = match (object.id.group.as_str(), object.id.kind.as_str()) {
            ("", "Secret") => SECRET_FIELDS,
            ("", "ConfigMap") => CONFIG_MAP_FIELDS,
            _ => return None,
        };

        // If a key is in both fields, the plain value counts.
        let mut values = read_values(object, fields.base64, decode_secret_data);
        values.extend(read_values(object, fields.plain, |text| Some(text.into())));
        Some(Self {
            id: object.id.clone(),
            at: object.at("metadata.name"),
            values,
        })
    }
}

fn read_values(
    object: &Object,
    field: &str,
    decode: fn(&str) -> Option<Vec<u8>>,
) -> BTreeMap<String, Option<Vec<u8>>> {
    let mut values = BTreeMap::new();
    for (key, value) in object.get(field).map(Node::entries).unwrap_or_default() {
        let Some(key) = key.text() else {
            continue;
        };
        let text = if value.is_null() {
            Some("")
        } else {
            value.string()
        };
        values.insert(key.to_owned(), text.and_then(decode));
    }
    values
}
