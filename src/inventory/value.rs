//! The values of variables, as Python has them.

use std::fmt;
use std::sync::Arc;

use serde_json::Value as Json;

use crate::source::secret::{self, MASK};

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
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn entries(&self) -> Option<&[(String, Self)]> {
        if let Self::Map(entries) = self { Some(entries) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries()?.iter().rfind(|(name, _)| name == key).map(|(_, value)| value)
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
            || self.items().is_some_and(|items| items.iter().any(|item| item.any(test)))
            || self.entries().is_some_and(|entries| entries.iter().any(|(_, value)| value.any(test)))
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
        let json = self.text().filter(|text| text.trim_start().starts_with(['[', '{']));
        let parse =
            |text| serde_json::from_str::<Json>(text).map(Self::from).ok().or_else(|| super::literal::parse(text).ok());
        json.and_then(parse).unwrap_or(self)
    }

    /// As `ansible-inventory --list` prints the variable `name`.
    pub fn to_json(&self, name: &str, show_secrets: bool) -> Json {
        let is_hidden = !show_secrets && is_secret_name(name);
        let shown = |text: &str| match text {
            _ if show_secrets || text.is_empty() => text.to_owned(),
            _ if is_hidden || holds_secret(text) => MASK.to_owned(),
            _ if name.ends_with("_proxy") && text.contains('@') && !text.contains("://") => MASK.to_owned(),
            _ => secret::mask(text).into_owned(),
        };
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Int(_) | Self::Float(_) if is_hidden => MASK.into(),
            Self::Int(number) => (*number).into(),
            Self::Float(number) => (*number).into(),
            Self::Text(text) => shown(text).into(),
            Self::Unsafe(text) => serde_json::json!({"__ansible_unsafe": shown(text)}),
            Self::Vault(text) => serde_json::json!({"__ansible_vault": if show_secrets { text } else { MASK }}),
            Self::List(items) => items.iter().map(|item| item.to_json(name, show_secrets)).collect(),
            Self::Map(entries) => {
                // In a list of variables, one entry says what the other is.
                let label = self.get("name").and_then(Self::text).unwrap_or_default();
                let entry = |(key, value): &(String, Self)| {
                    (
                        key.clone(),
                        value.to_json(
                            if is_hidden {
                                name
                            } else if key == "value" {
                                label
                            } else {
                                key
                            },
                            show_secrets,
                        ),
                    )
                };
                Json::Object(entries.iter().map(entry).collect())
            }
        }
    }
}

/// Whether the value of a variable of this name is to be hidden.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_word = |word: &str| {
        ["ak", "credentials", "creds", "hash", "vault"].contains(&word)
            || (["pass", "pw", "pwd", "key"].iter().any(|end| word.ends_with(end)) && word != "bypass")
    };
    let names_a_place = ["file", "_path", "manage_htpasswd"].iter().any(|end| name.ends_with(end));
    (secret::is_secret_key(&name) || name.split(['_', '-']).any(is_word)) && !names_a_place
}

/// Whether text that was not taken apart, such as a list with a slip in it, may have a secret or a hash inside.
pub fn holds_secret(text: &str) -> bool {
    let is_key = |(end, _): (usize, &str)| {
        let key = text[..end].trim_end_matches(['"', '\'', '\\', ' ']);
        key.rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().is_some_and(is_secret_name)
    };
    ["$apr1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "{SHA}", "$ANSIBLE_VAULT", "sshpass"]
        .iter()
        .any(|start| text.contains(start))
        || (text.contains("value")
            && text
                .split(['"', '\''])
                .any(|word| !word.contains(' ') && word.len() < text.len() && is_secret_name(word)))
        || text
            .match_indices([':', '='])
            .filter(|&(at, _)| !text[..at].contains("://") || text.starts_with(['[', '{', '"', '\'']))
            .any(is_key)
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
            Json::Number(number) => {
                number.as_i64().map_or_else(|| Self::Float(number.as_f64().unwrap_or_default()), Self::Int)
            }
            Json::String(text) => Self::Text(text.into()),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Json::Object(entries) => Self::Map(entries.into_iter().map(|(key, value)| (key, value.into())).collect()),
        }
    }
}

/// Python's `str`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |value: &Self| value.text().map_or_else(|| value.to_string(), |text| format!("'{text}'"));
        match self {
            Self::Null => f.write_str("None"),
            Self::Bool(flag) => f.write_str(if *flag { "True" } else { "False" }),
            Self::Int(number) => write!(f, "{number}"),
            Self::Float(number) => write!(f, "{number:?}"),
            Self::Text(text) | Self::Unsafe(text) => f.write_str(text),
            Self::Vault(_) => f.write_str(MASK),
            Self::List(items) => write!(f, "[{}]", Vec::from_iter(items.iter().map(quoted)).join(", ")),
            Self::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| format!("'{key}': {}", quoted(value)));
                write!(f, "{{{}}}", Vec::from_iter(entries).join(", "))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_masked_by_name_by_shape_and_inside_text() {
        for (name, json) in [
            ("oreg_auth_password", r#""hunter2""#),
            ("ansible_ssh_pass", r#"["hunter2"]"#),
            ("openshift_master_htpasswd_users", r#"{"ada": "hunter2"}"#),
            ("providers", r#"[{"bindPassword": "hunter2"}]"#),
            ("providers", r#""[{'url': 'ldap://x', 'bindPassword': 'hunter2', 'login': true}]""#),
            ("openshift_http_proxy", r#""http://ada:hunter2@proxy:3128""#),
            ("openshift_http_proxy", r#""ada:hunter2@proxy:3128""#),
            ("users", r#""ada:$apr1$hunter2""#),
        ] {
            let value = Value::from(serde_json::from_str::<Json>(json).unwrap());
            assert!(!value.to_json(name, false).to_string().contains("hunter2"), "{name}={json}");
            assert!(value.to_json(name, true).to_string().contains("hunter2"));
        }
        assert_eq!(Value::from("/srv/users").to_json("openshift_master_htpasswd_file", false), "/srv/users");
    }
}
