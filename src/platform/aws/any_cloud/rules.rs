//! The small rules that fields of several clouds share.

use std::ops::RangeInclusive;

use crate::checks::field_rules::{one_of, unique};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::install_config::InstallConfig;
use crate::source::{Field, Location};

pub const IPV4_PRIMARY: &str = "DualStackIPv4Primary";
pub const IPV6_PRIMARY: &str = "DualStackIPv6Primary";
/// The values of `ipFamily`.
pub const IP_FAMILIES: &[&str] = &["IPv4", IPV4_PRIMARY, IPV6_PRIMARY];

/// Rejects a field that is not one of `allowed`, even if it is empty or absent.
pub fn required_one_of(field: &Field<String>, allowed: &[&str]) -> Option<Finding> {
    if !field.is_empty() {
        return one_of(field, allowed);
    }
    let message = format!("`{}` needs a value", field.at.path);
    let values = allowed.iter().map(|value| quote(value));
    let help = format!("write {}", prose::or(values));
    Some(Finding::rejected(&field.at, message, help))
}

/// Gives one finding for all of `fields` that are empty. `subject` is what needs them.
pub fn all_required(subject: &str, fields: &[&Field<String>], help: &str) -> Option<Finding> {
    let mut missing = fields.to_vec();
    missing.retain(|field| field.is_empty());
    let first_missing = missing.first()?;

    let keys = prose::and(missing.iter().map(|field| quote(field.at.key())));
    let message = format!("{subject} needs {keys}");
    Some(Finding::rejected(&first_missing.at, message, help))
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

/// Rejects the modes in which the cluster mints credentials. `subject` is what excludes them, and
/// `cause` is where it is set. `credentials-mode` reports a value that is no mode at all.
pub fn no_minted_credentials(
    config: &InstallConfig,
    subject: &str,
    cause: &Location,
) -> Option<Finding> {
    let mode = &config.credentials_mode;
    if !mode.is_empty() && !mode.is("Mint") {
        return None;
    }
    let message = format!("{subject} needs `credentialsMode` `Manual` or `Passthrough`");
    let help = "write `credentialsMode: Passthrough`, or `Manual`";
    Some(Finding::rejected(&mode.at, message, help).related(cause, "set here"))
}

/// What is wrong with the characters or the length of `text`, as the end of a sentence about it.
pub fn spelling_fault(
    text: &str,
    lengths: RangeInclusive<usize>,
    is_allowed: fn(char) -> bool,
) -> Option<String> {
    if text.is_empty() {
        return Some("is empty".to_owned());
    }
    match text.chars().find(|&character| !is_allowed(character)) {
        Some(' ') => return Some("may not hold a space".to_owned()),
        Some(character) => return Some(format!("may not hold {}", quote(&character.to_string()))),
        None => {}
    }
    if text.len() < *lengths.start() {
        return Some(format!("is shorter than {} characters", lengths.start()));
    }
    if text.len() > *lengths.end() {
        return Some(format!("is longer than {} characters", lengths.end()));
    }
    None
}

/// Rejects a number that is 0 or less.
pub fn positive(number: &Field<i64>) -> Option<Finding> {
    if number.value > 0 {
        return None;
    }
    let message = format!("`{}` cannot be {number}", number.at.key());
    let help = "write a positive number";
    Some(Finding::rejected(&number.at, message, help))
}
