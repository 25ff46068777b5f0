//! Tells a user name or a password that is still to be filled in from a real one.
//!
//! A real credential may be nearly any text. Whatever could be one is only possibly withheld, which
//! is never a fault.

use std::ops::Range;

use super::placeholder::is_request_to_replace;
use super::withheld::{is_common_phrase, is_marker, is_never_a_password};
use super::{is_placeholder, is_unbraced_variable, placeholders};

/// How the placeholders start that no real credential is made of.
const CERTAIN_STARTS: [&str; 4] = ["${", "{{", "{%", "<"];
/// Quay gives these user names to its tokens.
const QUAY_USERS: [&str; 2] = ["$app", "$oauthtoken"];

/// How sure it is that a credential is withheld.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Withheld {
    /// It is blank, or is such as `changeme`, `@NAME@` or `abc...`, and may be the real one.
    Possibly,
    /// It is such as `${PASSWORD}` or `REDACTED`.
    Certainly,
}

/// The bytes of the two parts of `scheme://user:password@host`.
pub struct UrlCredentials {
    pub user: Range<usize>,
    pub password: Range<usize>,
}

/// Returns `None` if the password or the token looks real.
pub fn withheld_password(password: &str) -> Option<Withheld> {
    let text = password.trim();
    if is_certain_placeholder(text) || is_never_a_password(text) {
        return Some(Withheld::Certainly);
    }
    let is_one_placeholder = placeholders(text).next() == Some(0..text.len());
    if text.is_empty() || is_one_placeholder || is_marker(text) || is_common_phrase(text) {
        return Some(Withheld::Possibly);
    }
    None
}

/// Returns `None` if the user name looks real. A part of it may be a placeholder, as in
/// `${USER}@vsphere.local`.
pub fn withheld_user(name: &str) -> Option<Withheld> {
    let has_placeholder = placeholders(name).next().is_some() || is_request_to_replace(name);
    if QUAY_USERS.contains(&name) || !has_placeholder {
        return None;
    }
    for range in placeholders(name) {
        let placeholder = &name[range.clone()];
        // The name of an account may start with `$`, as in `CORP\$SVC`.
        let may_be_account =
            range.start > 0 && is_unbraced_variable(placeholder) && !placeholder.contains('_');
        if is_certain_placeholder(placeholder) && !may_be_account {
            return Some(Withheld::Certainly);
        }
    }
    Some(Withheld::Possibly)
}

/// Whether all of `text` is a placeholder that cannot be a real credential.
pub fn is_certain_placeholder(text: &str) -> bool {
    let text = text.trim();
    if !is_placeholder(text) {
        return false;
    }
    if is_unbraced_variable(text) {
        return !text.contains(char::is_lowercase);
    }
    let is_command = text.starts_with("$(") && text.contains(' ');
    is_command || CERTAIN_STARTS.iter().any(|start| text.starts_with(start))
}

/// Whether a key or a variable of this name holds the name of a user.
pub fn is_user_key(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let endings = ["user", "username", "user_name", "binddn"];
    endings.iter().any(|ending| name.ends_with(ending))
}

impl UrlCredentials {
    /// Returns `None` unless `url` has a password and a host.
    pub fn find(url: &str) -> Option<Self> {
        let user_start = url.find("://")? + "://".len();
        let (credentials, host) = url[user_start..].rsplit_once('@')?;
        // In `http://@HOST@:@PORT@`, the last `@` ends a placeholder.
        if host.is_empty() || host.starts_with([':', '/', '.']) {
            return None;
        }
        // The colon in `${USER:-me}` does not end the user's name.
        let search_start = match placeholders(credentials).next() {
            Some(user) if user.start == 0 => user.end,
            _ => 0,
        };
        let colon = user_start + search_start + credentials[search_start..].find(':')?;
        Some(Self {
            user: user_start..colon,
            password: colon + 1..user_start + credentials.len(),
        })
    }

    /// Whether the user or the password in `url` is a placeholder, and cannot be real.
    pub fn has_placeholder(&self, url: &str) -> bool {
        withheld_user(&url[self.user.clone()]) == Some(Withheld::Certainly)
            || is_certain_placeholder(&url[self.password.clone()])
    }

    /// `url` without the user, the password and the `@`.
    pub fn removed_from(&self, url: &str) -> String {
        let scheme = &url[..self.user.start];
        let host = &url[self.password.end + "@".len()..];
        format!("{scheme}{host}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_cannot_be_a_password_is_certainly_withheld() {
        for text in [
            "${a}",
            "$PASSWORD",
            "$(cat a)",
            "[redacted]",
            "your-password-here",
            "****",
        ] {
            assert_eq!(withheld_password(text), Some(Withheld::Certainly), "{text}");
        }
        for text in [
            " ",
            "CHANGEME",
            "my-secret",
            "MY_SECRET_PASS",
            "$uper_Secret1",
            "@DMIN@",
            "((a))",
            "abc...",
        ] {
            assert_eq!(withheld_password(text), Some(Withheld::Possibly), "{text}");
        }
        for text in ["a${b}c", "Changeme1!", "calvin", "xx", "horse-was-here"] {
            assert_eq!(withheld_password(text), None, "{text}");
        }
    }

    #[test]
    fn only_what_cannot_be_a_user_is_certainly_withheld() {
        for text in [
            "$USER",
            "${user}@corp",
            "$VC_USER@corp",
            r"CORP\$VC_USER",
            "<user>",
        ] {
            assert_eq!(withheld_user(text), Some(Withheld::Certainly), "{text}");
        }
        for text in [r"CORP\$svc", r"CORP\$SVC", "@USER@"] {
            assert_eq!(withheld_user(text), Some(Withheld::Possibly), "{text}");
        }
        for text in ["admin", "$oauthtoken", "$app", "robot$ocp"] {
            assert_eq!(withheld_user(text), None, "{text}");
        }
    }
}
