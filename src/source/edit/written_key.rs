//! Finds the key of a location, which may point at the key or at its value.

use std::ops::Range;

use super::lines::{self, BLANKS};
use crate::source::{Location, Notation};

const QUOTES: [char; 2] = ['"', '\''];

/// All positions are offsets in the file.
pub struct WrittenKey {
    /// Where it starts, with its opening quote if it has one.
    pub start: usize,
    /// The key without its quotes.
    pub name: Range<usize>,
    /// The offset after its `:` or `=`.
    pub after_separator: usize,
}

impl WrittenKey {
    pub fn of(at: &Location) -> Option<Self> {
        if at.absent || at.notation == Notation::Uneditable {
            return None;
        }
        Self::underlined(at).or_else(|| Self::before_value(at))
    }

    /// The same, if the key is `name` in any letter case.
    pub fn named(at: &Location, name: &str) -> Option<Self> {
        let key = Self::of(at)?;
        let written = at.file.text.get(key.name.clone())?;
        written.eq_ignore_ascii_case(name).then_some(key)
    }

    pub fn is_quoted(&self) -> bool {
        self.start < self.name.start
    }

    fn underlined(at: &Location) -> Option<Self> {
        let is_part_of_value = at.span != at.token && at.token.contains(&at.span.start);
        if is_part_of_value || at.notation == Notation::Ini {
            return None;
        }
        let rest = at.file.text.get(at.span.end..)?;
        let after_colon = rest.trim_start_matches(BLANKS).strip_prefix(':')?;
        let is_quoted = at.file.text.get(at.span.clone())?.starts_with(QUOTES);
        let quote_length = usize::from(is_quoted);
        Some(Self {
            start: at.span.start,
            name: at.span.start + quote_length..at.span.end - quote_length,
            after_separator: at.file.text.len() - after_colon.len(),
        })
    }

    fn before_value(at: &Location) -> Option<Self> {
        let separator = match at.notation {
            Notation::Ini => '=',
            _ => ':',
        };
        let line = lines::before(&at.file, at.token.start);
        let line_start = at.token.start - line.len();

        let through_separator = line.trim_end_matches(BLANKS);
        let through_key = through_separator.strip_suffix(separator)?;
        let through_key = through_key.trim_end_matches(BLANKS);
        let through_name = through_key.strip_suffix(QUOTES).unwrap_or(through_key);
        let before_name = through_name.trim_end_matches(is_name_character);
        let mut before_key = before_name;
        if through_name.len() < through_key.len() {
            before_key = before_name.strip_suffix(QUOTES)?;
        }
        Some(Self {
            start: line_start + before_key.len(),
            name: line_start + before_name.len()..line_start + through_name.len(),
            after_separator: line_start + through_separator.len(),
        })
    }
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || "_-.".contains(c)
}
