//! Prints the keys of one release as a JSON Schema, for editors.

use serde_json::{Map, Value, json};

use super::{Key, Schema, ValueType, keys_in};
use crate::cluster::release::Release;

/// The installer takes a key in any letter case. These spellings are its own, or its manual's.
const OTHER_SPELLINGS: [&str; 3] = ["DiskSizeGB", "clusterOSimage", "vSphere"];

impl Schema {
    /// It holds the keys and their types, and none of the rules about their values.
    pub fn json_schema(self, release: Release) -> Value {
        let mut schema = block(self.keys(), release);
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["title"] = format!("{self}.yaml for OpenShift {release}").into();
        schema["type"] = "object".into();
        schema["required"] = match self {
            Self::InstallConfig => json!(["apiVersion", "baseDomain", "metadata", "platform"]),
            Self::AgentConfig => json!(["apiVersion"]),
        };
        schema
    }
}

fn block(keys: &'static [Key], release: Release) -> Value {
    let mut properties = Map::new();
    for key in keys_in(keys, release) {
        let schema = value(key.value_type, release);
        properties.insert(key.name.to_owned(), schema.clone());
        for spelling in OTHER_SPELLINGS {
            if spelling.eq_ignore_ascii_case(key.name) {
                properties.insert(spelling.to_owned(), schema.clone());
            }
        }
    }
    json!({"type": ["object", "null"], "properties": properties, "additionalProperties": false})
}

/// Every type allows null, because the installer takes null for an absent key.
fn value(value_type: ValueType, release: Release) -> Value {
    match value_type {
        // The installer turns a number or a boolean into text, as in Azure's `zones: [1, 2]`.
        ValueType::Text => json!({"type": ["string", "number", "boolean", "null"]}),
        ValueType::Boolean => json!({"type": ["boolean", "null"]}),
        ValueType::Int32 => integer(i32::MIN.into(), i32::MAX.into()),
        ValueType::Int64 => json!({"type": ["integer", "null"]}),
        ValueType::Uint32 => integer(0, u32::MAX.into()),
        ValueType::IntOrText => json!({"type": ["integer", "string", "null"]}),
        ValueType::Cidr => {
            json!({"type": ["string", "null"], "pattern": "^[0-9A-Fa-f.:]+/[0-9]+$"})
        }
        ValueType::Quantity => json!({"type": ["string", "number", "null"]}),
        ValueType::Time => json!({"type": ["string", "null"], "format": "date-time"}),
        ValueType::TextMap => {
            let text = value(ValueType::Text, release);
            json!({"type": ["object", "null"], "additionalProperties": text})
        }
        ValueType::Any => json!({}),
        ValueType::Block(keys) => block(keys, release),
        ValueType::List(item_type) => {
            json!({"type": ["array", "null"], "items": value(*item_type, release)})
        }
    }
}

fn integer(minimum: i64, maximum: i64) -> Value {
    json!({"type": ["integer", "null"], "minimum": minimum, "maximum": maximum})
}
