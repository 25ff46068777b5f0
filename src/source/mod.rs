//! Files, positions in them, the YAML and JSON trees, and the masking of the secrets in them.

mod doubts;
mod excerpt;
mod file;
pub mod json;
mod location;
pub mod paths;
mod reader;
mod scalar;
pub mod secret;
pub mod write;
pub mod yaml;

pub use doubts::{Doubts, Listed};
pub use file::{ByteOrderMark, File, Malformed, Unreadable};
pub use location::{Field, Location};
pub use reader::{Cursor, DecodeIssue, Keys, Reader};
pub use scalar::parse_unsigned;
pub use secret::{Secret, Shown};
