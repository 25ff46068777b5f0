//! Reads the fields of a firewall rule, so that a value which cannot be understood is neither
//! dropped nor taken for unset.

use std::collections::BTreeSet;

use super::json::Json;
use crate::diagnostic::prose::{self, quote};

/// A list from a rule, of which some entries may not have been readable.
#[derive(Debug, Clone, PartialEq)]
pub struct PartialList<T> {
    /// The entries that could be read.
    pub known: Vec<T>,
    /// The list may have more entries than those in `known`.
    pub may_have_more: bool,
}

impl<T> Default for PartialList<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for PartialList<T> {
    fn from(known: Vec<T>) -> Self {
        Self {
            known,
            may_have_more: false,
        }
    }
}

impl<T> PartialList<T> {
    /// Whether the list is certain to be empty.
    pub fn is_unset(&self) -> bool {
        self.known.is_empty() && !self.may_have_more
    }

    /// The entries of both lists.
    pub fn join(mut self, other: Self) -> Self {
        self.known.extend(other.known);
        self.may_have_more |= other.may_have_more;
        self
    }
}

/// Why it is not certain what a rule matches: one reason for each field that could not be read, or
/// that depends on something which no file shows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Doubts(Vec<String>);

impl Doubts {
    pub fn add(&mut self, reason: impl Into<String>) {
        self.0.push(reason.into());
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    pub fn reasons(&self) -> impl Iterator<Item = &String> {
        self.0.iter()
    }

    /// Reads a field with one value. It returns `default` if the field is unset, and `None` if the
    /// field cannot be read. With no default, an unset field is logged as missing.
    pub fn one<T>(
        &mut self,
        object: &Json,
        key: &str,
        default: Option<T>,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let value = object.get(key);
        if value.is_null() && default.is_some() {
            return default;
        }
        self.parsed(key, value, parse)
    }

    /// Reads a list of scalars.
    pub fn list<T>(
        &mut self,
        object: &Json,
        key: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> PartialList<T> {
        self.each(object, key, |doubts, item| doubts.parsed(key, item, &parse))
    }

    /// Reads a list of any values. If `read` cannot read an item, it must log the reason itself.
    pub fn each<T>(
        &mut self,
        object: &Json,
        key: &str,
        mut read: impl FnMut(&mut Self, &Json) -> Option<T>,
    ) -> PartialList<T> {
        let reason = match object.get(key) {
            Json::Null => return PartialList::default(),
            Json::List(items) => {
                let mut list = PartialList::default();
                for item in items {
                    match read(self, item) {
                        Some(entry) => list.known.push(entry),
                        None => list.may_have_more = true,
                    }
                }
                return list;
            }
            Json::Unknown(why) => format!("`{key}` {why}"),
            _ => format!("`{key}` is not a list"),
        };
        self.0.push(reason);
        PartialList {
            known: Vec::new(),
            may_have_more: true,
        }
    }

    /// Parses a scalar, and logs the reason if that fails. `key` names the field in that reason.
    pub fn parsed<T>(
        &mut self,
        key: &str,
        value: &Json,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        if let Some(text) = value.scalar()
            && let Some(parsed) = parse(text.trim())
        {
            return Some(parsed);
        }
        self.0.push(why_unreadable(key, value));
        None
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

fn why_unreadable(key: &str, value: &Json) -> String {
    if let Some(text) = value.scalar() {
        return format!("{} in `{key}` is not understood", quote(&text));
    }
    match value {
        Json::Unknown(why) => format!("`{key}` {why}"),
        Json::Null => format!("`{key}` is missing"),
        _ => format!("`{key}` has the wrong shape"),
    }
}

impl std::fmt::Display for Doubts {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let reasons: BTreeSet<&String> = self.0.iter().collect();
        prose::and(reasons).fmt(f)
    }
}
