//! Rejects fields that must be set and are not.

use super::one_of;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::source::Field;

/// Rejects a field that is empty or absent. `help` says what to write.
pub fn required(field: &Field<String>, help: &str) -> Option<Finding> {
    if !field.is_empty() {
        return None;
    }
    let message = format!("`{}` is required", field.at.path);
    Some(Finding::rejected(&field.at, message, help))
}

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
