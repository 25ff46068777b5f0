//! What can be wrong with the shape of a YAML document, whatever its values mean.

use std::fmt;
use std::ops::RangeInclusive;

use super::Rename;
use crate::source::Location;

/// Something that Go's decoder would refuse, ignore, or read differently from how it was written.
#[derive(Debug, Clone)]
pub enum DecodeIssue {
    WrongType {
        at: Location,
        expected: ExpectedType,
        found: FoundType,
        /// The masked text of a scalar or of a list of scalars. It is `None` for a secret.
        written: Option<String>,
    },
    /// A whole number that is too large or too small for its field.
    OutOfRange {
        at: Location,
        allowed: RangeInclusive<i64>,
    },
    /// A string that does not parse as what the field holds.
    Unparsed {
        at: Location,
        expected: Grammar,
        written: String,
    },
    UnknownKey {
        at: Location,
        key: String,
        /// The keys that are known in the same mapping.
        known_keys: Vec<&'static str>,
        /// The known key that it can be renamed to.
        rename: Option<Rename>,
    },
    DuplicateKey {
        at: Location,
        first: Location,
    },
    /// One field is set under two spellings, and only the one at `winner` counts.
    ShadowedKey {
        at: Location,
        winner: Location,
    },
    /// An unquoted number or boolean that changes on its way into a string field.
    Coerced {
        at: Location,
        written: String,
        read: String,
    },
    /// The same for a secret, of which neither form may be shown.
    CoercedSecret {
        at: Location,
    },
}

/// The type of value that a field holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ExpectedType {
    String,
    Integer,
    Boolean,
    List,
    Mapping,
    /// A string with a grammar of its own, such as "a CIDR".
    Parsed(&'static str),
}

/// The form that a string must have.
#[derive(Debug, Clone, Copy)]
pub struct Grammar {
    /// Completes the sentence "… is not", as in `a CIDR`.
    pub name: &'static str,
    /// Says how to write such a string. It is empty if the name says enough.
    pub help: &'static str,
}

impl From<&'static str> for Grammar {
    fn from(name: &'static str) -> Self {
        Self { name, help: "" }
    }
}

impl fmt::Display for Grammar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// The type that YAML gives to what was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FoundType {
    String,
    Number,
    Fraction,
    Boolean,
    List,
    Mapping,
}

impl fmt::Display for ExpectedType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::String => "a string",
            Self::Integer => "a whole number",
            Self::Boolean => "true or false",
            Self::List => "a list",
            Self::Mapping => "a mapping",
            Self::Parsed(grammar) => grammar,
        })
    }
}

impl fmt::Display for FoundType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::String => "a string",
            Self::Number => "a number",
            Self::Fraction => "a fraction",
            Self::Boolean => "a boolean",
            Self::List => "a list",
            Self::Mapping => "a mapping",
        })
    }
}
