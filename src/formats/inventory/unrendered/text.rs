//! Rewrites the text of a template so that it parses as an inventory, with every position kept.

use std::ops::Range;
use std::sync::Arc;

use super::Unfilled;
use super::values::is_filled_in_by_openshift;
use crate::formats::inventory::ini;
use crate::formats::template::{
    Statements, blank, is_named_as_jinja, is_named_as_template, is_placeholder, placeholders,
    with_one_line_expressions, write_substitute,
};
use crate::source::{Field, File, Location};

/// How the expressions start whose text may hold spaces, quotes and brackets.
const EXPRESSION_STARTS: [&str; 5] = ["${", "$(", "%{", "<%", "{%"];

/// A file that was rewritten.
#[derive(Debug)]
pub struct Template {
    /// The text to parse. Excerpts still show what the user wrote.
    pub file: Arc<File>,
    /// Its blocks and insertions.
    pub(super) parts: Vec<Field<Unfilled>>,
    /// The bytes that may be left out, sorted and with no overlap.
    conditional: Vec<Range<usize>>,
}

/// Whether `file` is a template even if it happens to parse as it stands.
pub fn is_plainly_template(file: &File) -> bool {
    if is_named_as_template(&file.base_name()) {
        return true;
    }
    let mut lines = lines_that_start_with_template(file);
    if is_ini(file) {
        return lines.next().is_some();
    }
    // In YAML only a key counts, as a text of several lines may hold Jinja for Ansible to expand.
    lines.any(|line| line.ends_with("}}:"))
}

fn is_ini(file: &File) -> bool {
    let mut lines = file.text.lines();
    lines.any(|line| ini::parse_header(line.trim_end()).is_some())
}

fn lines_that_start_with_template(file: &File) -> impl Iterator<Item = &str> {
    let lines = file.text.lines().map(str::trim);
    lines.filter(|line| {
        line.starts_with("{%") || line.starts_with("{#") || starts_with_placeholder(line)
    })
}

fn starts_with_placeholder(line: &str) -> bool {
    // Few lines start so, and the search of the others would be slow in a large inventory.
    line.starts_with(['$', '{', '%', '<'])
        && placeholders(line)
            .next()
            .is_some_and(|first| first.start == 0)
}

/// The offset of the first line that is a statement or a comment of Jinja.
fn first_statement(file: &File) -> Option<usize> {
    let mut lines = lines_that_start_with_template(file);
    let line = lines.find(|line| line.starts_with("{%") || line.starts_with("{#"))?;
    Some(line.as_ptr().addr() - file.text.as_ptr().addr())
}

/// Whether the `{{ }}` in `file` are for the program that renders it, and not for Ansible.
fn is_jinja(file: &File) -> bool {
    is_named_as_jinja(&file.base_name())
        || lines_that_start_with_template(file).any(|line| line.starts_with('{'))
}

impl Template {
    /// Returns `None` if nothing in `file` shows that it is a template.
    pub fn of(file: &Arc<File>) -> Option<Self> {
        let statements = Statements::find(&file.text);
        let (text, blocks) = match &statements {
            Some(statements) => (&statements.text, statements.conditional.as_slice()),
            None => (&file.text, &[][..]),
        };
        let mut rewriter = Rewriter {
            text: String::with_capacity(text.len()),
            section: if is_ini(file) {
                Section::BeforeHeaders
            } else {
                Section::Yaml
            },
            is_jinja: is_jinja(file),
            insertions: Vec::new(),
        };
        let text = if rewriter.is_jinja {
            with_one_line_expressions(text)
        } else {
            text.clone()
        };
        for line in text.split_inclusive('\n') {
            rewriter.add_line(line);
        }
        if rewriter.text == file.text && !is_plainly_template(file) {
            return None;
        }

        let mut conditional = merged(blocks.to_vec());
        let part_at = |kind, offset| {
            let at = Location::new(file, offset..offset);
            Field::new(kind, at.without_excerpt())
        };
        let mut parts = Vec::new();
        for block in &conditional {
            parts.push(part_at(Unfilled::Block, block.start));
        }
        for &offset in &rewriter.insertions {
            parts.push(part_at(Unfilled::Insertion, offset));
        }
        // Statements that write nothing leave no block, and Ansible cannot read them either.
        if parts.is_empty()
            && let Some(offset) = first_statement(file)
        {
            parts.push(part_at(Unfilled::Block, offset));
        }
        if rewriter.section == Section::Yaml {
            conditional = with_parent_keys(&rewriter.text, conditional);
        }
        Some(Self {
            file: file.read_as(&rewriter.text)?,
            parts,
            conditional,
        })
    }

    pub(super) fn is_conditional(&self, at: &Location) -> bool {
        contains(&self.conditional, at.offset())
    }
}

/// What the lines at some place in a file hold.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    BeforeHeaders,
    /// Hosts, or child groups.
    Members,
    Variables,
    Yaml,
}

struct Rewriter {
    /// The lines so far.
    text: String,
    section: Section,
    is_jinja: bool,
    /// The offset of each line that was blanked because it may become any others.
    insertions: Vec<usize>,
}

impl Rewriter {
    fn add_line(&mut self, line: &str) {
        let content = line.trim();
        if content.starts_with(['#', ';']) {
            self.text += line;
        } else if self.is_insertion(content) {
            self.insertions.push(self.text.len());
            let mut bytes = line.as_bytes().to_vec();
            blank(&mut bytes);
            self.text += &String::from_utf8_lossy(&bytes);
        } else {
            let start = self.text.len();
            self.add_with_substitutes(line);
            self.note_header(start);
        }
    }

    fn is_insertion(&self, content: &str) -> bool {
        match self.section {
            // A line that only lists hosts stays, as one host whose name is not known.
            Section::Members => false,
            Section::BeforeHeaders | Section::Yaml => is_placeholder(content),
            Section::Variables => starts_with_placeholder(content),
        }
    }

    /// Starts a new section if the line from `start` on is a header.
    fn note_header(&mut self, start: usize) {
        if self.section == Section::Yaml {
            return;
        }
        if let Some(header) = ini::parse_header(self.text[start..].trim()) {
            self.section = if header.kind == "vars" {
                Section::Variables
            } else {
                Section::Members
            };
        }
    }

    fn add_with_substitutes(&mut self, line: &str) {
        let mut bytes = line.as_bytes().to_vec();
        for range in placeholders(line) {
            if self.needs_substitute(&line[range.clone()], line) {
                write_substitute(&mut bytes[range]);
            }
        }
        self.text += &String::from_utf8_lossy(&bytes);
    }

    fn needs_substitute(&self, placeholder: &str, line: &str) -> bool {
        let is_header = line.trim_start().starts_with('[');
        let lists_members =
            is_header || matches!(self.section, Section::BeforeHeaders | Section::Members);
        if placeholder.starts_with("{{") {
            return self.is_jinja || lists_members;
        }
        if is_filled_in_by_openshift(placeholder, line) {
            return false;
        }
        let is_expression = EXPRESSION_STARTS
            .iter()
            .any(|start| placeholder.starts_with(start));
        if lists_members {
            return is_expression || placeholder.starts_with('<');
        }
        self.section == Section::Yaml && is_expression
    }
}

/// Sorts the ranges, and joins those that touch.
fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    let mut joined: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        match joined.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => joined.push(range),
        }
    }
    joined
}

/// `ranges` must be the result of `merged`.
fn contains(ranges: &[Range<usize>], offset: usize) -> bool {
    let next = ranges.partition_point(|range| range.end <= offset);
    ranges
        .get(next)
        .is_some_and(|range| range.contains(&offset))
}

/// Adds the line of each YAML key with a conditional line under it, as its value is not certain.
fn with_parent_keys(text: &str, conditional: Vec<Range<usize>>) -> Vec<Range<usize>> {
    let mut added = Vec::new();
    // The depth and the bytes of each line above the current one that has not been added yet.
    let mut parents: Vec<(usize, Range<usize>)> = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let range = start..start + line.len();
        start = range.end;
        let content = line.trim_start();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let indent = line.len() - content.len();
        // The items of a list need not be indented under their key.
        let depth = indent + usize::from(content.starts_with('-'));
        while parents.last().is_some_and(|(above, _)| *above >= depth) {
            parents.pop();
        }
        if contains(&conditional, range.start + indent) {
            added.extend(parents.drain(..).map(|(_, range)| range));
        } else {
            parents.push((depth, range));
        }
    }
    added.extend(conditional);
    merged(added)
}
