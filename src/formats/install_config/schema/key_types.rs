//! Looks up what kind of value the key at a path holds, in any release.

use super::{Key, Schema, ValueType};
use crate::source::key_path;

impl Schema {
    /// Whether the key at `path` is in a mapping that takes any key, such as AWS's `userTags`.
    pub fn is_in_free_form_mapping(self, path: &str) -> bool {
        let mut keys = self.keys();
        let mut names = key_path::keys(path).peekable();
        while let Some(key) = names.next().and_then(|name| find_key(keys, name)) {
            match key.value_type {
                ValueType::TextMap => return names.peek().is_some(),
                // An agent-config's NMState is compared with the keys of nmstate.
                ValueType::Any => return self == Self::InstallConfig && names.peek().is_some(),
                _ => keys = inner_keys(key),
            }
        }
        false
    }

    fn key_at(self, path: &str) -> Option<&'static Key> {
        let mut keys = self.keys();
        let mut found = None;
        for name in key_path::keys(path) {
            let key = find_key(keys, name)?;
            keys = inner_keys(key);
            found = Some(key);
        }
        found
    }
}

/// Whether the key at `path` holds a list of strings. A hub's objects have the installer's keys at
/// other paths, so there the name counts, if it means such a list wherever the installer has it.
pub fn is_list_of_strings(path: &str) -> bool {
    let schemas = [Schema::InstallConfig, Schema::AgentConfig];
    if let Some(key) = schemas.iter().find_map(|schema| schema.key_at(path)) {
        return holds_strings(key);
    }
    let name = key_path::last_key(path);
    let mut namesakes = Vec::new();
    let mut blocks = Vec::from(schemas.map(Schema::keys));
    while let Some(keys) = blocks.pop() {
        namesakes.extend(find_key(keys, name));
        blocks.extend(keys.iter().map(inner_keys));
    }
    !namesakes.is_empty() && namesakes.into_iter().all(holds_strings)
}

fn holds_strings(key: &Key) -> bool {
    matches!(
        key.value_type,
        ValueType::List(ValueType::Text | ValueType::Cidr)
    )
}

fn find_key(keys: &'static [Key], name: &str) -> Option<&'static Key> {
    keys.iter().find(|key| key.name.eq_ignore_ascii_case(name))
}

fn inner_keys(key: &Key) -> &'static [Key] {
    match key.value_type {
        ValueType::Block(keys) | ValueType::List(&ValueType::Block(keys)) => keys,
        _ => &[],
    }
}
