//! What can be wrong with the shape of a YAML document, whatever its values mean.

use std::fmt;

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
    /// A string that does not parse as what the field holds.
    Unparsed {
        at: Location,
        expected: &'static str,
        written: String,
    },
    UnknownKey {
        at: Location,
        key: String,
        /// The keys that are known in the same mapping.
        known_keys: Vec<&'static str>,
        /// A path at which a key of this name is known.
        known_path: Option<String>,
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

/// The type that YAML gives to what was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FoundType {
    String,
    Number,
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
            Self::Boolean => "a boolean",
            Self::List => "a list",
            Self::Mapping => "a mapping",
        })
    }
}
