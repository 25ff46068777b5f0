//! Says which findings are new: since a baseline was written, or between two versions of the files.
//!
//! Both questions need to recognise a finding whose line has moved or whose wording has changed.
//! `finding_id` says what makes a finding the same one, and `matching` looks findings up by that.

pub mod baseline;
pub mod diff;
mod finding_id;
mod fingerprint;
mod matching;

pub use fingerprint::Fingerprints;
