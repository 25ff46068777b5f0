//! Says which comments belong to a value.

use std::ops::Range;

use crate::source::File;
use crate::source::edit::lines;
use crate::source::yaml::tokens;

/// All positions are offsets in the file.
pub struct Comments<'a> {
    file: &'a File,
    /// In the order of the file.
    ranges: Vec<Range<usize>>,
}

impl<'a> Comments<'a> {
    pub fn of(file: &'a File) -> Self {
        let ranges = tokens::comments(&file.text);
        Self { file, ranges }
    }

    /// The comments that start in `range`.
    pub fn within(&self, range: Range<usize>) -> &[Range<usize>] {
        let first = self.ranges.partition_point(|it| it.start < range.start);
        let end = self.ranges.partition_point(|it| it.start < range.end);
        self.ranges.get(first..end).unwrap_or_default()
    }

    /// The end of the last text before `offset` that is neither white space nor a comment.
    pub fn end_of_text_before(&self, offset: usize) -> usize {
        let mut end = self.skip_space_before(offset);
        for comment in self.within(0..offset).iter().rev() {
            if comment.end < end {
                break;
            }
            end = self.skip_space_before(comment.start);
        }
        end
    }

    /// The start of the line at `offset`, or of the comment lines right above it.
    pub fn start_of_those_above(&self, offset: usize) -> usize {
        let mut start = self.file.line_at(offset).start;
        for comment in self.within(0..start).iter().rev() {
            let is_right_above = lines::next_start(self.file, comment.start) == start;
            if !is_right_above || !self.has_own_line(comment) {
                break;
            }
            start = self.file.line_at(comment.start).start;
        }
        start
    }

    /// The end of the line at `offset`, or of the comment lines right below it that are indented
    /// further than the key or the dash at `label`.
    pub fn end_of_those_below(&self, offset: usize, label: usize) -> usize {
        let mut end = lines::end(self.file, offset);
        for comment in self.within(end..self.file.text.len()) {
            let line_start = self.file.line_at(comment.start).start;
            let is_right_below = lines::next_start(self.file, end) == line_start;
            let is_indented = self.column(comment.start) > self.column(label);
            if !is_right_below || !is_indented || !self.has_own_line(comment) {
                break;
            }
            end = comment.end;
        }
        end
    }

    pub fn has_own_line(&self, comment: &Range<usize>) -> bool {
        lines::before(self.file, comment.start).trim().is_empty()
    }

    fn column(&self, offset: usize) -> usize {
        lines::before(self.file, offset).chars().count()
    }

    fn skip_space_before(&self, offset: usize) -> usize {
        let before = self.file.text.get(..offset).unwrap_or_default();
        before.trim_end().len()
    }
}
