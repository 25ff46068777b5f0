//! What can be wrong with the shape of a YAML document, whatever its values mean.

use crate::source::Location;

/// Something that Go's decoder would refuse, ignore, or read differently from how it was written.
#[derive(Debug, Clone)]
pub enum DecodeIssue {
    WrongType {
        at: Location,
        expected: &'static str,
        found: &'static str,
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
        beside: Vec<&'static str>,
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
