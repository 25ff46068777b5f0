//! Explains why the parser stopped, without quoting any of the text.

use std::ops::{Range, RangeInclusive};

use serde_saphyr::granit_parser::{ErrorKind, ScanError};

use super::builder::{YamlBuilder, too_deep};
use super::nearest_key::with_nearest_key;
use super::tabs::{self, Documents};
use crate::source::{Location, MalformedKind, OddSpace, Unreadable};

impl YamlBuilder<'_> {
    pub(super) fn syntax_error(&self, error: &ScanError) -> Unreadable {
        let kind = error.kind();
        if matches!(kind, ErrorKind::RecursionLimitExceeded) {
            return too_deep();
        }

        let offset = error.marker().byte_offset().unwrap_or(0);
        let (before, after) = self.text.split_at_checked(offset).unwrap_or_default();
        let line_before = before.rsplit('\n').next().unwrap_or_default();
        let line_after = after.lines().next().unwrap_or_default();
        let line = format!("{line_before}{line_after}");
        let line_range = offset - line_before.len()..=offset + line_after.len();
        let malformed = |cause: &str, help: &str| self.malformed(offset..offset, cause, help);

        if line.contains("{{") || line.contains("{%") {
            malformed(
                "this line holds an unrendered template",
                "render the template, and check the result",
            )
        } else if let Some(fault) = self.tab_behind(kind, line_range) {
            fault
        } else if let Some(space) = odd_space_near(before, line_after) {
            let cause = format!(
                "this line or the one before it holds {space}, which YAML does not take for a space"
            );
            malformed(&cause, OddSpace::HELP)
        } else if after.starts_with('*') {
            malformed(
                "an unquoted `*` starts an alias, and there is no such anchor",
                "put the value in quotes: \"*\"",
            )
            .of_kind(MalformedKind::UnknownAlias)
        } else if matches!(kind, ErrorKind::UnexpectedCharacter { .. }) {
            // The parser's message would quote the character, which may be part of a secret.
            malformed(
                "an unquoted value cannot start with this character",
                "put the value in quotes",
            )
        } else {
            malformed(
                &kind.to_string(),
                "look at the indentation, colons and quotes here and on the line before",
            )
        }
    }

    /// The fault to report if a tab explains the parser's error, which is on `line`.
    fn tab_behind(&self, kind: &ErrorKind, line: RangeInclusive<usize>) -> Option<Unreadable> {
        let tabs = tabs::refused_tabs(self.text, Documents::All);
        let is_explained = match kind {
            // The parser puts this error at the value before the line that has the tab.
            ErrorKind::TabInPlainScalar => true,
            // A tab moves a key to another column, and the parser stumbles on a later line.
            ErrorKind::ExpectedBlockMappingKey
            | ErrorKind::ExpectedBlockSequenceEntry
            | ErrorKind::ExpectedDocumentStart
            | ErrorKind::MappingValueNotAllowed => tabs.first()? <= line.end(),
            _ => tabs.iter().any(|tab| line.contains(tab)),
        };
        if !is_explained {
            return None;
        }
        let locate = |tab| Location::new(self.file, (self.to_file_span)(tab..tab));
        let fault = tabs::describe(self.text, &tabs, &locate)?;
        Some(Unreadable::Malformed(Box::new(fault)))
    }

    pub(super) fn malformed(
        &self,
        span_in_text: Range<usize>,
        cause: &str,
        help: &str,
    ) -> Unreadable {
        let cause = with_nearest_key(cause, self.text, span_in_text.start);
        let at = Location::new(self.file, (self.to_file_span)(span_in_text));
        Unreadable::malformed(at, format!("invalid YAML: {cause}"), help)
    }
}

/// The parser takes such a space for text, and often stumbles only on the next line.
fn odd_space_near(before_error: &str, rest_of_line: &str) -> Option<OddSpace> {
    let lines = before_error.rsplit('\n').take(2).chain([rest_of_line]);
    lines
        .filter_map(|line| line.split('#').next())
        .find_map(OddSpace::first_in)
}
