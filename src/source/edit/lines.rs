//! Finds the ends and the indentation of the lines that an edit touches.

use crate::source::File;

/// What may separate the parts of a line.
pub const BLANKS: [char; 2] = [' ', '\t'];

/// The text of the line that holds `offset`, up to that offset.
pub fn before(file: &File, offset: usize) -> &str {
    let start = file.line_at(offset).start;
    file.text.get(start..offset).unwrap_or_default()
}

/// The text from `offset` to the end of its line, without the line break.
pub fn after(file: &File, offset: usize) -> &str {
    let rest = file.text.get(offset..).unwrap_or_default();
    rest.split(['\r', '\n']).next().unwrap_or_default()
}

/// The offset of the line break that follows `offset`, or the end of the file.
pub fn end(file: &File, offset: usize) -> usize {
    offset + after(file, offset).len()
}

/// The start of the line after the one that holds `offset`, or the end of the file.
pub fn next_start(file: &File, offset: usize) -> usize {
    let end = end(file, offset);
    end + break_at(file, end).map_or(0, str::len)
}

/// A line break like that of the line at `offset`, and the spaces that lead to the same column.
pub fn break_and_indent(file: &File, offset: usize) -> String {
    // The last line may have no break of its own.
    let line_break = break_at(file, end(file, offset))
        .or_else(|| break_at(file, end(file, 0)))
        .unwrap_or("\n");
    let column = before(file, offset).chars().count();
    format!("{line_break}{}", " ".repeat(column))
}

/// The offset of the `|` or `>` of the block whose text starts at `offset`. It is `None` if anything
/// else follows that header, such as a comment.
pub fn block_header_start(file: &File, offset: usize) -> Option<usize> {
    let through_header = file.text.get(..offset)?.trim_end();
    let through_indicator = through_header
        .strip_suffix(['-', '+'])
        .unwrap_or(through_header);
    let start = through_indicator.strip_suffix(['|', '>'])?.len();
    let is_in_comment = before(file, start).contains('#');
    if is_in_comment { None } else { Some(start) }
}

fn break_at(file: &File, offset: usize) -> Option<&'static str> {
    let rest = file.text.get(offset..)?;
    ["\r\n", "\n", "\r"]
        .into_iter()
        .find(|line_break| rest.starts_with(line_break))
}
