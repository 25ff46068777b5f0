//! Makes YAML of an install-config that is not YAML until it is rendered. No position moves.

use std::ops::Range;
use std::sync::Arc;

use crate::formats::install_config::schema::Schema;
use crate::formats::template::{
    Insertion, Statements, fenced_name_length, is_unbraced_variable, opens_json_object,
    placeholders, unclosed_block, write_substitute,
};
use crate::source::{File, Location, Unreadable};

/// A file with template statements, as it is parsed.
pub struct Template {
    /// It holds the text of every branch, and no statement.
    pub file: Arc<File>,
    pub first_statement: Location,
    /// In the order in which they start.
    branches: Vec<Branch>,
    /// In the order of the file.
    insertions: Vec<Insertion>,
    assignments: Vec<usize>,
}

/// A branch of an `if`, or the body of a loop.
struct Branch {
    range: Range<usize>,
    /// The index of the branch that holds this one.
    parent: Option<usize>,
}

impl Template {
    pub fn new(original: &Arc<File>, mut statements: Statements) -> Option<Self> {
        add_empty_collections(&mut statements);
        let blanked = statements.text_without_insertions();
        let mut pairs = original.text.bytes().zip(blanked.bytes());
        let first = pairs.position(|(old, new)| old != new && !old.is_ascii_whitespace())?;
        Some(Self {
            file: original.read_as(&parsable(&blanked))?,
            first_statement: Location::new(original, first..first).without_excerpt(),
            branches: nest(statements.conditional),
            insertions: statements.insertions,
            assignments: statements.assignments,
        })
    }

    /// The fault of a template in which no setting is certain.
    pub fn nothing_certain(&self, schema: Schema) -> Unreadable {
        Unreadable::malformed(
            self.first_statement.clone(),
            format!("the template's statements decide all of the {schema}"),
            "render the template, and check the result",
        )
    }

    /// The innermost branch that holds `offset`.
    pub fn branch_at(&self, offset: usize) -> Option<&Range<usize>> {
        let mut index = self.branches_started_by(offset).checked_sub(1)?;
        while !self.branches[index].range.contains(&offset) {
            index = self.branches[index].parent?;
        }
        Some(&self.branches[index].range)
    }

    /// How many statements before `offset` may give a variable another value.
    pub(super) fn assignments_before(&self, offset: usize) -> usize {
        self.assignments.partition_point(|&start| start < offset)
    }

    pub(super) fn has_branch_starting_in(&self, range: &Range<usize>) -> bool {
        self.branches_started_by(range.start) < self.branches_started_by(range.end)
    }

    pub(super) fn insertions_in(&self, range: &Range<usize>) -> &[Insertion] {
        let before = |offset| {
            self.insertions
                .partition_point(|it| it.range.start < offset)
        };
        let inside = before(range.start)..before(range.end);
        self.insertions.get(inside).unwrap_or_default()
    }

    fn branches_started_by(&self, offset: usize) -> usize {
        self.branches
            .partition_point(|branch| branch.range.start <= offset)
    }
}

fn nest(ranges: Vec<Range<usize>>) -> Vec<Branch> {
    let mut branches: Vec<Branch> = Vec::new();
    for range in ranges {
        let mut parent = branches.len().checked_sub(1);
        while let Some(index) = parent
            && branches[index].range.end <= range.start
        {
            parent = branches[index].parent;
        }
        branches.push(Branch { range, parent });
    }
    branches
}

/// A branch often holds only `{}` or `[]`, which does not parse beside another branch's entries.
/// Such a line is treated as an insertion.
fn add_empty_collections(statements: &mut Statements) {
    let mut added = Vec::new();
    for branch in &statements.conditional {
        let text = statements.text.get(branch.clone()).unwrap_or_default();
        if !matches!(text.trim(), "{}" | "[]") {
            continue;
        }
        let before = &text[..text.len() - text.trim_start().len()];
        let start = branch.start + before.len();
        added.push(Insertion {
            range: start..start + "{}".len(),
            indent: before.rsplit('\n').next().unwrap_or_default().len(),
        });
    }
    statements.insertions.extend(added);
    statements.insertions.sort_by_key(|it| it.range.start);
}

/// A copy of `file` whose placeholders YAML accepts anywhere, or `None` if it has none to rewrite.
pub fn with_parsable_placeholders(file: &Arc<File>) -> Option<Arc<File>> {
    let text = parsable(&file.text);
    if text == file.text {
        return None;
    }
    file.read_as(&text)
}

/// Writes each placeholder as `<x>`, and a value of asterisks as `xxx`. The length stays the same.
fn parsable(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for range in placeholders(text) {
        let before = text[..range.start].trim_end_matches(' ');
        if let Some(indicator) = block_indicator_ending(before) {
            bytes[indicator].fill(b' ');
        }
        // `$NAME` parses as it is, and a short one has no room for a substitute.
        if !is_unbraced_variable(&text[range.clone()]) {
            write_substitute(&mut bytes[range]);
        }
    }
    // No unquoted value may start with `@` or `%`, as `@name@` does.
    for (start, _) in text.match_indices(['@', '%']) {
        let starts_value = text[..start].ends_with(": ") || text[..start].ends_with("- ");
        if starts_value && let Some(length) = fenced_name_length(&text[start..]) {
            write_substitute(&mut bytes[start..start + length]);
        }
    }
    for (colon, _) in text.match_indices(": ***") {
        let value = bytes[colon + ": ".len()..].iter_mut();
        for byte in value.take_while(|byte| **byte == b'*') {
            *byte = b'x';
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Helm's `key: | {{ .x | nindent 2 }}` starts the block's first line itself.
fn block_indicator_ending(text: &str) -> Option<Range<usize>> {
    let indicators = [": |", ": |-", ": >", ": >-"];
    let indicator = indicators.iter().find(|it| text.ends_with(**it))?;
    Some(text.len() - indicator.len() + ": ".len()..text.len())
}

/// Whether it is template syntax that keeps `file` from parsing at `error_at`.
pub fn is_template(file: &File, error_at: &Location) -> bool {
    // A file with an unclosed block or a stray tab is broken whatever its values are.
    if unclosed_block(&error_at.file).is_some() {
        return false;
    }
    let from_error = error_at.file.text.get(error_at.offset()..);
    if from_error.is_some_and(|text| text.starts_with('\t')) {
        return false;
    }
    if file.text.lines().any(has_directive) {
        return true;
    }
    let (line_number, _) = error_at.position();
    let line = file.text.lines().nth(line_number.saturating_sub(1));
    line.is_some_and(opens_expression)
}

fn opens_expression(line: &str) -> bool {
    let mut braces = line.match_indices("{{");
    let has_braces = braces.any(|(start, _)| !opens_json_object(&line[start..]));
    has_braces || line.contains("${") || line.contains("$(")
}

fn has_directive(line: &str) -> bool {
    let text = line.trim_start();
    let starts_with_expression = text.starts_with("{{") && !opens_json_object(text);
    starts_with_expression || text.contains("{%") || text.starts_with("%{")
}
