//! Files, positions in them, the YAML tree, and the secrets that must not leave them.

mod excerpt;
mod file;
mod location;
pub mod paths;
mod reader;
mod scalar;
pub mod secret;
pub mod yaml;

pub use file::{File, Malformed, Unreadable};
pub use location::{Field, Location};
pub use reader::{Cursor, Keys, Oddity, Reader};
pub use secret::Secret;
