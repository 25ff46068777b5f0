//! An input file as text, and the ways in which reading one fails.

use std::io::Read;
use std::sync::{Arc, OnceLock};

use super::Location;

const MAX_MEGABYTES: u64 = 64;

pub struct File {
    /// The name that reports use: a path relative to the working directory.
    pub name: String,
    pub text: String,
    /// The byte order mark that it was saved with, which is not part of `text`.
    pub mark: Option<Mark>,
    /// Some bytes were not text, and stand as U+FFFD in `text`.
    damaged: bool,
    /// What the user wrote, where `text` is a stand-in of the same length.
    written: Option<Arc<File>>,
    line_starts: OnceLock<Vec<usize>>,
    character_counts: OnceLock<Vec<usize>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Utf8,
    Utf16,
}

/// A file that its real consumer could not read either. This is a finding, not a failure of the run.
#[derive(Debug, Clone)]
pub struct Malformed {
    pub at: Location,
    pub cause: String,
    pub help: String,
}

#[derive(Debug, Clone)]
pub enum Unreadable {
    Malformed(Box<Malformed>),
    /// A stated limit was passed; the text names it.
    Limit(String),
}

/// The text may hold secrets, so it is left out.
impl std::fmt::Debug for File {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("File")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}

impl std::fmt::Display for Malformed {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: {}; {}", self.at, self.cause, self.help)
    }
}

impl Unreadable {
    pub fn malformed(at: Location, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Malformed(Box::new(Malformed {
            at: at.without_excerpt(),
            cause: cause.into(),
            help: help.into(),
        }))
    }
}

impl File {
    pub fn read(name: &str, input: impl Read) -> std::io::Result<Arc<Self>> {
        let limit = MAX_MEGABYTES << 20;
        let mut bytes = Vec::new();
        if input.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
            return Err(std::io::Error::other(format!(
                "it is larger than the limit of {MAX_MEGABYTES} MB"
            )));
        }
        let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
        let mark = encoding_rs::Encoding::for_bom(&bytes).map(|(encoding, _)| {
            if encoding == encoding_rs::UTF_8 {
                Mark::Utf8
            } else {
                Mark::Utf16
            }
        });
        Ok(Arc::new(Self {
            name: name.to_owned(),
            text: text.into_owned(),
            mark,
            damaged,
            written: None,
            line_starts: OnceLock::new(),
            character_counts: OnceLock::new(),
        }))
    }

    #[cfg(test)]
    pub fn of(name: &str, text: &str) -> Arc<Self> {
        Self::read(name, text.as_bytes()).unwrap()
    }

    /// A file that is read as `text`, and shown as this one.
    pub fn read_as(self: &Arc<Self>, text: &str) -> Option<Arc<Self>> {
        let read = Arc::into_inner(Self::read(&self.name, text.as_bytes()).ok()?)?;
        Some(Arc::new(Self {
            mark: self.mark,
            damaged: self.damaged,
            written: Some(Arc::clone(self)),
            ..read
        }))
    }

    /// The same file with JSON comments blanked, so that every position stays.
    pub fn without_comments(&self) -> Option<Arc<Self>> {
        Self::read(
            &self.name,
            json_comments::StripComments::new(self.text.as_bytes()),
        )
        .ok()
    }

    /// Refuses what no YAML or JSON parser takes: bytes that are not Unicode, and control characters.
    pub fn require_text(self: &Arc<Self>) -> Result<(), Unreadable> {
        let control = self
            .text
            .bytes()
            .position(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
        let (offset, cause) = match control {
            Some(offset) => (
                offset,
                "it holds a control character, so it is binary, or UTF-16 with no byte order mark",
            ),
            None if self.damaged => (
                self.text.find('\u{fffd}').unwrap_or(0),
                "it holds bytes that are not UTF-8",
            ),
            None => return Ok(()),
        };
        Err(Unreadable::malformed(
            Location::new(self, offset..offset),
            cause,
            "save the file as UTF-8 text",
        ))
    }

    /// The number of the line that holds `offset`, from 1, and the offset at which that line starts.
    pub fn line_of(&self, offset: usize) -> (usize, usize) {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |&i: &usize| {
                bytes[i] == b'\n' || (bytes[i] == b'\r' && bytes.get(i + 1) != Some(&b'\n'))
            };
            std::iter::once(0)
                .chain((0..bytes.len()).filter(ends_line).map(|i| i + 1))
                .collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line, starts[line - 1])
    }

    /// The number of characters before `offset`. A minified export is one line, so counting afresh would be slow.
    pub fn characters_before(&self, offset: usize) -> usize {
        const STRIDE: usize = 4096;
        let count = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        let totals = self.character_counts.get_or_init(|| {
            let running = self.text.as_bytes().chunks(STRIDE).scan(0, |total, chunk| {
                *total += count(chunk);
                Some(*total)
            });
            std::iter::once(0).chain(running).collect()
        });
        let offset = offset.min(self.text.len());
        totals[offset / STRIDE] + count(&self.text.as_bytes()[offset / STRIDE * STRIDE..offset])
    }

    /// Without its folders, in lower case.
    pub fn base_name(&self) -> String {
        self.name
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .to_lowercase()
    }

    /// What the user wrote there. It is not masked, so it stays inside this module.
    pub(super) fn slice(&self, range: std::ops::Range<usize>) -> &str {
        self.written
            .as_deref()
            .unwrap_or(self)
            .text
            .get(range)
            .unwrap_or_default()
    }
}
