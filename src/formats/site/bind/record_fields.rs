//! Tells the fields of a record apart: `[TTL] [class] type values`.

use super::zone_lines::{Fault, Line, Word};
use crate::diagnostic::prose::quote;

/// Every type of record that some version knows, other than those of `RecordType`.
const OTHER_TYPES: &str = include_str!("record_types.txt");
const DIRECTIVES: [&str; 4] = ["$TTL", "$ORIGIN", "$INCLUDE", "$GENERATE"];
/// No type has a longer name.
const LONGEST_TYPE: usize = 10;

/// A record's line after its owner.
pub struct RecordFields<'a> {
    pub has_ttl: bool,
    pub kind: RecordType,
    pub type_word: Word<'a>,
    pub values: &'a [Word<'a>],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RecordType {
    A,
    Aaaa,
    Cname,
    Dname,
    Mx,
    Ns,
    Ptr,
    Soa,
    Srv,
    /// A type of DNSSEC that may stand beside a CNAME.
    Signature,
    Other,
}

impl RecordType {
    fn named(word: &str) -> Option<Self> {
        let word = word.to_ascii_uppercase();
        Some(match word.as_str() {
            "A" | "TYPE1" => Self::A,
            "AAAA" | "TYPE28" => Self::Aaaa,
            "CNAME" => Self::Cname,
            "DNAME" => Self::Dname,
            "MX" => Self::Mx,
            "NS" => Self::Ns,
            "PTR" => Self::Ptr,
            "SOA" => Self::Soa,
            "SRV" => Self::Srv,
            "KEY" | "NSEC" | "NXT" | "RRSIG" | "SIG" => Self::Signature,
            "TXT" => Self::Other,
            _ if is_numbered_type(&word) || OTHER_TYPES.lines().any(|known| known == word) => {
                Self::Other
            }
            _ => return None,
        })
    }

    /// What each value is, for the types whose values are read.
    pub fn form(self) -> Option<&'static [&'static str]> {
        Some(match self {
            Self::A | Self::Aaaa => &["ADDRESS"],
            Self::Cname | Self::Dname | Self::Ns | Self::Ptr => &["NAME"],
            Self::Mx => &["PRIORITY", "NAME"],
            Self::Srv => &["PRIORITY", "WEIGHT", "PORT", "NAME"],
            Self::Soa => &[
                "SERVER", "MAILBOX", "SERIAL", "REFRESH", "RETRY", "EXPIRE", "MINIMUM",
            ],
            Self::Signature | Self::Other => return None,
        })
    }
}

impl<'a> RecordFields<'a> {
    pub fn of_line(line: &'a Line) -> Result<Self, Fault> {
        let first = line.words[0];
        let after_owner = || Self::read(&line.words[1..], first);
        if !line.is_indented {
            return after_owner();
        }
        let fields = Self::read(&line.words, first);
        // An owner such as `ns` reads as a type, with too many values.
        let is_sound = fields.as_ref().is_ok_and(|fields| {
            fields.type_word.start != first.start || !fields.has_too_many_values()
        });
        let is_directive = DIRECTIVES.iter().any(|directive| first.is(directive));
        if is_sound || (!is_directive && after_owner().is_err()) {
            return fields;
        }
        Err(first.fault(
            format!("{} is indented and is taken for a type", quote(first.text)),
            "remove the blanks at the start of the line",
        ))
    }

    fn has_too_many_values(&self) -> bool {
        let form = self.kind.form();
        form.is_some_and(|form| self.values.len() > form.len())
    }

    /// The last word of the line that may be shown. The text of a TXT record may be a token.
    pub fn last_shown(&self) -> Word<'a> {
        match (self.kind.form(), self.values) {
            (Some([_]), [value]) => *value,
            _ => self.type_word,
        }
    }

    /// `words` follow the owner. `first_word` starts the line, and a fault may point at it.
    pub fn read(words: &'a [Word<'a>], first_word: Word) -> Result<Self, Fault> {
        let mut has_ttl = false;
        let mut has_class = false;
        for (position, &word) in words.iter().enumerate() {
            if !has_class && (word.is("IN") || word.is("CLASS1")) {
                has_class = true;
            } else if !has_ttl && is_duration(word.text) {
                has_ttl = true;
            } else if let Some(kind) = RecordType::named(word.text) {
                return Ok(Self {
                    has_ttl,
                    kind,
                    type_word: word,
                    values: &words[position + 1..],
                });
            } else if has_class && looks_like_type(word) && position + 1 < words.len() {
                let cause = format!("{} is not a type of record", quote(word.text));
                return Err(word.fault(cause, "write a type such as A, CNAME or PTR"));
            } else {
                break;
            }
        }
        Err(first_word.hidden_fault(
            "this line is not a record, as it has no known type where one is due",
            "write `NAME [TTL] IN TYPE VALUE`, as in `api IN A 192.168.10.5`, or start a comment \
             with `;`",
        ))
    }
}

/// Such as `TYPE65280`.
fn is_numbered_type(word: &str) -> bool {
    let number = word.strip_prefix("TYPE");
    number.is_some_and(|number| number.parse::<u16>().is_ok())
}

fn looks_like_type(word: Word) -> bool {
    word.text.len() <= LONGEST_TYPE && word.text.bytes().all(|byte| byte.is_ascii_uppercase())
}

/// Seconds, or numbers that each have a unit, as in `1h30m`.
pub fn is_duration(text: &str) -> bool {
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let is_unit = |c: char| "wdhms".contains(c.to_ascii_lowercase());
    match text.strip_suffix(is_unit) {
        Some(rest) => rest.split(is_unit).all(|part| part.parse::<u32>().is_ok()),
        None => text.parse::<u32>().is_ok(),
    }
}
