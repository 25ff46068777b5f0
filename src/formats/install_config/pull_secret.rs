//! The pull secret: which registries it has credentials for. The credentials themselves are never kept.

use serde_json::Value;

use crate::net::Endpoint;
use crate::source::Secret;

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    Empty,
    /// Holds the character at which parsing stopped. The parser's own message may quote the secret.
    NotJson(usize),
    NoAuths,
    /// Holds the registries that lack them.
    NoCredentials(Vec<String>),
}

/// The keys of `auths`, without any scheme.
pub fn registries(secret: &Secret) -> Result<Vec<String>, Fault> {
    if secret.expose().trim().is_empty() {
        return Err(Fault::Empty);
    }
    let json: Value =
        serde_json::from_str(secret.expose()).map_err(|error| Fault::NotJson(error.column()))?;
    let auths = auths_of(&json)
        .and_then(Value::as_object)
        .filter(|auths| !auths.is_empty())
        .ok_or(Fault::NoAuths)?;
    let lacking = auths
        .iter()
        .filter(|(_, entry)| entry.get("auth").or(entry.get("credsStore")).is_none());
    // A key that is no host name may be a credential that slipped.
    let shown = |key: &str| {
        Endpoint::parse(key)
            .filter(|_| key.contains('.'))
            .map_or("an entry".to_owned(), |at| at.host.to_string())
    };
    match lacking.map(|(key, _)| shown(key)).collect::<Vec<_>>() {
        lacking if lacking.is_empty() => Ok(auths.keys().map(|key| bare(key)).collect()),
        lacking => Err(Fault::NoCredentials(lacking)),
    }
}

/// Whether `text` is meant as a pull secret, sound or not.
pub fn is_one(text: &str) -> bool {
    serde_json::from_str(text).is_ok_and(|json| auths_of(&json).is_some())
}

fn auths_of(json: &Value) -> Option<&Value> {
    json.as_object()?
        .iter()
        .find(|(key, _)| key.eq_ignore_ascii_case("auths"))
        .map(|(_, auths)| auths)
}

/// A key that is a URL stands for its whole registry.
fn bare(key: &str) -> String {
    key.split_once("://")
        .and_then(|(_, rest)| rest.split('/').next())
        .unwrap_or(key)
        .to_owned()
}
