//! What is said to the user: findings, gaps, and the helpers that word and escape them.

pub mod escape;
mod finding;
pub mod gap;
pub mod prose;

pub use finding::{Finding, Severity};
pub use gap::{Gap, GapKind};
