//! Template variables that were left in a file: `${NAME}`, `{{ name }}` and `<name>`.

use std::sync::Arc;

use crate::source::{Cursor, File, Location};

pub fn find(root: &Cursor) -> Vec<Location> {
    let mut found = Vec::new();
    root.walk(&mut |cursor| {
        let Some(text) = cursor.written().map(str::trim) else {
            return;
        };
        // A real password may hold braces, so in a secret only a placeholder that is a whole value counts.
        let is_whole = |variable: &str| {
            variable == text
                || text.contains(&format!("\"{variable}\""))
                || text.contains(&format!(":{variable}}}"))
        };
        let is_bare = text.strip_prefix('$').is_some_and(|name| {
            name.len() > 2
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_uppercase() || byte == b'_')
        });
        if is_bare
            || first_in(text).is_some_and(|variable| !cursor.is_secret() || is_whole(variable))
        {
            found.push(cursor.at.clone());
        }
    });
    found
}

/// Whether it is the template's own syntax that keeps `file` from parsing at `fault`.
pub fn is_template(file: &File, fault: &Location) -> bool {
    let is_directive = |line: &str| line.contains("{%") || line.trim_start().starts_with("{{");
    let line = file
        .text
        .lines()
        .nth(fault.position().0.saturating_sub(1))
        .unwrap_or_default();
    file.text.lines().any(is_directive) || line.contains("{{") || line.contains("${")
}

/// The file with each `{{ x }}` and `${X}` as a `<x>` of the same length, which YAML takes anywhere. `None` if it has none.
pub fn defused(file: &Arc<File>) -> Option<Arc<File>> {
    let mut text = String::new();
    for mut rest in file.text.split_inclusive('\n') {
        while let Some((start, close)) = rest.match_indices(['{', '$']).find_map(|(at, _)| {
            [("{{", "}}"), ("${", "}")]
                .into_iter()
                .find(|(open, _)| rest[at..].starts_with(open))
                .map(|(_, close)| (at, close))
        }) {
            let Some(end) = rest[start..]
                .find(close)
                .map(|length| start + length + close.len())
            else {
                break;
            };
            let plain = |byte: u8| {
                if byte.is_ascii_alphanumeric() {
                    char::from(byte)
                } else {
                    '_'
                }
            };
            text += &format!(
                "{}<{}>",
                &rest[..start],
                String::from_iter(
                    rest.as_bytes()[start + 1..end - 1]
                        .iter()
                        .copied()
                        .map(plain)
                )
            );
            rest = &rest[end..];
        }
        text += rest;
    }
    file.read_as(&text).filter(|_| text != file.text)
}

fn first_in(text: &str) -> Option<&str> {
    [("${", "}"), ("{{", "}}"), ("<", ">")]
        .into_iter()
        .find_map(|(open, close)| {
            let start = text.find(open)?;
            let name = text[start + open.len()..].split_once(close)?.0;
            let is_name = name
                .trim_start_matches([' ', '.', '-', '$'])
                .starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && (open != "<"
                    || name
                        .chars()
                        .all(|c| c.is_ascii_alphanumeric() || "_- ".contains(c)));
            is_name.then(|| &text[start..start + open.len() + name.len() + close.len()])
        })
}
