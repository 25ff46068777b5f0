//! Finds the values and keys that hold a placeholder, or that stand in for a secret.

use super::strict_fields::holds_name_to_replace;
use super::{Reason, UnknownValue, absent_settings, secrets};
use crate::formats::install_config::schema::Schema;
use crate::formats::template::{holds_placeholder, is_certain_placeholder, is_placeholder};
use crate::source::Cursor;

pub fn find(root: &Cursor, schema: Schema) -> Vec<UnknownValue> {
    let mut found = Vec::new();
    let mut has_unknown_top_level_key = false;
    for setting in root.children() {
        if has_placeholder_as_key(&setting) {
            has_unknown_top_level_key = true;
            found.push(UnknownValue::new(setting.at.clone(), Reason::Conditional));
        } else {
            find_in(&setting, &mut found);
        }
    }
    if has_unknown_top_level_key {
        found.extend(absent_settings(root, schema));
    }
    found
}

/// Those in one setting, which need not be in an install-config.
pub fn placeholders_in(setting: &Cursor) -> Vec<UnknownValue> {
    let mut found = Vec::new();
    find_in(setting, &mut found);
    found
}

fn find_in(cursor: &Cursor, found: &mut Vec<UnknownValue>) {
    if let Some(reason) = reason_for(cursor) {
        found.push(UnknownValue::new(cursor.at.clone(), reason));
        return;
    }
    let children = cursor.children();
    if children.iter().any(has_placeholder_as_key) {
        found.push(UnknownValue::new(cursor.at.clone(), Reason::Conditional));
        return;
    }
    for child in &children {
        find_in(child, found);
    }
}

fn reason_for(cursor: &Cursor) -> Option<Reason> {
    if let Some(secret) = secrets::SecretKind::at(cursor) {
        return secret.why_unknown(cursor);
    }
    let text = cursor.written()?;
    if cursor.is_secret() {
        return reason_for_other_secret(text);
    }
    let is_unknown = holds_placeholder(text) || holds_name_to_replace(&cursor.at.path, text);
    is_unknown.then_some(Reason::Placeholder)
}

/// A real secret may hold braces, so in one only a whole value counts as a placeholder.
fn reason_for_other_secret(text: &str) -> Option<Reason> {
    if is_certain_placeholder(text) {
        return Some(Reason::Placeholder);
    }
    is_placeholder(text).then_some(Reason::PossiblyWithheld)
}

/// A lost colon may have run a secret into a key, so only the start of the key counts.
pub fn has_placeholder_as_key(cursor: &Cursor) -> bool {
    let key = cursor.written_key().unwrap_or_default();
    key.starts_with(['$', '{', '<']) && holds_placeholder(key)
}
