//! Parses YAML that is the value of a key in other YAML, as in a ConfigMap or a Secret.

use std::ops::Range;
use std::sync::Arc;

use super::builder::build;
use super::tabs::{self, Documents};
use super::{Node, YamlStream};
use crate::source::{File, Location, Malformed};

/// Parses `text`, which is the decoded value of `holder`, and says whether its positions are exact.
///
/// They are exact if `holder` is a literal block. With base64 or escapes, every node has the
/// position of `holder`.
pub fn parse_embedded(file: &Arc<File>, holder: &Node, text: &str) -> (YamlStream, bool) {
    let Some(lines) = find_lines_in_file(file, holder, text) else {
        let stream = build(file, text, &|_| holder.span.clone());
        return (stream, false);
    };
    let in_file = |offset: usize| offset_in_file(&lines, holder, offset);
    let to_file_span = |span: Range<usize>| in_file(span.start)..in_file(span.end);
    (build(file, text, &to_file_span), true)
}

/// The first tab at which Go stops in the first document of `text`, the decoded value of `holder`.
pub fn refused_tab_in_embedded(file: &Arc<File>, holder: &Node, text: &str) -> Option<Malformed> {
    let mut tabs = tabs::refused_tabs(text, Documents::First);
    if tabs.is_empty() {
        return None;
    }
    let Some(lines) = find_lines_in_file(file, holder, text) else {
        return tabs::describe(text, &tabs, &|_| holder.location(file));
    };
    let in_file = |tab: usize| offset_in_file(&lines, holder, tab);
    let as_written = file.slice(0..file.text.len());
    tabs.retain(|&tab| !tabs::may_vanish_when_rendered(as_written, in_file(tab)));
    let locate = |tab: usize| Location::new(file, in_file(tab)..in_file(tab));
    tabs::describe(text, &tabs, &locate)
}

/// The offsets at which one line of the embedded text starts.
struct EmbeddedLine {
    in_text: usize,
    in_file: usize,
}

/// Finds each line of `text` that is not blank in the file. It returns `None` unless they all
/// stand there verbatim.
fn find_lines_in_file(file: &File, holder: &Node, text: &str) -> Option<Vec<EmbeddedLine>> {
    let holder_start = file.line_at(holder.span.start).start;
    let holder_text = file.text.get(holder_start..holder.span.end)?;
    let first_line = non_blank_lines(text).next()?.trim();
    let mut file_lines = non_blank_lines(holder_text).skip_while(|line| line.trim() != first_line);

    let mut lines = Vec::new();
    for line in non_blank_lines(text) {
        let file_line = file_lines.next()?;
        let indent = file_line.strip_suffix(line)?;
        lines.push(EmbeddedLine {
            in_text: offset_of(line, text),
            in_file: offset_of(indent, &file.text) + indent.len(),
        });
    }
    Some(lines)
}

fn offset_in_file(lines: &[EmbeddedLine], holder: &Node, offset_in_text: usize) -> usize {
    let lines_started = lines.partition_point(|line| line.in_text <= offset_in_text);
    let Some(line) = lines.get(lines_started.saturating_sub(1)) else {
        return holder.span.start;
    };
    (line.in_file + offset_in_text - line.in_text).min(holder.span.end)
}

/// A line that holds a tab is not blank, because a finding may point at that tab.
fn non_blank_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| line.contains(|c| c != ' '))
}

/// `part` must be a slice of `whole`.
fn offset_of(part: &str, whole: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::yaml::parse;

    #[test]
    fn places_an_embedded_block_in_the_outer_file() {
        let file = File::of(
            "f.yaml",
            "data:\r\n  k: |\r\n    a: 1\r\n\r\n    b:\r\n      c: é2\r\n",
        );
        let root = parse(&file).documents.remove(0);
        let holder = root.get("data").unwrap().get("k").unwrap();

        let (embedded, is_exact) = parse_embedded(&file, holder, holder.text().unwrap());

        let value = embedded.documents[0].get("b").unwrap().get("c").unwrap();
        assert!(is_exact);
        assert_eq!(value.location(&file).position(), (6, 10));
        assert_eq!(file.slice(value.span.clone()), "é2");
    }
}
