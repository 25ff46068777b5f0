//! Finds the addresses and ids that Azure resources refer to, wherever they are nested.

use std::collections::BTreeSet;

use serde_json::Value;

/// A value that has still to be searched.
struct PendingValue<'a> {
    value: &'a Value,
    /// Whether the value stands under one of the keys that are searched for.
    is_under_key: bool,
}

/// Collects what stands under any of `keys`, at any depth: a string, a list of strings, or the `id`
/// of a reference. Keys match in any letter case.
pub fn strings_under_keys<'a>(
    resources: impl IntoIterator<Item = &'a Value>,
    keys: &[&str],
) -> BTreeSet<String> {
    let mut pending = Vec::new();
    for value in resources {
        pending.push(PendingValue {
            value,
            is_under_key: false,
        });
    }

    let mut strings = BTreeSet::new();
    while let Some(parent) = pending.pop() {
        match parent.value {
            Value::String(text) if parent.is_under_key && !text.is_empty() => {
                strings.insert(text.clone());
            }
            Value::Array(items) => {
                for value in items {
                    pending.push(PendingValue { value, ..parent });
                }
            }
            Value::Object(fields) => {
                for (name, value) in fields {
                    let is_reference_id = parent.is_under_key && name == "id";
                    let is_key = keys.iter().any(|key| key.eq_ignore_ascii_case(name));
                    pending.push(PendingValue {
                        value,
                        is_under_key: is_reference_id || is_key,
                    });
                }
            }
            _ => {}
        }
    }
    strings
}
