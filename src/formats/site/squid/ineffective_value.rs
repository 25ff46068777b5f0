//! Values that Squid accepts, and that do not match what they seem to.

use super::acl::{Acl, Values};
use super::lines::{Word, WordSpan, is_plain};
use crate::net::{Addresses, Host, parse_range};
use crate::source::{Location, OddSpace};

#[derive(Debug, Clone)]
pub struct IneffectiveValue {
    pub mistake: Mistake,
    pub meant: Meant,
    place: WordSpan,
}

#[derive(Debug, Clone)]
pub enum Meant {
    /// A valid value of `dstdomain`.
    Domain(String),
    Addresses(Addresses),
    /// The values of a list that was not supplied.
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mistake {
    Star,
    /// A scheme, a port or a path.
    Url,
    FinalDot,
    /// A comma, or a blank in a list file, joins it to another value.
    Joined,
    /// A `#` with no blank before it.
    AttachedComment,
    ByteOrderMark,
    OddSpace(OddSpace),
    Utf16,
    AfterListFile,
    UnquotedFile,
    QuotedName,
    InvalidPattern,
    NoMask,
    /// Such as `192.168.10.20-23`.
    ShortRange,
    /// It follows a network that it overlaps. Squid 7 merges the two.
    WiderNetwork,
}

impl IneffectiveValue {
    pub(super) fn new(place: &WordSpan, mistake: Mistake, meant: Meant) -> Self {
        Self {
            mistake,
            meant,
            place: place.clone(),
        }
    }

    pub fn location(&self, acl: &Acl) -> Location {
        self.place.location(&acl.at.path)
    }
}

impl Mistake {
    /// Why no host has the name `value`.
    pub(super) fn in_domain(value: &str) -> Option<Self> {
        let is_name_part = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        if value.bytes().all(is_name_part) {
            return value.ends_with('.').then_some(Self::FinalDot);
        }
        if value.starts_with('\u{feff}') {
            Some(Self::ByteOrderMark)
        } else if let Some(space) = OddSpace::first_in(value) {
            Some(Self::OddSpace(space))
        } else if value.contains(is_separator) {
            Some(Self::Joined)
        } else if value.contains('#') {
            Some(Self::AttachedComment)
        } else if parse_range(value).is_some() {
            None
        } else if value.contains([':', '/']) {
            Some(Self::Url)
        } else {
            value.contains('*').then_some(Self::Star)
        }
    }
}

impl Acl {
    /// Records each domain or network in `text` as one that `word` fails to match.
    pub(super) fn add_ineffective_values(&mut self, word: &Word, text: &str, mistake: Mistake) {
        // Such a value may be a login, and no excerpt must show it.
        if word.text.contains(['@', '=']) {
            return;
        }
        let is_about_addresses =
            matches!(self.values, Values::Sources(_) | Values::Destinations(_));
        for piece in text.split(is_separator) {
            let meant = if is_about_addresses {
                parse_range(piece).map(|range| Meant::Addresses(range.into()))
            } else {
                meant_domain(piece).map(Meant::Domain)
            };
            if let Some(meant) = meant {
                self.add_ineffective(IneffectiveValue::new(&word.place, mistake, meant));
            }
        }
    }
}

fn is_separator(c: char) -> bool {
    matches!(c, ',' | ';' | ' ' | '\t') || OddSpace::of(c).is_some()
}

fn meant_domain(text: &str) -> Option<String> {
    let without_scheme = text.split_once("://").map_or(text, |(_, rest)| rest);
    let host = without_scheme.split([':', '/', '#']).next()?;
    let host = host.trim_end_matches(['.', '$']);
    let domain = match host.rsplit_once('*') {
        None => host.to_owned(),
        Some((_, after_star)) => format!(".{}", after_star.trim_start_matches('.')),
    };
    let name = domain.strip_prefix('.').unwrap_or(&domain);
    let is_valid = domain.contains('.') && is_plain(name) && Host::parse(name).is_some();
    is_valid.then(|| domain.to_ascii_lowercase())
}

/// Whether `text`, which stands in quotes, is a domain rather than the name of a file.
pub(super) fn is_plainly_a_domain(text: &str) -> bool {
    let endings = [".com", ".net", ".org", ".io", ".example"];
    !text.contains('/') && endings.iter().any(|ending| text.ends_with(ending))
}
