//! A file in memory that takes one round of edits after another.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};

use super::{Edit, Replacement, replace_in};
use crate::source::File;
use crate::source::write::{self, FileMode};

#[derive(Clone)]
pub struct Draft {
    /// The file as it was first read.
    pub(super) original: Arc<File>,
    pub(super) text: String,
    /// For each byte of the original, whether a diff may show it.
    pub(super) shown_in_original: Vec<bool>,
    /// One for each byte of `text`.
    pub(super) bytes: Vec<DraftByte>,
}

#[derive(Clone, Copy)]
pub(super) struct DraftByte {
    /// Its offset in the original. For a new byte, that is where it was put.
    original_offset: usize,
    is_new: bool,
    /// A diff may show it.
    pub is_shown: bool,
}

impl Draft {
    pub fn of(file: &Arc<File>) -> Self {
        let bytes = (0..file.text.len()).map(|original_offset| DraftByte {
            original_offset,
            is_new: false,
            is_shown: false,
        });
        Self {
            original: Arc::clone(file),
            text: file.text.clone(),
            shown_in_original: vec![false; file.text.len()],
            bytes: bytes.collect(),
        }
    }

    /// What reports call the file.
    pub fn name(&self) -> &str {
        &self.original.name
    }

    /// Whether `edit` was made for the text as it is now.
    pub fn can_take(&self, edit: &Edit) -> bool {
        edit.file.text == self.text
    }

    /// The edits must not overlap.
    pub fn apply(&mut self, edits: &[&Edit]) {
        for range in edits.iter().flat_map(|edit| &edit.shown) {
            for byte in self.bytes.get_mut(range.clone()).unwrap_or_default() {
                byte.is_shown = true;
                if !byte.is_new {
                    self.shown_in_original[byte.original_offset] = true;
                }
            }
        }
        let mut replacements: Vec<_> = edits.iter().flat_map(|edit| &edit.replacements).collect();
        replacements.sort_by_key(|replacement| replacement.range.start);
        self.bytes = self.bytes_after(&replacements);
        self.text = replace_in(&self.text, replacements);
    }

    fn bytes_after(&self, replacements: &[&Replacement]) -> Vec<DraftByte> {
        let mut bytes = Vec::with_capacity(self.bytes.len());
        let mut kept_from = 0;
        for replacement in replacements {
            let kept = self.bytes.get(kept_from..replacement.range.start);
            bytes.extend(kept.unwrap_or_default());
            let new_byte = DraftByte {
                original_offset: self.original_offset(replacement.range.start),
                is_new: true,
                is_shown: !replacement.is_masked,
            };
            bytes.extend(std::iter::repeat_n(new_byte, replacement.text.len()));
            kept_from = replacement.range.end;
        }
        bytes.extend(self.bytes.get(kept_from..).unwrap_or_default());
        bytes
    }

    fn original_offset(&self, offset: usize) -> usize {
        let byte = self.bytes.get(offset);
        byte.map_or(self.original.text.len(), |byte| byte.original_offset)
    }

    /// The line of the original from which the text at `offset` comes.
    pub fn original_line(&self, offset: usize) -> usize {
        self.original.line_at(self.original_offset(offset)).number
    }

    /// The text in the original's encoding.
    pub fn encoded(&self) -> Vec<u8> {
        self.original.encode(&self.text)
    }

    /// Replaces the file at `path` and keeps its mode, unless it has changed since it was read.
    pub fn write(&self, path: &Path) -> Result<()> {
        let name = self.name();
        let on_disk = std::fs::read(path).with_context(|| format!("cannot read {name} again"))?;
        if on_disk != self.original.encode(&self.original.text) {
            bail!("{name} changed while it was being checked, so it was left alone; run again");
        }
        write::replace(path, self.encoded(), FileMode::USUAL)?;
        Ok(())
    }
}
