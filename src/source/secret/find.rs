//! Finds the part of a value that must not be printed.

use std::borrow::Cow;
use std::ops::Range;

use super::{MASK, is_secret_name};

/// What follows one of these is a secret, or a part of one. They are in lower case.
const MARKERS: &[&str] = &[
    // A pull secret. The last is `{"auth` in base64.
    "auths\"",
    "auths\\\"",
    "auths'",
    "auth\":",
    "auth\\\":",
    "eyjhdxro",
    // A private key, or a value from Ansible Vault.
    "private key",
    "$ansible_vault",
    // A login on a command line or in a header.
    "password ",
    "sshpass",
    "-auth ",
    "--user ",
    " -u ",
    "authorization:",
    "bearer ",
    // A password's hash.
    "$apr1$",
    "$2a$",
    "$2b$",
    "$2y$",
    "$5$",
    "$6$",
    "{sha}",
];
/// How Go spells a boolean. A feature gate such as `ServiceAccountTokenNodeBinding=true` holds no secret.
const BOOLEANS: [&str; 6] = ["true", "false", "t", "f", "1", "0"];
/// In characters. Only this much of a key is looked at.
const LONGEST_KEY: usize = 64;

/// `text` without its credentials, and without the value of any further key that has run into it.
pub fn mask(text: &str) -> Cow<'_, str> {
    hide(text, find(text))
}

/// `text` without its credentials, for text in which further keys are usual, such as a command's options.
pub fn mask_credentials(text: &str) -> Cow<'_, str> {
    hide(
        text,
        find_with(text, |key| key.is_secret() || key.follows_unusual_space()),
    )
}

/// Whether `text` sets a key that has a secret's name, or has one of the markers of a secret in it.
pub fn contains_secret(text: &str) -> bool {
    end_of_first_marker(text).is_some() || keys(text).any(|key| key.is_secret())
}

/// The fields that the checks read hold names, addresses and lists of them. A key after white space in such a field
/// belongs to another field, so its value is hidden whatever the key is called.
pub fn find(text: &str) -> Option<Range<usize>> {
    find_with(text, |key| key.follows_space() || key.is_secret())
}

fn find_with(text: &str, hides_its_value: impl Fn(&Key) -> bool) -> Option<Range<usize>> {
    // Most text is one plain name, which is quick to see.
    if text
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"._-/[]".contains(&byte))
    {
        return None;
    }
    let password = url_password(text);
    // In `http://token:abc@host`, `token` is a user and not a key, so the host can be shown.
    let is_user = |key: &Key| {
        key.has_bare_colon
            && password
                .as_ref()
                .is_some_and(|part| part.start == key.value_start)
    };
    let key = keys(text).find(|key| hides_its_value(key) && !is_user(key));
    let starts = [end_of_first_marker(text), key.map(|key| key.value_start)];
    let Some(start) = starts.into_iter().flatten().min() else {
        return password;
    };

    // Nothing says where such a secret ends, so the rest of the text is hidden.
    match password {
        Some(password) => Some(password.start.min(start)..text.len()),
        None => Some(start..text.len()),
    }
}

fn end_of_first_marker(text: &str) -> Option<usize> {
    let lower = text.to_ascii_lowercase();
    MARKERS
        .iter()
        .filter_map(|marker| Some(lower.find(marker)? + marker.len()))
        .min()
}

fn hide(text: &str, part: Option<Range<usize>>) -> Cow<'_, str> {
    match part {
        Some(part) => [&text[..part.start], MASK, &text[part.end..]]
            .concat()
            .into(),
        None => text.into(),
    }
}

/// A `name=` or a `name:` inside a value.
struct Key<'a> {
    /// All that stands before the name.
    before: &'a str,
    name: &'a str,
    /// It is written `name:value`, which is also how a user and a password, or an image and its tag, are written.
    has_bare_colon: bool,
    /// All that stands after the `=` or the `:`.
    value: &'a str,
    value_start: usize,
}

impl Key<'_> {
    fn is_secret(&self) -> bool {
        let is_boolean = BOOLEANS
            .iter()
            .any(|word| self.value.eq_ignore_ascii_case(word));
        is_secret_name(self.name) && !is_boolean
    }

    fn follows_space(&self) -> bool {
        !self.has_bare_colon
            && self
                .before
                .trim_end_matches(['"', '\''])
                .ends_with(is_space)
    }

    /// A no-break space looks like a separator, and is none to Ansible or YAML.
    fn follows_unusual_space(&self) -> bool {
        self.before
            .ends_with(|c: char| is_space(c) && c != ' ' && c != '\n')
    }
}

/// Spaces of no width count too, because text that is copied from a web page has them.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}')
}

fn keys(text: &str) -> impl Iterator<Item = Key<'_>> {
    text.match_indices(['=', ':'])
        .filter_map(|(at, separator)| {
            let rest = &text[at + 1..];
            let is_colon = separator == ":";
            if is_colon && (rest.starts_with("//") || starts_with_port(rest)) {
                return None;
            }
            let up_to_name = text[..at].trim_end().trim_end_matches(['"', '\'', '\\']);
            let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
            let length = up_to_name
                .bytes()
                .rev()
                .take(LONGEST_KEY)
                .take_while(is_in_name)
                .count();
            if length == 0 {
                return None;
            }
            let (before, name) = up_to_name.split_at(up_to_name.len() - length);
            let has_bare_colon =
                is_colon && !rest.starts_with(|c: char| c.is_whitespace() || c == '"' || c == '\'');
            let value = rest.trim_start();
            Some(Key {
                before,
                name,
                has_bare_colon,
                value,
                value_start: text.len() - value.len(),
            })
        })
}

fn starts_with_port(text: &str) -> bool {
    let digits = text.bytes().take(6).take_while(u8::is_ascii_digit).count();
    (1..=5).contains(&digits) && !text[digits..].starts_with(char::is_alphanumeric)
}

/// Broken URLs matter most here, so this reads more loosely than any URL parser.
fn url_password(text: &str) -> Option<Range<usize>> {
    let first_colon = text.find(':')?;
    let has_scheme = text[first_colon..].starts_with("://");
    let authority = if has_scheme { first_colon + 3 } else { 0 };
    let after_colon = text[authority..]
        .find(':')
        .map(|colon| authority + colon + 1);

    if let Some(at) = end_of_credentials(text).filter(|&at| at > first_colon) {
        // With no colon before the `@`, all of it is a token.
        let start = after_colon
            .filter(|&start| start <= at)
            .unwrap_or(authority);
        let are_host_and_credentials_swapped = hides_password(&text[at + 1..]);
        return Some(if are_host_and_credentials_swapped {
            start..text.len()
        } else {
            start..at
        });
    }
    if !has_scheme {
        return password_in_proxy_list(text);
    }
    if hides_password(&text[authority..]) {
        Some(after_colon?..text.len())
    } else {
        None
    }
}

/// The last `@`, which someone who encodes a password may have encoded with it. An image's digest has no credentials.
fn end_of_credentials(text: &str) -> Option<usize> {
    let at = text.rfind('@').or_else(|| text.rfind("%40"))?;
    if text[at..].starts_with("@sha256:") {
        None
    } else {
        Some(at)
    }
}

/// Lists of proxies are often written `host:port:user:password`.
fn password_in_proxy_list(text: &str) -> Option<Range<usize>> {
    let starts_with_host = |entry: &str| {
        entry
            .split(':')
            .next()
            .is_some_and(|host| host.contains('.'))
    };
    let entry = text
        .split([',', ' '])
        .find(|entry| entry.matches(':').count() >= 3 && starts_with_host(entry))?;
    let after_host = text.find(entry)? + entry.find(':')? + 1;
    Some(after_host..text.len())
}

/// Whether something other than a number, or a reference to one, stands where the port of `authority` should be.
fn hides_password(authority: &str) -> bool {
    let host_and_port = authority
        .split(['/', ',', '"', '\''])
        .next()
        .unwrap_or_default()
        .trim_end();
    let Some((host, port)) = host_and_port.split_once(':') else {
        return false;
    };
    let is_number = port.len() <= 6 && port.bytes().all(|byte| byte.is_ascii_digit());
    let is_reference = port.starts_with("{{") && port.find("}}") == Some(port.len() - 2);
    !host.starts_with('[') && !is_number && !is_reference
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
            ("http://token:abc@proxy:3128", "http://token:***@proxy:3128"),
            ("http://me:pass.proxy:3128", "http://me:***"),
            ("http://me%3Apass%40proxy:3128", "http://***%40proxy:3128"),
            ("p.corp:3128@me:pass", "p.corp:***"),
            ("http://me@pass:p:3128", "http://***"),
            ("a.corp,p.corp:3128:me:pass", "a.corp,p.corp:***"),
            (r#"x {"auths":{"a":{"auth":"b"}}}"#, r#"x {"auths"***"#),
        ] {
            assert_eq!(mask(text), masked);
        }
    }

    #[test]
    fn masks_a_key_that_ran_into_a_value_whatever_it_is_called() {
        for (text, masked) in [
            ("compute\u{a0}login=hunter2", "compute\u{a0}login=***"),
            ("a.corp\nlogin: hunter2", "a.corp\nlogin: ***"),
            ("a.corp \"login\":\"hunter2\"", "a.corp \"login\":***"),
            ("3.11oreg_auth_pasword=hunter2", "3.11oreg_auth_pasword=***"),
            ("http://me:pw@proxy/ login=hunter2", "http://me:***"),
        ] {
            assert_eq!(mask(text), masked);
        }
    }

    #[test]
    fn a_commands_options_lose_only_their_credentials() {
        let options = "--log-opt max-size=1M --bip=172.18.0.1/16";
        assert_eq!(mask_credentials(options), options);
        assert_eq!(
            mask_credentials("--user=me --token=hunter2"),
            "--user=me --token=***"
        );
        assert_eq!(mask_credentials("a\u{a0}login=hunter2"), "a\u{a0}login=***");
        assert_eq!(
            mask_credentials("a\u{200b}login=hunter2"),
            "a\u{200b}login=***"
        );
        assert_eq!(
            mask_credentials("curl -u me:hunter2 https://a.corp"),
            "curl -u ***"
        );
        assert_eq!(
            mask_credentials("ncat --proxy-auth me:hunter2"),
            "ncat --proxy-auth ***"
        );
        assert_eq!(
            mask_credentials("Authorization: Bearer hunter2"),
            "Authorization:***"
        );
    }

    #[test]
    fn leaves_other_text_alone() {
        for text in [
            "http://proxy:3128/",
            "http://[::1]:80",
            "http://{{ host }}:{{ port }}",
            "auth.corp,fd00::1",
            "a.corp, vault:8200, fd00::1",
            "me@host",
            "r:5000/x@sha256:ab",
            "Gate=true",
            "ServiceAccountTokenNodeBinding=true",
            "env=prod/firewall.json",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
