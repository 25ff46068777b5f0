//! Reads `userTags` on AWS and Azure.

use std::collections::HashSet;

use crate::diagnostic::prose::quote;
use crate::formats::template::holds_placeholder;
use crate::source::{Cursor, Field, Secret};

/// An entry of a `userTags` mapping. Neither part is masked or cut, so that its characters can be
/// judged.
#[derive(Debug)]
pub struct UserTag {
    pub key: Field<Secret>,
    pub value: Field<Secret>,
}

impl UserTag {
    /// The key as a message may show it.
    pub fn quoted_key(&self) -> String {
        quote(self.key.expose())
    }

    /// Whether the key is not known until a template is filled in.
    pub fn has_placeholder_in_key(&self) -> bool {
        holds_placeholder(self.key.expose())
    }
}

/// Of a key that is written twice, only the last entry counts.
pub fn read_user_tags(mapping: &Cursor) -> Field<Vec<UserTag>> {
    let mut seen_keys = HashSet::new();
    let mut tags = Vec::new();
    for (_, entry) in mapping.entries().iter().rev() {
        let key = entry.written_key().unwrap_or_default();
        if seen_keys.insert(key) {
            tags.push(UserTag {
                key: Field::new(Secret::new(key), entry.key_at()),
                value: entry.secret(),
            });
        }
    }
    tags.reverse();
    mapping.field(tags)
}
