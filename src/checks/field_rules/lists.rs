//! Judges the length of a list, and whether its entries repeat.

use std::collections::HashMap;

use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::Field;

/// Rejects a list with more than `limit` entries, whatever those are.
pub fn at_most<T>(list: &Field<Vec<T>>, limit: usize) -> Option<Finding> {
    if list.len() <= limit {
        return None;
    }
    let message = format!("`{}` has {} entries", list.at.key(), list.len());
    let help = format!("keep at most {limit}");
    Some(Finding::rejected(&list.at, message, help).whatever_the_values())
}

/// Rejects each value that an earlier field has too. `noun` says what the values are, as in
/// `host name`. Empty fields are passed over.
pub fn unique<'a>(
    fields: impl IntoIterator<Item = &'a Field<String>>,
    noun: &str,
    help: &str,
) -> Vec<Finding> {
    let mut first_uses = HashMap::new();
    let mut findings = Vec::new();
    for field in fields.into_iter().filter(|field| !field.is_empty()) {
        match first_uses.get(field.as_str()) {
            Some(&first_use) => {
                let message = format!("the {noun} {} is used twice", quote(field));
                let finding = Finding::rejected(&field.at, message, help);
                findings.push(finding.related(first_use, "first used here"));
            }
            None => {
                first_uses.insert(field.as_str(), &field.at);
            }
        }
    }
    findings
}

/// Like [`unique`], for names of which the installer also takes two empty ones to be equal.
pub fn unique_even_if_empty(names: &[&Field<String>], noun: &str, help: &str) -> Vec<Finding> {
    let mut findings = unique(names.iter().copied(), noun, help);
    let mut empty_names = names.iter().filter(|name| name.is_empty());
    if let Some(second_empty) = empty_names.nth(1) {
        let key = second_empty.at.key();
        let message = format!("more than one entry has no `{key}`");
        let help = format!("give each entry its own `{key}`");
        findings.push(Finding::rejected(&second_empty.at, message, help));
    }
    findings
}
