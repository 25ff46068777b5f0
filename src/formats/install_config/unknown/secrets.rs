//! Decides whether each secret of an install-config is real, or is still to be filled in.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::{Reason, UnknownValue};
use crate::formats::install_config::trust_bundle::TrustBundle;
use crate::formats::install_config::{InstallConfig, PlatformKind, Wrapper, pull_secret, ssh_key};
use crate::formats::template::{
    UrlCredentials, Withheld, holds_bare_name, holds_placeholder, is_certain_placeholder,
    is_marker, is_placeholder, is_user_key, is_withheld_key, withheld_password, withheld_user,
};
use crate::net::Url;
use crate::source::{Cursor, Secret};

pub const PULL_SECRET: &str = "pullSecret";
pub const SSH_KEY: &str = "sshKey";
pub const TRUST_BUNDLE: &str = "additionalTrustBundle";

/// OKD's documentation gives this registry for a pull secret that is never used.
const UNUSED_REGISTRY: &str = "fake";

/// A field that holds a secret, or the user name that goes with one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SecretKind {
    PullSecret,
    SshKey,
    TrustBundle,
    ProxyUrl,
    Password,
    User,
}

impl SecretKind {
    pub fn at(cursor: &Cursor) -> Option<Self> {
        let path = cursor.at.path.to_ascii_lowercase();
        Some(match path.as_str() {
            "pullsecret" => Self::PullSecret,
            "sshkey" => Self::SshKey,
            "additionaltrustbundle" => Self::TrustBundle,
            "proxy.httpproxy" | "proxy.httpsproxy" => Self::ProxyUrl,
            // A hub's objects have these.
            _ if path.ends_with("spec.sshpublickey") => Self::SshKey,
            _ if path.ends_with("spec.additionaltrustbundle") => Self::TrustBundle,
            _ if path.ends_with(".proxy.httpproxy") => Self::ProxyUrl,
            _ if path.ends_with(".proxy.httpsproxy") => Self::ProxyUrl,
            _ if path.ends_with(".password") => Self::Password,
            _ if is_user_key(&path) && cursor.written().is_some() => Self::User,
            _ => return None,
        })
    }

    pub fn why_unknown(self, cursor: &Cursor) -> Option<Reason> {
        if cursor.exists() && cursor.written().is_none() {
            return self.why_collection_is_unknown(cursor);
        }
        let text = cursor.written().unwrap_or_default();
        match self {
            Self::Password | Self::User if text.is_empty() => Some(Reason::LeftOut),
            Self::Password => reason_for_password(text),
            Self::User => reason_for_user(text),
            _ if is_placeholder(text) => Some(Reason::Placeholder),
            Self::ProxyUrl => reason_for_proxy_url(text),
            // `absent` lists it, where it is needed.
            Self::PullSecret if text.trim().is_empty() => None,
            _ if text.trim().is_empty() => Some(Reason::LeftOut),
            Self::PullSecret => reason_for_pull_secret(text),
            Self::SshKey => reason_for_ssh_keys(text),
            Self::TrustBundle if is_whole_bundle(cursor) => None,
            Self::TrustBundle => reason_for_broken_key(text),
        }
    }

    /// To YAML, an unquoted `[REDACTED]` is a list, and `{"auths": ...}` is a mapping.
    fn why_collection_is_unknown(self, cursor: &Cursor) -> Option<Reason> {
        let children = cursor.children();
        let [only_child] = children.as_slice() else {
            return None;
        };
        let text = only_child.written().or(only_child.written_key())?;
        let is_marked = self != Self::ProxyUrl && is_marker(text);
        is_marked.then_some(Reason::Withheld)
    }
}

/// The secrets that the install needs, and that the file does not have.
pub fn absent(root: &Cursor, config: &InstallConfig) -> Vec<UnknownValue> {
    let mut absent = Vec::new();
    // An install-config inside a ConfigMap or a Secret gets its pull secret from elsewhere.
    if config.container == Wrapper::File && config.pull_secret.expose().trim().is_empty() {
        absent.push(config.pull_secret.at.clone());
    }
    if config.platform.is(PlatformKind::PowerVs) && config.ssh_key.expose().is_empty() {
        absent.push(config.ssh_key.at.clone());
    }
    if config.trust_bundle.is_none() && config.needs_trust_bundle() {
        absent.push(config.at.missing(TRUST_BUNDLE));
    }
    // A list or a mapping is read as an empty string, but it is a fault and no omission.
    for setting in root.children() {
        if !setting.children().is_empty() {
            absent.retain(|at| !at.path.eq_ignore_ascii_case(&setting.at.path));
        }
    }
    absent
        .into_iter()
        .map(|at| UnknownValue::new(at, Reason::LeftOut))
        .collect()
}

fn reason_for_password(password: &str) -> Option<Reason> {
    Some(match withheld_password(password)? {
        Withheld::Certainly if is_placeholder(password) => Reason::Placeholder,
        Withheld::Certainly => Reason::WithheldPassword,
        Withheld::Possibly => Reason::PossiblyWithheld,
    })
}

fn reason_for_user(name: &str) -> Option<Reason> {
    Some(match withheld_user(name)? {
        Withheld::Certainly => Reason::Placeholder,
        Withheld::Possibly => Reason::PossiblyWithheld,
    })
}

fn reason_for_proxy_url(url: &str) -> Option<Reason> {
    // A real host's name may be `MY_PROXY`, but a real URL has a scheme.
    let is_bare_name = !url.contains(':') && holds_bare_name(url);
    if is_bare_name || holds_placeholder(url) {
        return Some(Reason::Placeholder);
    }
    let Some(credentials) = UrlCredentials::find(url) else {
        return is_marker(url).then_some(Reason::Withheld);
    };
    let user = &url[credentials.user];
    let password = &url[credentials.password];
    // A stand-in such as `[redacted]` or `%USER%` keeps the rest of the URL from being read.
    if (is_marker(password) || is_placeholder(user)) && Url::parse(url).is_err() {
        return Some(Reason::Withheld);
    }
    reason_for_password(password).or_else(|| reason_for_user(user))
}

fn reason_for_broken_key(text: &str) -> Option<Reason> {
    if !is_withheld_key(text) {
        return None;
    }
    if holds_placeholder(text) {
        return Some(Reason::Placeholder);
    }
    Some(Reason::Withheld)
}

fn reason_for_ssh_keys(text: &str) -> Option<Reason> {
    if text.lines().find_map(ssh_key::key_type).is_none() {
        return reason_for_broken_key(text);
    }
    text.lines()
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
        .filter(|line| ssh_key::key_type(line).is_none())
        .find_map(reason_for_broken_key)
}

fn is_whole_bundle(cursor: &Cursor) -> bool {
    TrustBundle::read(cursor.secret()).is_some_and(|bundle| {
        bundle.trailing.is_none() && bundle.certificates().count() == bundle.blocks.len()
    })
}

fn reason_for_pull_secret(text: &str) -> Option<Reason> {
    let without_spaces: String = text.split_whitespace().collect();
    if without_spaces == "{}" || without_spaces == r#"{"auths":{}}"# {
        return Some(Reason::LeftOut);
    }
    if pull_secret::registries(&Secret::new(text)).is_err() {
        return reason_for_broken_key(text);
    }
    let json: Value = serde_json::from_str(text).ok()?;
    let auths = pull_secret::auths_of(&json)?.as_object()?;
    auths
        .iter()
        .find_map(|(registry, entry)| reason_for_registry(registry, entry))
}

/// For an entry of a pull secret that the installer accepts.
fn reason_for_registry(registry: &str, entry: &Value) -> Option<Reason> {
    let mut texts = entry.as_object()?.values().filter_map(Value::as_str);
    if holds_placeholder(registry) || texts.any(is_certain_placeholder) {
        return Some(Reason::Placeholder);
    }
    let auth = entry.get("auth")?.as_str()?;
    if registry == UNUSED_REGISTRY || encodes_login(auth) {
        return None;
    }
    if is_marker(auth) {
        return Some(Reason::Withheld);
    }
    if withheld_password(auth).is_some() && !holds_placeholder(auth) {
        return Some(Reason::LeftOut);
    }
    reason_for_broken_key(auth)
}

/// Whether `auth` is `user:password` in base64, whatever words that may spell by chance.
fn encodes_login(auth: &str) -> bool {
    let bytes = BASE64_STANDARD.decode(auth).unwrap_or_default();
    bytes.is_ascii() && bytes.contains(&b':')
}
