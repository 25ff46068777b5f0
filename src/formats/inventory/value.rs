//! The values of variables, as Python has them.

use std::fmt;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::source::secret::MASK;

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Arc<str>),
    /// Text that is never taken for a template.
    Unsafe(Arc<str>),
    /// Encrypted text.
    Vault(Arc<str>),
    List(Arc<[Value]>),
    Map(Arc<[(String, Value)]>),
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Unsafe(text) => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self {
            Some(items)
        } else {
            None
        }
    }

    pub fn entries(&self) -> Option<&[(String, Self)]> {
        if let Self::Map(entries) = self {
            Some(entries)
        } else {
            None
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries()?
            .iter()
            .rfind(|(name, _)| name == key)
            .map(|(_, value)| value)
    }

    /// What the installer counts as not set: an empty string, a null, `[]` or `['']`.
    pub fn is_blank(&self) -> bool {
        match self {
            Self::Null => true,
            Self::List(items) => items.iter().all(|item| item.text() == Some("")),
            _ => self.text() == Some(""),
        }
    }

    /// Ansible's `bool` filter.
    pub fn is_true(&self) -> bool {
        ["true", "yes", "on", "1"].contains(&self.to_string().to_lowercase().as_str())
    }

    /// Whether `test` holds for this or for anything in it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || self
                .items()
                .is_some_and(|items| items.iter().any(|item| item.any(test)))
            || self
                .entries()
                .is_some_and(|entries| entries.iter().any(|(_, value)| value.any(test)))
    }

    /// How many values it is made of. Text counts once more for each 64 bytes.
    pub fn size(&self) -> usize {
        1 + match self {
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Map(entries) => entries.iter().map(|(_, value)| 1 + value.size()).sum(),
            _ => self.text().map_or(0, |text| text.len() / 64),
        }
    }

    /// Text that holds JSON or a Python literal stands for what it holds; the installer reads it so.
    pub fn or_parsed(self) -> Self {
        let json = self
            .text()
            .filter(|text| text.trim_start().starts_with(['[', '{']));
        let parse = |text| {
            serde_json::from_str::<Json>(text)
                .map(Self::from)
                .ok()
                .or_else(|| super::literal::parse(text).ok())
        };
        json.and_then(parse).unwrap_or(self)
    }

    /// As `ansible-inventory --list` prints it, with nothing masked.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Null => Json::Null,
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
            Json::Number(number) => number.as_i64().map_or_else(
                || Self::Float(number.as_f64().unwrap_or_default()),
                Self::Int,
            ),
            Json::String(text) => Self::Text(text.into()),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(entries) => Self::Map(
                entries
                    .into_iter()
                    .map(|(key, value)| (key, value.into()))
                    .collect(),
            ),
        }
    }
}

/// Python's `str`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |value: &Self| {
            value
                .text()
                .map_or_else(|| value.to_string(), |text| format!("'{text}'"))
        };
        match self {
            Self::Null => f.write_str("None"),
            Self::Bool(flag) => f.write_str(if *flag { "True" } else { "False" }),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Text(text) | Self::Unsafe(text) => f.write_str(text),
            Self::Vault(_) => f.write_str(MASK),
            Self::List(items) => write!(
                f,
                "[{}]",
                Vec::from_iter(items.iter().map(quoted)).join(", ")
            ),
            Self::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|(key, value)| format!("'{key}': {}", quoted(value)));
                write!(f, "{{{}}}", Vec::from_iter(entries).join(", "))
            }
        }
    }
}
