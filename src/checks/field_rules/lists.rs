//! Judges the length of a list, and whether its entries repeat.

use std::collections::HashMap;
use std::hash::Hash;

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

/// An item that has the same key as an earlier one.
pub struct Repeat<'a, T> {
    pub first: &'a T,
    pub again: &'a T,
}

/// Each item whose key has come before, together with the first item that had that key.
pub fn repeats<'a, T, K: Eq + Hash>(
    items: impl IntoIterator<Item = &'a T>,
    key_of: impl Fn(&'a T) -> K,
) -> Vec<Repeat<'a, T>> {
    let mut first_uses = HashMap::new();
    let mut found = Vec::new();
    for item in items {
        let key = key_of(item);
        if let Some(&first) = first_uses.get(&key) {
            found.push(Repeat { first, again: item });
        } else {
            first_uses.insert(key, item);
        }
    }
    found
}

/// Rejects each value that an earlier field has too. `noun` says what the values are, as in
/// `host name`. Empty fields are passed over.
pub fn unique<'a>(
    fields: impl IntoIterator<Item = &'a Field<String>>,
    noun: &str,
    help: &str,
) -> Vec<Finding> {
    let set_fields = fields.into_iter().filter(|field| !field.is_empty());
    let mut findings = Vec::new();
    for Repeat { first, again } in repeats(set_fields, |field| field.as_str()) {
        let message = format!("the {noun} {} is used twice", quote(again));
        let finding = Finding::rejected(&again.at, message, help);
        findings.push(finding.related(&first.at, "first used here"));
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
