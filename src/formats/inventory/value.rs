//! The values of variables, as Python has them.

use std::fmt;
use std::sync::Arc;

use serde_json::Value as Json;

use super::literal;
use crate::source::secret::MASK;

/// The value of an Ansible variable. It is cheap to clone, as many hosts may share one value.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Arc<str>),
    /// Text tagged `!unsafe`, which is never expanded as a template.
    Unsafe(Arc<str>),
    /// Text tagged `!vault`, which is encrypted.
    Vault(Arc<str>),
    /// A value that a template has yet to fill in.
    Placeholder,
    List(Arc<[Value]>),
    /// Keys and their values, in the order in which they are written.
    Map(Arc<[(String, Value)]>),
}

impl Value {
    /// The text, if this is a string that is not encrypted.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Unsafe(text) => Some(text),
            _ => None,
        }
    }

    /// The items, if this is a list.
    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self {
            Some(items)
        } else {
            None
        }
    }

    /// The keys and values, if this is a mapping.
    pub fn entries(&self) -> Option<&[(String, Self)]> {
        if let Self::Map(entries) = self {
            Some(entries)
        } else {
            None
        }
    }

    /// The value under `key`, if this is a mapping. If the key repeats, the last one wins.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries()?
            .iter()
            .rfind(|(name, _)| name == key)
            .map(|(_, value)| value)
    }

    /// Whether the installer counts the value as not set: an empty string, a null, `[]` or `['']`.
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Null => true,
            Self::List(items) => items.iter().all(|item| item.text() == Some("")),
            _ => self.text() == Some(""),
        }
    }

    /// The result of Ansible's `bool` filter.
    pub fn is_true(&self) -> bool {
        let text = self.to_string().to_lowercase();
        matches!(text.as_str(), "true" | "yes" | "on" | "1")
    }

    /// Whether `test` holds for this value or for any value nested in it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        if test(self) {
            return true;
        }
        match self {
            Self::List(items) => items.iter().any(|item| item.any(test)),
            Self::Map(entries) => entries.iter().any(|(_, value)| value.any(test)),
            _ => false,
        }
    }

    /// How many values this one is made of. Text counts once more for each 64 bytes.
    pub fn size(&self) -> usize {
        let contents = match self {
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Map(entries) => entries.iter().map(|(_, value)| 1 + value.size()).sum(),
            Self::Text(text) | Self::Unsafe(text) => text.len() / 64,
            _ => 0,
        };
        1 + contents
    }

    /// Parses text that holds a list or a mapping in JSON or Python syntax, as the installer does.
    /// Any other value is returned unchanged.
    pub fn or_parsed(self) -> Self {
        let Some(text) = self.text() else {
            return self;
        };
        if !text.trim_start().starts_with(['[', '{']) {
            return self;
        }
        if let Ok(json) = serde_json::from_str::<Json>(text) {
            return json.into();
        }
        literal::parse(text).unwrap_or(self)
    }

    /// The value as `ansible-inventory --list` prints it, with nothing masked.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Null | Self::Placeholder => Json::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(number) => (*number).into(),
            Self::Float(number) => (*number).into(),
            Self::Text(text) => (**text).into(),
            Self::Unsafe(text) => serde_json::json!({"__ansible_unsafe": **text}),
            Self::Vault(text) => serde_json::json!({"__ansible_vault": **text}),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries
                .iter()
                .map(|(key, value)| (key.clone(), value.to_json()))
                .collect(),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(flag),
            Json::Number(number) => match number.as_i64() {
                Some(integer) => Self::Int(integer),
                None => Self::Float(number.as_f64().unwrap_or_default()),
            },
            Json::String(text) => Self::Text(text.into()),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(object) => {
                let entries = object.into_iter().map(|(key, value)| (key, value.into()));
                Self::Map(entries.collect())
            }
        }
    }
}

/// Prints the value as Python's `str` does, except that encrypted text is masked.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => f.write_str("None"),
            Self::Bool(true) => f.write_str("True"),
            Self::Bool(false) => f.write_str("False"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Text(text) | Self::Unsafe(text) => f.write_str(text),
            Self::Vault(_) => f.write_str(MASK),
            Self::Placeholder => f.write_str("<placeholder>"),
            Self::List(items) => {
                let items: Vec<String> = items.iter().map(python_repr).collect();
                write!(f, "[{}]", items.join(", "))
            }
            Self::Map(entries) => {
                let entries: Vec<String> = entries
                    .iter()
                    .map(|(key, value)| format!("'{key}': {}", python_repr(value)))
                    .collect();
                write!(f, "{{{}}}", entries.join(", "))
            }
        }
    }
}

/// A value as it prints inside a list or a mapping, where text is in quotes.
fn python_repr(value: &Value) -> String {
    match value.text() {
        Some(text) => format!("'{text}'"),
        None => value.to_string(),
    }
}
