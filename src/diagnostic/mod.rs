//! What is said to the user: findings, gaps, and the helpers that word and escape them.

pub mod escape;
pub mod finding;
pub mod prose;
