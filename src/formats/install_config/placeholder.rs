//! Finds template variables that were left in a file: `${NAME}`, `{{ name }}` and `<name>`.

use std::ops::Range;
use std::sync::Arc;

use crate::source::{Cursor, File, Location};

/// The text before and after the name of a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
struct VariableSyntax {
    open: &'static str,
    close: &'static str,
}

const SHELL: VariableSyntax = VariableSyntax {
    open: "${",
    close: "}",
};
/// Jinja, Helm and Go templates.
const DOUBLE_BRACES: VariableSyntax = VariableSyntax {
    open: "{{",
    close: "}}",
};
/// The examples in documentation.
const ANGLE_BRACKETS: VariableSyntax = VariableSyntax {
    open: "<",
    close: ">",
};

/// The locations of all values at or below `root` that hold a placeholder.
pub fn find(root: &Cursor) -> Vec<Location> {
    let mut found = Vec::new();
    root.walk(&mut |cursor| {
        if holds_placeholder(cursor) {
            found.push(cursor.at.clone());
        }
    });
    found
}

fn holds_placeholder(cursor: &Cursor) -> bool {
    let Some(text) = cursor.written().map(str::trim) else {
        return false;
    };
    if is_unbraced_variable(text) {
        return true;
    }
    let Some(variable) = first_variable(text) else {
        return false;
    };
    // A real password may hold braces, so in a secret only a whole value counts as a placeholder.
    !cursor.is_secret() || is_whole_value(variable, text)
}

/// Whether all of `text` is a variable such as `$PULL_SECRET`.
fn is_unbraced_variable(text: &str) -> bool {
    let Some(name) = text.strip_prefix('$') else {
        return false;
    };
    name.len() > 2 && name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

/// Whether `variable` is all of `text`, or all of a JSON value in it.
fn is_whole_value(variable: &str, text: &str) -> bool {
    variable == text
        || text.contains(&format!("\"{variable}\""))
        || text.contains(&format!(":{variable}}}"))
}

/// A variable in `text`, with its delimiters.
fn first_variable(text: &str) -> Option<&str> {
    [SHELL, DOUBLE_BRACES, ANGLE_BRACKETS]
        .into_iter()
        .find_map(|syntax| syntax.variable_in(text))
}

impl VariableSyntax {
    /// The first pair of these delimiters in `text`, if a variable's name is between them.
    fn variable_in(self, text: &str) -> Option<&str> {
        let start = text.find(self.open)?;
        let name_start = start + self.open.len();
        let (name, _) = text[name_start..].split_once(self.close)?;
        if !self.accepts_name(name) {
            return None;
        }
        Some(&text[start..name_start + name.len() + self.close.len()])
    }

    fn accepts_name(self, name: &str) -> bool {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_- ".contains(c);
        if self == ANGLE_BRACKETS && !name.chars().all(is_plain) {
            return false;
        }
        name.trim_start_matches([' ', '.', '-', '$'])
            .starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }
}

/// Whether it is template syntax that keeps `file` from parsing at `error_at`.
pub fn is_template(file: &File, error_at: &Location) -> bool {
    let is_directive = |line: &str| line.contains("{%") || line.trim_start().starts_with("{{");
    if file.text.lines().any(is_directive) {
        return true;
    }
    let (line_number, _) = error_at.position();
    let line = file.text.lines().nth(line_number.saturating_sub(1));
    line.is_some_and(|line| line.contains(DOUBLE_BRACES.open) || line.contains(SHELL.open))
}

/// A copy of `file` in which each `{{ x }}` and `${X}` is written as `<x>`, which YAML accepts
/// anywhere. The lengths stay the same, and so do all positions. Returns `None` if the file has no
/// such variable.
pub fn with_parsable_placeholders(file: &Arc<File>) -> Option<Arc<File>> {
    let mut text = String::new();
    for line in file.text.split_inclusive('\n') {
        let mut rest = line;
        while let Some(variable) = next_braced_variable(rest) {
            text += &rest[..variable.start];
            text.push('<');
            for &byte in &rest.as_bytes()[variable.start + 1..variable.end - 1] {
                if byte.is_ascii_alphanumeric() {
                    text.push(char::from(byte));
                } else {
                    text.push('_');
                }
            }
            text.push('>');
            rest = &rest[variable.end..];
        }
        text += rest;
    }
    if text == file.text {
        return None;
    }
    file.read_as(&text)
}

/// The bytes of the first `{{ x }}` or `${X}` in `line`. Returns `None` if it is never closed.
fn next_braced_variable(line: &str) -> Option<Range<usize>> {
    for (start, _) in line.match_indices(['{', '$']) {
        let rest = &line[start..];
        for syntax in [DOUBLE_BRACES, SHELL] {
            if rest.starts_with(syntax.open) {
                let close_offset = rest.find(syntax.close)?;
                return Some(start..start + close_offset + syntax.close.len());
            }
        }
    }
    None
}
