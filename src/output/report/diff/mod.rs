//! The reports of `diff`. They show only what changed.

mod flow_lines;
pub mod github;
pub mod json;
pub mod markdown;
mod statements;
mod summary;
pub mod text;
