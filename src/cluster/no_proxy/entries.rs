//! Splits a noProxy value into the entries that the user wrote, and says what is wrong with each.

use std::ops::Range;

use super::missing_comma;
use super::repair::{address_prefix_as_cidr, address_range_as_cidrs, repaired};
use crate::net::{dns_name_fault, parse_range};
use crate::source::secret::MASK;

/// The text between two commas of a noProxy value.
pub struct WrittenEntry<'a> {
    /// The entry without the white space around it.
    pub text: &'a str,
    /// The bytes of `text` in the whole value.
    pub range: Range<usize>,
}

/// Splits `value` at each comma. Empty entries are included.
pub fn split(value: &str) -> impl Iterator<Item = WrittenEntry<'_>> {
    let mut offset = 0;
    value.split(',').map(move |piece| {
        let leading_space = piece.len() - piece.trim_start().len();
        let start = offset + leading_space;
        let text = piece.trim();
        offset += piece.len() + 1;
        WrittenEntry {
            text,
            range: start..start + text.len(),
        }
    })
}

impl WrittenEntry<'_> {
    /// Why the installer rejects this entry, if it does.
    pub fn fault(&self) -> Option<&'static str> {
        rejection_reason(self.text)
    }

    /// Why no client can match this entry, for a value that no installer validates.
    /// Returns the reason, and what to write instead if that is clear.
    pub fn why_it_is_malformed(&self) -> Option<(&'static str, Option<String>)> {
        let is_garbled = self.text.contains(['/', ';', '|', '"', '\'', '@', '#'])
            || self.text.contains(char::is_whitespace);
        if !is_garbled {
            return None;
        }
        let reason = rejection_reason(self.text)?;
        let before_comment = self.text.split(" #").next()?;
        let replacement = repaired(before_comment);
        if replacement.is_empty() {
            return Some((reason, None));
        }
        Some((reason, Some(replacement)))
    }

    /// Why this entry matches nothing, although the installer accepts it.
    /// Returns the reason, and what to write instead if that is clear.
    pub fn why_it_matches_nothing(&self) -> Option<(&'static str, Option<String>)> {
        let text = self.text;
        if rejection_reason(text).is_some() || parse_range(text).is_some() {
            return None;
        }
        if let Some(cidrs) = address_range_as_cidrs(text) {
            let reason = "is a range of addresses, which is read as a host name";
            return Some((reason, Some(cidrs)));
        }
        if let Some(entries) = missing_comma::insert_beside_address(text) {
            let reason =
                "looks like an address run together with another entry; is a comma missing?";
            return Some((reason, Some(entries)));
        }
        if text
            .chars()
            .all(|c| c.is_ascii_digit() || c == '.' || c == '-')
        {
            let reason = "is not a valid address, and is read as a host name";
            return Some((reason, address_prefix_as_cidr(text)));
        }
        if let Some(entries) = missing_comma::insert_between_names(text) {
            let reason = "looks like two entries run together; is a comma missing?";
            return Some((reason, Some(entries)));
        }
        if let Some(without_dot) = text.strip_suffix('.') {
            let reason = "ends in a dot, so it matches only URLs that are written with that dot";
            return Some((reason, Some(without_dot.to_owned())));
        }
        None
    }
}

/// Why the installer rejects `entry`, if it does.
/// It accepts an address, a CIDR, or a name with at most one dot at each end.
pub(super) fn rejection_reason(entry: &str) -> Option<&'static str> {
    let name = entry.strip_prefix('.').unwrap_or(entry);
    let name = name.strip_suffix('.').unwrap_or(name);
    let why_not_a_name = dns_name_fault(name)?;
    if parse_range(entry).is_some() {
        return None;
    }

    let reason = if entry.contains(MASK) {
        "holds credentials"
    } else if entry == "*" {
        "is allowed only as the whole value"
    } else if entry.contains('*') {
        "has a `*`, which is allowed only as the whole value"
    } else if entry.contains("://") {
        "is a URL"
    } else if entry.contains([';', '|']) || entry.contains(char::is_whitespace) {
        "is several entries with no comma between them"
    } else if entry.starts_with('[') {
        "has brackets"
    } else if entry.contains('/') {
        "is not a valid CIDR"
    } else if entry.matches(':').count() == 1 {
        "has a port"
    } else {
        why_not_a_name
    };
    Some(reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What to write instead of an entry that matches nothing. It is empty if that is not clear.
    fn replacement(text: &str) -> Option<String> {
        let entry = WrittenEntry { text, range: 0..0 };
        let (_, replacement) = entry.why_it_matches_nothing()?;
        Some(replacement.unwrap_or_default())
    }

    #[test]
    fn suggests_a_replacement_for_an_entry_that_matches_nothing() {
        for (text, entries) in [
            ("192.0.2.1-192.0.2.4", "192.0.2.1,192.0.2.2/31,192.0.2.4"),
            ("192.0.2.8-15", "192.0.2.8/29"),
            ("192.168.", "192.168.0.0/16"),
            ("192.0.2.999", ""),
            (
                "10.0.0.15master1.example.com",
                "10.0.0.15,master1.example.com",
            ),
            ("a.example.com10.0.0.15", "a.example.com,10.0.0.15"),
            ("10.0.0.1192.168.0.1", "10.0.0.119,2.168.0.1"),
            (
                "example.com.corp.example.net",
                "example.com,.corp.example.net",
            ),
            ("a.example.comb.example.com", "a.example.com,b.example.com"),
            (".cluster.local.svc", ".cluster.local,.svc"),
            ("example.comlocalhost", "example.com,localhost"),
            ("example.com.", "example.com"),
        ] {
            assert_eq!(replacement(text).as_deref(), Some(entries), "{text}");
        }
    }

    #[test]
    fn real_names_are_not_taken_for_mistakes() {
        for text in [
            "corp.com.au",
            ".svc.cluster.local",
            "10.0.0.1.nip.io",
            "a.company.com",
            "intranet",
            "a.network.example.net",
            "x.localhost",
            "ip-10-0-0-1.ec2.internal",
        ] {
            assert_eq!(replacement(text), None, "{text}");
        }
    }
}
