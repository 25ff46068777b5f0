//! What is said to the user: findings, gaps, and the helpers that word and escape them.

mod correction;
pub mod escape;
mod finding;
pub mod gap;
pub mod prose;
mod tracked_item;

pub use correction::{Correction, Safety, WhyUneditable};
pub use finding::{Finding, FindingKey, Severity};
pub use gap::{Gap, GapKind};
pub use tracked_item::{DeniedPart, TrackedItem};
