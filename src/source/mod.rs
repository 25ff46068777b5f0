//! Files, positions in them, the YAML and JSON trees, edits, and the masking of secrets.

mod decoder;
pub mod edit;
mod excerpt;
mod file;
pub mod json;
pub mod key_path;
mod location;
mod notation;
mod odd_spaces;
mod overlay;
pub mod paths;
mod root;
mod rule_fields;
mod scalar;
pub mod secret;
pub mod spelling;
pub mod write;
pub mod yaml;

pub use decoder::{
    Cursor, DecodeIssue, Decoder, ExpectedType, FoundType, Grammar, KeyCase, Rename,
};
pub use file::{ByteOrderMark, File, Malformed, MalformedKind, Unreadable};
pub use location::{Field, Location};
pub use notation::Notation;
pub use odd_spaces::OddSpace;
pub use overlay::Overlay;
pub use root::Root;
pub use rule_fields::{Doubts, PartialList};
pub use scalar::parse_unsigned;
pub use secret::{Secret, Shown};
