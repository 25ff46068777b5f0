//! Where a value was written.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::{File, Shown};

/// How much of the pointed-at text a report may show.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exposure {
    Nothing,
    KeyOnly,
    /// The text, less anything in it that looks like a credential.
    Text,
}

#[derive(Debug, Clone)]
pub struct Location {
    pub file: Arc<File>,
    /// The key as the file's consumer names it, such as `networking.machineNetwork[0]`.
    pub path: String,
    /// The key is not in the file, and the position is its parent's.
    pub absent: bool,
    /// The bytes to underline.
    pub(super) span: Range<usize>,
    /// The whole value, of which `span` may be a part.
    pub(super) token: Range<usize>,
    pub(super) exposure: Exposure,
    /// An excerpt shows nothing before this offset.
    pub(super) floor: usize,
}

impl Location {
    pub fn new(file: &Arc<File>, span: Range<usize>) -> Self {
        let (file, token) = (Arc::clone(file), span.clone());
        Self {
            file,
            path: String::new(),
            absent: false,
            span,
            token,
            exposure: Exposure::Text,
            floor: 0,
        }
    }

    pub fn offset(&self) -> usize {
        self.span.start
    }

    /// Line and column, counting characters from 1.
    pub fn position(&self) -> (usize, usize) {
        let (line, start) = self.file.line_of(self.span.start);
        (
            line,
            self.file.characters_before(self.span.start) - self.file.characters_before(start) + 1,
        )
    }

    /// How many characters it takes up on its first line. For a secret, that would tell its length, so it is none.
    pub fn width(&self) -> usize {
        if self.exposure != Exposure::Text {
            return 0;
        }
        self.file
            .slice(self.span.clone())
            .chars()
            .take_while(|&c| c != '\n' && c != '\r')
            .count()
    }

    /// The same place under the name by which the installer reports it.
    pub fn named(&self, path: impl AsRef<str>) -> Self {
        Self {
            path: Shown::new(path.as_ref()).into(),
            ..self.clone()
        }
    }

    /// For a key that is not set, and belongs here.
    pub fn missing(&self, path: &str) -> Self {
        Self {
            absent: true,
            ..self.named(path)
        }
    }

    /// The same place, with the value hidden in excerpts.
    pub fn concealed(&self) -> Self {
        Self {
            exposure: self.exposure.min(Exposure::KeyOnly),
            ..self.clone()
        }
    }

    /// For a line of several assignments, of which the earlier ones may be secrets.
    pub fn shown_from(self, floor: usize) -> Self {
        Self { floor, ..self }
    }

    pub fn without_excerpt(self) -> Self {
        Self {
            exposure: Exposure::Nothing,
            ..self
        }
    }

    /// Narrows to `part` of the decoded `value`. Quoting and folding move offsets, so the part is looked up by its text.
    pub fn within(&self, value: &str, part: Range<usize>) -> Self {
        let (before, piece) = (
            value.get(..part.start).unwrap_or_default(),
            value.get(part).unwrap_or_default(),
        );
        let written = self.file.slice(self.token.clone());
        let found = match written.find(value) {
            Some(start) => Some(start + before.len()),
            None if piece.trim().is_empty() => None,
            None => written
                .match_indices(piece)
                .nth(before.matches(piece).count())
                .map(|(start, _)| start),
        };
        match found
            .filter(|_| self.exposure == Exposure::Text)
            .map(|start| self.token.start + start)
        {
            Some(start) => Self {
                span: start..start + piece.len(),
                ..self.clone()
            },
            None => self.clone(),
        }
    }

    /// The rest of each line of the value from `marker` on, for a value that is written as a block.
    pub fn lines_with(&self, marker: &str) -> Vec<Self> {
        let written = self.file.slice(self.token.clone());
        let line = |(start, _): (usize, &str)| {
            let length = written[start..]
                .bytes()
                .take(80)
                .position(|byte| byte == b'\n' || byte == b'\r')?;
            let span = self.token.start + start..self.token.start + start + length;
            Some(Self {
                token: span.clone(),
                span,
                ..self.clone()
            })
        };
        written.match_indices(marker).filter_map(line).collect()
    }

    /// Whether this is `path` or lies under it, by whole segments.
    pub fn is_under(&self, path: &str) -> bool {
        self.path
            .strip_prefix(path)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[', '/']))
    }

    /// What the user wrote here, if something else was read in its place.
    pub fn replaced(&self) -> Option<Shown> {
        let written = self.file.slice(self.span.clone());
        let is_replaced = self.file.text.get(self.span.clone()) != Some(written);
        (is_replaced && self.exposure == Exposure::Text)
            .then(|| Shown::new(written.trim_matches(['"', '\''])))
    }

    /// Whether this is the start of a line with no indentation, under another key than the path's own.
    pub fn is_at_root(&self) -> bool {
        let key = self.file.slice(self.span.clone()).trim_matches(['"', '\'']);
        !self
            .path
            .split(['.', '['])
            .any(|part| part.eq_ignore_ascii_case(key))
            && self.position().1 == 1
    }

    /// The last key of the path, without an index.
    pub fn key(&self) -> &str {
        self.path
            .rsplit('.')
            .next()
            .and_then(|key| key.split('[').next())
            .unwrap_or_default()
    }
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (line, column) = self.position();
        write!(f, "{}:{line}:{column}", self.file.name)
    }
}

/// A value together with the place where it was written, or would have been.
#[derive(Debug, Clone)]
pub struct Field<T> {
    pub value: T,
    pub at: Location,
}

impl<T> Field<T> {
    pub fn new(value: T, at: Location) -> Self {
        Self { value, at }
    }

    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Field<U> {
        Field::new(convert(self.value), self.at)
    }
}

impl Field<String> {
    /// The field, unless it is empty.
    pub fn given(&self) -> Option<&Self> {
        Some(self).filter(|field| !field.is_empty())
    }

    pub fn is(&self, text: &str) -> bool {
        self.value == text
    }
}

impl<T> Deref for Field<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: std::fmt::Display> std::fmt::Display for Field<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.value.fmt(f)
    }
}

/// In a schema, a field is just its value.
impl<T: schemars::JsonSchema> schemars::JsonSchema for Field<T> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        T::json_schema(generator)
    }
}
