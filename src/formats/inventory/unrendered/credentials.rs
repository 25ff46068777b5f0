//! Finds the user names and passwords in a variable that are withheld, or that may be.

use std::collections::HashMap;

use crate::formats::inventory::secrets::sole_reference;
use crate::formats::inventory::{Inventory, Value};
use crate::formats::template::{
    UrlCredentials, Withheld, is_user_key, withheld_password, withheld_user,
};
use crate::source::secret::{is_secret_key, is_secret_name};

/// The surest answer for any credential in `value`, which is that of the variable `name`.
pub(super) fn withheld_credential(name: &str, value: &Value) -> Option<Withheld> {
    withheld_under(name, value, is_secret_name(name))
}

fn withheld_under(name: &str, value: &Value, is_secret: bool) -> Option<Withheld> {
    // `secretName` holds the name of an object.
    let is_password = is_secret && !name.to_ascii_lowercase().ends_with("name");
    match value {
        Value::Null if is_password => Some(Withheld::Possibly),
        Value::Text(_) if value.is_template() => None,
        // A user name that is certainly a placeholder has made the whole variable unknown.
        Value::Text(text) if is_user_key(name) => withheld_user(text).map(|_| Withheld::Possibly),
        Value::Text(text) if is_password => withheld_password(text),
        Value::Text(text) => withheld_in_url(text),
        Value::List(items) => {
            let items = items.iter();
            items
                .filter_map(|item| withheld_under(name, item, is_secret))
                .max()
        }
        Value::Map(entries) => entries.iter().filter_map(withheld_in_entry).max(),
        _ => None,
    }
}

/// In a mapping, a short word such as `key` seldom names a secret.
fn withheld_in_entry((key, value): &(String, Value)) -> Option<Withheld> {
    withheld_under(key, value, is_secret_key(key))
}

fn withheld_in_url(text: &str) -> Option<Withheld> {
    if !text.contains('@') {
        return None;
    }
    let url = with_scheme(text);
    let credentials = UrlCredentials::find(&url)?;
    withheld_password(&url[credentials.password])
}

/// A proxy may be written with a password and no scheme.
pub(super) fn with_scheme(text: &str) -> String {
    if text.contains("://") {
        text.to_owned()
    } else {
        format!("http://{text}")
    }
}

impl Inventory {
    /// The variables that are a credential's whole value, each with that credential's name. For
    /// `oreg_auth_user={{ robot }}`, `robot` is to be judged as `oreg_auth_user`.
    pub(super) fn credential_aliases(&self) -> HashMap<String, String> {
        let mut aliases = HashMap::new();
        for alias in &self.password_aliases {
            aliases.insert(alias.clone(), "password".to_owned());
        }
        for (name, value) in self.definitions() {
            add_aliases(name, value, &mut aliases);
        }
        aliases
    }
}

fn add_aliases(name: &str, value: &Value, aliases: &mut HashMap<String, String>) {
    if let Some(alias) = sole_reference(value)
        && (is_user_key(name) || is_secret_key(name))
    {
        aliases.insert(alias.to_owned(), name.to_owned());
    }
    for item in value.items().unwrap_or_default() {
        add_aliases(name, item, aliases);
    }
    for (key, value) in value.entries().unwrap_or_default() {
        add_aliases(key, value, aliases);
    }
}
