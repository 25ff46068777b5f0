//! Tries out the key that a misspelt one was meant as, to see whether its value would fit.

use super::{Cursor, DecodeIssue, Decoder};
use crate::source::spelling::IntendedWord;

/// Reads a value as the type of the named key, which logs whatever does not fit.
pub type ReadAsKey<'r> = &'r dyn Fn(&Cursor, &'static str);

/// The new name for a misspelt key.
#[derive(Debug, Clone)]
pub struct Rename {
    pub intended: IntendedWord<'static>,
    /// What would be wrong with the value under that name.
    pub value_issues: Vec<DecodeIssue>,
}

impl Rename {
    /// `entry` is the value of the misspelt key in `block`.
    pub fn try_out(
        block: &Cursor,
        entry: &Cursor,
        intended: IntendedWord<'static>,
        read_as_key: ReadAsKey,
    ) -> Self {
        // The issues of this trial must not be reported, so it has a decoder of its own.
        let decoder = Decoder::new(&block.decoder.file, block.decoder.key_case);
        if let Some(renamed) = entry.copy_at(&decoder, block.path_to(intended.word)) {
            read_as_key(&renamed, intended.word);
        }
        Self {
            intended,
            value_issues: decoder.take_issues(),
        }
    }
}
