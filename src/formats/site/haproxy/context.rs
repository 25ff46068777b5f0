//! What the reader of each kind of line needs besides the line.

use std::sync::Arc;

use super::line::Line;
use crate::diagnostic::prose::quote;
use crate::formats::site::{Includes, NotLoaded, Refusal, Remarks, UndecidedLine};
use crate::source::File;

pub struct Context<'a, 'b> {
    includes: &'a mut Includes<'b>,
    pub remarks: Remarks,
    /// Set once the lists and maps have passed their limit.
    pub failure: Option<NotLoaded>,
}

impl<'a, 'b> Context<'a, 'b> {
    pub fn new(includes: &'a mut Includes<'b>) -> Self {
        Self {
            includes,
            remarks: Remarks::default(),
            failure: None,
        }
    }

    /// A line is not refused if it is not known what HAProxy reads there.
    pub fn refuse(&mut self, line: &Line, refusal: Refusal) {
        if line.doubt.is_none() {
            self.remarks.refusals.push(refusal);
        }
    }

    pub fn refuse_word(&mut self, line: &Line, index: usize, cause: &str, help: &str) {
        self.refuse(line, Refusal::new(&line.at(index), cause, help));
    }

    /// The list or map at `path`, which `line` names.
    pub fn file(&mut self, line: &Line, path: &str) -> Result<Arc<File>, UndecidedLine> {
        match self.includes.file(path) {
            Ok(Some(file)) => return Ok(file),
            Ok(None) => {}
            Err(failure) => self.failure = Some(failure),
        }
        let why = format!("{} was not supplied", quote(path));
        let undecided = UndecidedLine::new(&line.at(0), why);
        self.remarks.undecided.push(undecided.clone());
        Err(undecided)
    }
}

/// The lines of a list or a map, without comments and blanks.
pub fn entries(file: &File) -> impl Iterator<Item = &str> {
    let lines = file.text.lines().map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#'))
}
