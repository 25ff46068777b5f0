//! Keeps credentials out of everything that is printed.

use std::borrow::Cow;
use std::ops::Range;

pub const MASK: &str = "***";

/// Text after one of these is a secret that a slip of indentation, or two joined lines, put in the wrong field.
const MARKERS: [&str; 13] = [
    "auths\"",
    "auths\\\"",
    "auths'",
    "auth\":",
    "auth\\\":",
    "pullsecret:",
    "password:",
    "private key",
    "eyjhdxro",
    "password=",
    "secret=",
    "token=",
    "secretkey=",
];

/// Text that does not print.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(MASK)
    }
}

/// Whether everything under a key of this name is to be hidden.
pub fn is_secret_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    ["secret", "passw", "token", "sshkey"].iter().any(|word| key.contains(word)) || key == "credentials"
}

/// `text` with anything that looks like a credential replaced.
pub fn mask(text: &str) -> Cow<'_, str> {
    match find(text) {
        Some(secret) => [&text[..secret.start], MASK, &text[secret.end..]].concat().into(),
        None => text.into(),
    }
}

pub(super) fn find(text: &str) -> Option<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let marked = MARKERS.iter().filter_map(|marker| Some(lower.find(marker)? + marker.len())).min();
    match (marked, url_password(text)) {
        (Some(start), password) => Some(password.map_or(start, |password| password.start.min(start))..text.len()),
        (None, password) => password,
    }
}

/// Broken URLs matter most here, so this reads more loosely than any URL parser.
fn url_password(text: &str) -> Option<Range<usize>> {
    let first_colon = text.find(':')?;
    let has_scheme = text[first_colon..].starts_with("://");
    let authority = if has_scheme { first_colon + 3 } else { 0 };
    let after_colon = text[authority..].find(':').map(|colon| authority + colon + 1);
    match text.rfind('@').filter(|&at| at > first_colon && !text[at..].starts_with("@sha256:")) {
        Some(at) => {
            // What follows may be the credentials, if they and the host were swapped.
            let end = if hides_password(&text[at + 1..]) { text.len() } else { at };
            Some(after_colon.filter(|&start| start <= at).unwrap_or(authority)..end)
        }
        None if has_scheme => hides_password(&text[authority..]).then_some(after_colon?..text.len()),
        None => {
            // `host:port:user:password`, as lists of proxies are written.
            let is_listing = |entry: &&str| {
                entry.matches(':').count() >= 3 && entry.split(':').next().is_some_and(|host| host.contains('.'))
            };
            let entry = text.split([',', ' ']).find(is_listing)?;
            Some(text.find(entry)? + entry.find(':')? + 1..text.len())
        }
    }
}

/// Whether something other than a number stands where the port of `authority` should be.
fn hides_password(authority: &str) -> bool {
    let host_and_port = authority.split(['/', ',', '"', '\'']).next().unwrap_or_default().trim_end();
    host_and_port.split_once(':').is_some_and(|(host, port)| {
        !host.starts_with('[') && (port.len() > 6 || !port.bytes().all(|byte| byte.is_ascii_digit()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_passwords_however_broken_the_url() {
        for (text, masked) in [
            ("http://me:p@s/s#@proxy:3128", "http://me:***@proxy:3128"),
            ("me:pass@proxy:3128", "me:***@proxy:3128"),
            ("me:pa://ss@proxy", "me:***@proxy"),
            ("http://token@proxy:3128", "http://***@proxy:3128"),
            ("http://me:pass.proxy:3128", "http://me:***"),
            ("p.corp:3128@me:pass", "p.corp:***"),
            ("http://me@pass:p:3128", "http://***"),
            ("a.corp,p.corp:3128:me:pass", "a.corp,p.corp:***"),
            (r#"x {"auths":{"a":{"auth":"b"}}}"#, r#"x {"auths"***"#),
        ] {
            assert_eq!(mask(text), masked);
        }
    }

    #[test]
    fn leaves_other_text_alone() {
        for text in ["http://proxy:3128/", "http://[::1]:80", "auth.corp,fd00::1", "me@host", "r:5000/x@sha256:ab"] {
            assert_eq!(mask(text), text);
        }
    }
}
