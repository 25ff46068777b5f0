//! The NO_PROXY lists that a cluster generates, and how clients read them.

mod entries;
mod generated;
mod go;

pub use entries::{Written, repaired, split};
pub use generated::{Consumer, List};
pub use go::{Bypass, DIALECT, Matcher};
