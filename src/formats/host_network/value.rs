//! A value in an NMState block, read as nmstate reads it.
//!
//! The file around the block is decoded by Go, which ignores the case of a key and has strict types.
//! nmstate does the opposite. So `Cursor::get` is not used here, and nothing is logged to the decoder.

use crate::formats::template::{
    holds_bare_name, holds_placeholder, holds_substitute, is_masked_address,
};
use crate::source::{Cursor, Field, Shown, parse_unsigned};

pub(super) struct Value<'a> {
    pub cursor: Cursor<'a>,
    /// The entries of a mapping, or the items of a list.
    pub children: Vec<Value<'a>>,
}

impl<'a> Value<'a> {
    /// The entries of the mapping at `cursor`, each with all that it holds.
    pub fn children_of(cursor: &Cursor<'a>) -> Vec<Self> {
        let mut values = Vec::new();
        for child in cursor.children() {
            values.push(Self {
                children: Self::children_of(&child),
                cursor: child,
            });
        }
        values
    }

    /// It is empty for the item of a list.
    pub fn key(&self) -> &'a str {
        self.cursor.written_key().unwrap_or_default()
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        find(&self.children, key)
    }

    pub fn is_list(&self) -> bool {
        self.cursor.exists() && !self.cursor.is_mapping() && self.cursor.written().is_none()
    }

    /// The items of the list at `key`. Any other value has none.
    pub fn items(&self, key: &str) -> &[Self] {
        match self.get(key) {
            Some(list) if list.is_list() => &list.children,
            _ => &[],
        }
    }

    /// A scalar's text. It is empty for any other value.
    pub fn written(&self) -> &'a str {
        self.cursor.written().unwrap_or_default()
    }

    pub fn written_at(&self, key: &str) -> Option<&'a str> {
        self.get(key)?.cursor.written()
    }

    /// A scalar's text, in the form in which it may be printed.
    pub fn text(&self) -> Field<String> {
        self.cursor.field(Shown::new(self.written()).into())
    }

    /// The text at `key`, which is empty if the key is absent.
    pub fn text_at(&self, key: &str) -> Field<String> {
        if let Some(value) = self.get(key) {
            return value.text();
        }
        let at = &self.cursor.at;
        Field::new(String::new(), at.missing(&format!("{}.{key}", at.path)))
    }

    /// It may be in quotes.
    pub fn boolean(&self) -> Option<bool> {
        match self.written().to_ascii_lowercase().as_str() {
            "true" | "yes" | "y" | "on" | "1" => Some(true),
            "false" | "no" | "n" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).and_then(Self::boolean) == Some(true)
    }

    /// It may be in quotes. Go turns `9000.0` into a whole number before nmstate sees it.
    pub fn number(&self) -> Option<u64> {
        let text = self.written();
        if self.cursor.is_string() {
            return text.parse().ok().or_else(|| parse_unsigned(text));
        }
        parse_unsigned(text.strip_suffix(".0").unwrap_or(text))
    }

    pub fn is_placeholder(&self) -> bool {
        is_template_text(self.written())
    }

    /// Whether the value, or a key or a value in it, is not known until a template is filled in.
    pub fn holds_placeholder(&self) -> bool {
        self.is_placeholder()
            || is_template_text(self.key())
            || self.children.iter().any(Self::holds_relevant_placeholder)
    }

    /// No rule depends on these values.
    fn holds_relevant_placeholder(&self) -> bool {
        !matches!(self.key(), "mac-address" | "mtu" | "description") && self.holds_placeholder()
    }
}

/// If a key is repeated, the last one counts. A null value counts as absent.
pub(super) fn find<'v, 'a>(entries: &'v [Value<'a>], key: &str) -> Option<&'v Value<'a>> {
    let entry = entries.iter().rfind(|entry| entry.key() == key)?;
    entry.cursor.exists().then_some(entry)
}

/// Whether `text` is still to be filled in. No name or address in NMState looks like such text.
pub fn is_template_text(text: &str) -> bool {
    holds_placeholder(text)
        || holds_substitute(text)
        || holds_bare_name(text)
        || is_masked_address(text)
}
