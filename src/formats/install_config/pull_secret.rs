//! Finds the registries that a pull secret has credentials for. The credentials are never kept.

use serde_json::Value;

use crate::net::Endpoint;
use crate::source::Secret;

/// Why the installer refuses a pull secret.
#[derive(Debug, PartialEq, Eq)]
pub enum PullSecretFault {
    Empty,
    /// Holds the column at which parsing stopped. The parser's message is dropped, because it may
    /// quote the secret.
    NotJson(usize),
    /// `auths` is missing, is empty or is not an object.
    NoAuths,
    /// Holds the registries that have no credentials, in a form that is safe to print.
    NoCredentials(Vec<String>),
}

/// The keys of `auths`, without any scheme.
pub fn registries(secret: &Secret) -> Result<Vec<String>, PullSecretFault> {
    if secret.expose().trim().is_empty() {
        return Err(PullSecretFault::Empty);
    }
    let json: Value = serde_json::from_str(secret.expose())
        .map_err(|error| PullSecretFault::NotJson(error.column()))?;
    let auths = auths_of(&json)
        .and_then(Value::as_object)
        .filter(|auths| !auths.is_empty())
        .ok_or(PullSecretFault::NoAuths)?;

    let mut without_credentials = Vec::new();
    for (key, entry) in auths {
        if entry.get("auth").is_none() && entry.get("credsStore").is_none() {
            without_credentials.push(printable_key(key));
        }
    }
    if !without_credentials.is_empty() {
        return Err(PullSecretFault::NoCredentials(without_credentials));
    }
    Ok(auths.keys().map(|key| without_scheme(key)).collect())
}

/// Whether `text` is meant as a pull secret. It need not be a valid one.
pub fn is_one(text: &str) -> bool {
    serde_json::from_str(text).is_ok_and(|json| auths_of(&json).is_some())
}

/// Go matches the key `auths` in any letter case.
pub(super) fn auths_of(json: &Value) -> Option<&Value> {
    json.as_object()?
        .iter()
        .find(|(key, _)| key.eq_ignore_ascii_case("auths"))
        .map(|(_, auths)| auths)
}

/// A key that is not a host name may be a misplaced credential, so it is not shown.
fn printable_key(key: &str) -> String {
    match Endpoint::parse(key) {
        Some(endpoint) if key.contains('.') => endpoint.host.to_string(),
        _ => "an entry".to_owned(),
    }
}

/// A key that is a URL stands for its whole registry, so it loses its path too.
fn without_scheme(key: &str) -> String {
    match key.split_once("://") {
        Some((_, rest)) => rest.split('/').next().unwrap_or_default().to_owned(),
        None => key.to_owned(),
    }
}
