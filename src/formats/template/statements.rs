//! Takes the statements out of a template, so that the rest can be parsed where it stands.

use std::ops::Range;

use super::rewrite::{blank, holds_substitute, is_line_break, write_nameless_substitute};
use super::tags::{self, BlockKind, Tag, TagKind};
use super::{is_placeholder, placeholders};

/// A block may overwrite all that is inside it, so the limit keeps the work linear.
const DEEPEST_NESTING: usize = 32;

/// A template without its statements. Every range is in bytes, and holds for both texts.
#[derive(Debug)]
pub struct Statements {
    /// The template with its statements and comments blanked, and the text of every branch kept.
    /// It has the same length and the same line numbers, for `File::read_as`.
    ///
    /// A block inside a line, as in `a: {% if b %}1{% endif %}`, has become a placeholder.
    pub text: String,
    /// Each branch of an `if` and each body of a loop, in the order in which they start. They may
    /// be nested. Show no excerpt from them, because their text may have moved within its line.
    pub conditional: Vec<Range<usize>>,
    /// The lines that are one expression. They are still in `text`.
    pub insertions: Vec<Insertion>,
    /// The offset of each statement that may give a variable another value, in order.
    pub assignments: Vec<usize>,
}

/// A line such as `{{ toYaml .x | indent 2 }}` or `${EXTRA}`, which may become any number of lines.
#[derive(Debug)]
pub struct Insertion {
    pub range: Range<usize>,
    /// By how many spaces the first of those lines is indented.
    pub indent: usize,
}

impl Statements {
    /// Returns `None` if `template` has no statement and no insertion, or if its statements cannot
    /// be taken out, as when a block is never closed.
    pub fn find(template: &str) -> Option<Self> {
        let tags = tags::find(template);
        let mut editor = Editor {
            template,
            bytes: template.as_bytes().to_vec(),
            conditional: Vec::new(),
        };
        editor.remove(&tags)?;
        close_up_blanked_lines(&mut editor.bytes, template);

        let text = String::from_utf8(editor.bytes).ok()?;
        let insertions = find_insertions(&text);
        if tags.is_empty() && insertions.is_empty() {
            return None;
        }
        let mut conditional = editor.conditional;
        conditional.sort_by_key(|range| range.start);
        Some(Self {
            text,
            conditional,
            insertions,
            assignments: assignments(template, &tags),
        })
    }

    /// `text` with the insertions blanked too.
    pub fn text_without_insertions(&self) -> String {
        let mut bytes = self.text.as_bytes().to_vec();
        for insertion in &self.insertions {
            blank(&mut bytes[insertion.range.clone()]);
        }
        close_up_blanked_lines(&mut bytes, &self.text);
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

struct Editor<'a> {
    template: &'a str,
    bytes: Vec<u8>,
    conditional: Vec<Range<usize>>,
}

/// A block whose closing tag is still to come.
struct OpenBlock<'a> {
    kind: BlockKind,
    opening: &'a Tag,
    else_tags: Vec<&'a Tag>,
    /// How many conditional ranges there were before it.
    earlier_ranges: usize,
}

impl Editor<'_> {
    fn remove(&mut self, tags: &[Tag]) -> Option<()> {
        for tag in tags {
            blank(&mut self.bytes[tag.range.clone()]);
        }
        let mut open_blocks = Vec::new();
        for tag in tags {
            match tag.kind {
                TagKind::Open(_) if open_blocks.len() == DEEPEST_NESTING => return None,
                TagKind::Open(kind) => open_blocks.push(OpenBlock {
                    kind,
                    opening: tag,
                    else_tags: Vec::new(),
                    earlier_ranges: self.conditional.len(),
                }),
                TagKind::Else => open_blocks.last_mut()?.else_tags.push(tag),
                TagKind::Close => self.close(&open_blocks.pop()?, tag)?,
                TagKind::Include => self.write_placeholder(tag.range.clone())?,
                // Blanking it would indent the text that follows.
                TagKind::Silent if starts_line_of_text(tag) => return None,
                TagKind::Silent => {}
            }
        }
        open_blocks.is_empty().then_some(())
    }

    fn close(&mut self, block: &OpenBlock, closing: &Tag) -> Option<()> {
        let whole = block.opening.range.start..closing.range.end;
        if block.kind == BlockKind::Stored {
            self.conditional.truncate(block.earlier_ranges);
            blank(&mut self.bytes[whole]);
            return Some(());
        }
        if block.is_unknown_text(closing) {
            self.conditional.truncate(block.earlier_ranges);
            return self.write_placeholder(whole);
        }
        if closing.has_text_after {
            return None;
        }
        if block.kind == BlockKind::Raw {
            return Some(());
        }

        let mut branch_tag = block.opening;
        for &next_tag in block.else_tags.iter().chain([&closing]) {
            self.conditional
                .push(branch_tag.range.start..next_tag.range.start);
            if starts_line_of_text(branch_tag) {
                self.move_text_over(branch_tag);
            }
            branch_tag = next_tag;
        }
        Some(())
    }

    /// Gives the text after a tag the indentation that it has once the tag is gone.
    fn move_text_over(&mut self, tag: &Tag) {
        let rest = &self.template[tag.range.end..];
        let line_end = tag.range.end + rest.find(['\r', '\n']).unwrap_or(rest.len());
        let line = &mut self.bytes[tag.range.start..line_end];
        if !line.contains(&b'\n') {
            line.rotate_left(tag.range.len());
        }
    }

    fn write_placeholder(&mut self, range: Range<usize>) -> Option<()> {
        write_nameless_substitute(&mut self.bytes[range]).then_some(())
    }
}

impl OpenBlock<'_> {
    /// Whether the block's text cannot be read as lines of their own.
    fn is_unknown_text(&self, closing: &Tag) -> bool {
        let is_on_one_line = self.opening.line_start == closing.line_start;
        self.kind == BlockKind::Filtered
            || (self.kind == BlockKind::Raw && self.opening.has_text_after)
            || (is_on_one_line && closing.has_text_after)
            || is_inside_text(self.opening)
            || self.else_tags.iter().any(|tag| is_inside_text(tag))
    }
}

fn assignments(template: &str, tags: &[Tag]) -> Vec<usize> {
    let mut offsets = Vec::new();
    for tag in tags {
        if tag.kind == TagKind::Silent && template[tag.range.clone()].contains('=') {
            offsets.push(tag.range.start);
        }
    }
    offsets
}

fn starts_line_of_text(tag: &Tag) -> bool {
    !tag.has_text_before && tag.has_text_after
}

fn is_inside_text(tag: &Tag) -> bool {
    tag.has_text_before && tag.has_text_after
}

/// Empties each blanked line, by moving its spaces to the end of the last line with text. In a
/// YAML block, a line of spaces would be part of the value.
fn close_up_blanked_lines(bytes: &mut [u8], original: &str) {
    let mut start = 0;
    for run in bytes.split_mut(|byte| !byte.is_ascii_whitespace()) {
        let as_written = &original.as_bytes()[start..start + run.len()];
        start += run.len() + 1;
        if run == as_written {
            continue;
        }
        let Some(last_break) = run.iter().rposition(|&byte| is_line_break(byte)) else {
            continue;
        };
        let lines = &mut run[..=last_break];
        let mut breaks = lines.to_vec();
        breaks.retain(|&byte| is_line_break(byte));
        let (spaces, end) = lines.split_at_mut(lines.len() - breaks.len());
        spaces.fill(b' ');
        end.copy_from_slice(&breaks);
    }
}

fn find_insertions(text: &str) -> Vec<Insertion> {
    let mut insertions = Vec::new();
    for range in placeholders(text) {
        let expression = &text[range.clone()];
        let before = text[..range.start].trim_end_matches([' ', '\t']);
        let after = text[range.end..].trim_start_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with('\n');
        let ends_line = after.is_empty() || after.starts_with(['\r', '\n']);
        if starts_line && ends_line && may_become_lines(expression) {
            let indent = rendered_indent(expression, range.start - before.len());
            insertions.push(Insertion { range, indent });
        }
    }
    insertions
}

/// A prompt such as `<your key>` stands for one value.
fn may_become_lines(expression: &str) -> bool {
    let is_expression = expression.starts_with(['{', '$']) || holds_substitute(expression);
    is_expression && is_placeholder(expression)
}

/// Allows for Helm's `indent` and `nindent`, and for Jinja's `indent`.
fn rendered_indent(expression: &str, own_indent: usize) -> usize {
    let Some((before, arguments)) = expression.rsplit_once("indent") else {
        return own_indent;
    };
    let mut numbers = arguments.split(|c: char| !c.is_ascii_digit());
    let width: usize = numbers.find_map(|digits| digits.parse().ok()).unwrap_or(0);
    if before.ends_with('n') {
        return width;
    }
    // Jinja leaves the first line as it is, unless it is told otherwise.
    let is_jinja = arguments.starts_with('(');
    if is_jinja && !arguments.to_ascii_lowercase().contains("true") {
        return own_indent;
    }
    own_indent.saturating_add(width)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lines that are left, with `?` before each one that is conditional.
    fn outline(template: &str) -> Vec<String> {
        let statements = Statements::find(template).unwrap();
        assert_eq!(statements.text.len(), template.len());
        assert_eq!(statements.text.lines().count(), template.lines().count());
        let mut lines = Vec::new();
        let mut line_start = 0;
        for line in statements.text.split_inclusive('\n') {
            let start = line_start + line.len() - line.trim_start().len();
            line_start += line.len();
            if line.trim().is_empty() {
                continue;
            }
            let mut ranges = statements.conditional.iter();
            let is_conditional = ranges.any(|range| range.contains(&start));
            let mark = if is_conditional { "?" } else { "" };
            lines.push(format!("{mark}{}", line.trim_end()));
        }
        lines
    }

    #[test]
    fn keeps_every_branch_in_each_dialect() {
        for template in [
            "a\n{% if x %}\nb\n{% elif y %}\nc\n{% endif %}\nd\n",
            "a\r\n{%- for x in y -%}\r\nb\r\n{% else %}\r\nc\r\n{%- endfor %} \r\nd\r\n",
            "a\n{{- if .x }}\nb\n{{- else if .y }}\nc\n{{- end }}\nd\n",
            "a\n{{ range $i, $x := .y }}\nb\n{{ with .z }}\nc\n{{ end }}{{ end }}\nd\n",
            "a\n{{#if x}}\nb\n{{else}}\nc\n{{/if}}\nd\n",
            "a\n%{ if x ~}\nb\n%{ else ~}\nc\n%{ endif ~}\nd\n",
            "a\n{% if x %}b{% endif %}\n{% if y %}c\n{% endif %}\nd\n",
        ] {
            assert_eq!(outline(template), ["a", "?b", "?c", "d"], "{template}");
        }
    }

    #[test]
    fn blanks_what_writes_nothing() {
        for template in [
            "{# é\n{% if x %} #}\na\n",
            "{{- /* {{ if .x }} */ -}}\n{{- $x := .y }}\na\n",
            "{% set x = 1 %}\n{% macro m() %}\nb\n{% endmacro %}\na\n",
        ] {
            assert_eq!(outline(template), ["a"], "{template}");
        }
    }

    #[test]
    fn a_raw_block_is_neither_searched_nor_conditional() {
        let template = "{% raw %}\na {% if %}\n{% endraw %}\n";

        assert_eq!(outline(template), ["a {% if %}"]);
    }

    #[test]
    fn a_block_inside_a_line_becomes_a_placeholder() {
        assert_eq!(
            outline("a: {%if b%}1{%endif%}!\n"),
            ["a: <________________>!"]
        );
    }

    #[test]
    fn finds_the_lines_that_are_one_expression() {
        let template = "a: {{ b }}\n  {{- toYaml .c | nindent 4 }}\n  {{ d | indent(2) }}\n${E}\n";

        let statements = Statements::find(template).unwrap();

        let indents: Vec<_> = statements.insertions.iter().map(|it| it.indent).collect();
        assert_eq!(indents, [4, 2, 0]);
        assert_eq!(statements.text_without_insertions().trim(), "a: {{ b }}");
    }

    #[test]
    fn finds_nothing_in_plain_text_or_in_a_broken_template() {
        for text in [
            "a: {{ b }}\npassword: x{#y{%z#}\n",
            "{% if a %}\nb\n",
            "a\n{{ end }}\n",
            "{% if a %}\nb\n{% endif %}c\n",
        ] {
            assert!(Statements::find(text).is_none(), "{text}");
        }
    }
}
