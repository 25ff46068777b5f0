//! Reads the fields of a rule so that what cannot be understood is neither dropped nor taken for unset.

use super::json::Json;
use crate::diagnostic::prose::quote;

#[derive(Debug, Clone, PartialEq)]
pub struct Listed<T> {
    pub known: Vec<T>,
    /// There may be more entries than those.
    pub open: bool,
}

impl<T> Default for Listed<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Listed<T> {
    fn from(known: Vec<T>) -> Self {
        Self { known, open: false }
    }
}

impl<T> Listed<T> {
    pub fn is_unset(&self) -> bool {
        self.known.is_empty() && !self.open
    }

    pub fn join(mut self, other: Self) -> Self {
        self.known.extend(other.known);
        Self {
            open: self.open || other.open,
            ..self
        }
    }
}

/// Why each field that could not be read could not be.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Doubts(pub Vec<String>);

impl Doubts {
    /// `default` if the field is unset, and `None` if it cannot be read.
    pub fn one<T>(
        &mut self,
        object: &Json,
        key: &str,
        default: Option<T>,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        match object.get(key) {
            Json::Null if default.is_some() => default,
            value => self.parsed(key, value, parse),
        }
    }

    pub fn list<T>(
        &mut self,
        object: &Json,
        key: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Listed<T> {
        self.each(object, key, |doubts, item| doubts.parsed(key, item, &parse))
    }

    /// `read` logs its own doubts.
    pub fn each<T>(
        &mut self,
        object: &Json,
        key: &str,
        mut read: impl FnMut(&mut Self, &Json) -> Option<T>,
    ) -> Listed<T> {
        match object.get(key) {
            Json::Null => Listed::default(),
            Json::List(items) => {
                let known: Vec<_> = items.iter().filter_map(|item| read(self, item)).collect();
                Listed {
                    open: known.len() < items.len(),
                    known,
                }
            }
            other => {
                self.0.push(if let Json::Unknown(why) = other {
                    format!("`{key}` {why}")
                } else {
                    format!("`{key}` is not a list")
                });
                Listed {
                    known: Vec::new(),
                    open: true,
                }
            }
        }
    }

    pub fn parsed<T>(
        &mut self,
        key: &str,
        value: &Json,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let text = value.scalar();
        text.as_deref()
            .and_then(|text| parse(text.trim()))
            .or_else(|| {
                self.0.push(match (value, text) {
                    (Json::Unknown(why), _) => format!("`{key}` {why}"),
                    (Json::Null, _) => format!("`{key}` is missing"),
                    (_, Some(text)) => format!("{} in `{key}` is not understood", quote(&text)),
                    (_, None) => format!("`{key}` has the wrong shape"),
                });
                None
            })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl std::fmt::Display for Doubts {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        crate::diagnostic::prose::and(std::collections::BTreeSet::from_iter(&self.0)).fmt(f)
    }
}
