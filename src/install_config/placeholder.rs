//! Template variables that were left in a file: `${NAME}`, `{{ name }}` and `<name>`.

use crate::source::{Cursor, Location};

pub fn find(root: &Cursor) -> Vec<Location> {
    let mut found = Vec::new();
    root.walk(&mut |cursor| {
        let Some(text) = cursor.written().map(str::trim) else { return };
        // A real password may hold braces, so in a secret only a placeholder that is the whole value counts.
        if first_in(text).is_some_and(|variable| !cursor.is_secret() || variable == text) {
            found.push(cursor.at.clone());
        }
    });
    found
}

fn first_in(text: &str) -> Option<&str> {
    [("${", "}"), ("{{", "}}"), ("<", ">")].into_iter().find_map(|(open, close)| {
        let start = text.find(open)?;
        let name = text[start + open.len()..].split_once(close)?.0;
        let is_name =
            name.trim_start_matches([' ', '.', '-']).starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && (open != "<" || name.chars().all(|c| c.is_ascii_alphanumeric() || "_- ".contains(c)));
        is_name.then(|| &text[start..start + open.len() + name.len() + close.len()])
    })
}
