//! Prints a draft as a unified diff that holds no secret.
//!
//! It shows no more than a report's excerpts do: the corrected keys and values. Nothing is known
//! about what other text holds, so there are no context lines, and the rest of a line is masked.

use similar::TextDiff;
use similar::udiff::UnifiedHunkHeader;

use super::Draft;
use super::lines::BLANKS;
use crate::diagnostic::prose::printable;
use crate::source::secret::MASK;

const CONTEXT_LINES: usize = 0;

impl Draft {
    pub fn diff(&self) -> String {
        let shown_now: Vec<bool> = self.bytes.iter().map(|byte| byte.is_shown).collect();
        let diff = TextDiff::from_lines(&self.original.text, &self.text);
        let old_lines = with_shown_bytes(diff.old_slices(), &self.shown_in_original);
        let new_lines = with_shown_bytes(diff.new_slices(), &shown_now);

        let name = printable(self.name());
        let mut text = format!("--- {name}\n+++ {name}\n");
        for hunk in diff.grouped_ops(CONTEXT_LINES) {
            text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
            for operation in hunk {
                for line in &old_lines[operation.old_range()] {
                    text += &format!("-{}", line.masked());
                }
                for line in &new_lines[operation.new_range()] {
                    text += &format!("+{}", line.masked());
                }
            }
        }
        text
    }
}

struct Line<'a> {
    /// With its line break.
    text: &'a str,
    /// For each byte of `text`, whether it may be shown.
    is_shown: &'a [bool],
}

fn with_shown_bytes<'a>(texts: &[&'a str], mut shown: &'a [bool]) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    for text in texts {
        let (is_shown, rest) = shown.split_at(text.len());
        lines.push(Line { text, is_shown });
        shown = rest;
    }
    lines
}

impl Line<'_> {
    fn masked(&self) -> String {
        let content = self.text.trim_end_matches(['\r', '\n']);
        let mut start = indentation_length(content);
        let mut masked = content[..start].to_owned();
        for run in self.is_shown[start..content.len()].chunk_by(|a, b| a == b) {
            let part = content.get(start..start + run.len()).unwrap_or(MASK);
            if run.contains(&true) {
                masked += &printable(part);
            } else {
                masked += &mask(part);
            }
            start += run.len();
        }
        let ending = match &self.text[content.len()..] {
            "" => "\n\\ No newline at end of file\n",
            "\r\n" => "\r\n",
            _ => "\n",
        };
        masked + ending
    }
}

/// The dashes of list items count as indentation.
fn indentation_length(line: &str) -> usize {
    let mut rest = line.trim_start_matches(BLANKS);
    while let Some(after_dash) = rest.strip_prefix('-')
        && after_dash.starts_with(BLANKS)
    {
        rest = after_dash.trim_start_matches(BLANKS);
    }
    line.len() - rest.len()
}

/// Keeps the white space around `part`, and shows whether it is a comment.
fn mask(part: &str) -> String {
    if part.chars().all(|c| " \t[]{}".contains(c)) {
        return part.to_owned();
    }
    let after_space = part.trim_start_matches(BLANKS);
    let leading_space = &part[..part.len() - after_space.len()];
    if !leading_space.is_empty() && after_space.starts_with('#') {
        return format!("{leading_space}# {MASK}");
    }
    let trailing_space = &part[part.trim_end_matches(BLANKS).len()..];
    format!("{leading_space}{MASK}{trailing_space}")
}
