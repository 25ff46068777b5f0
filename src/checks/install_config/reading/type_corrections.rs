//! The edits that give a value the type of its field.

use crate::diagnostic::{Correction, Safety};
use crate::formats::install_config::schema::is_list_of_strings;
use crate::net::parse_cidr;
use crate::source::edit::Edit;
use crate::source::{DecodeIssue, ExpectedType, FoundType, Location, Rename};

/// Renames the key `written`, which is at `at`. That is safe only if its value has the type of the
/// new key, or a safe edit gives it that type.
pub fn rename_key(at: &Location, written: &str, rename: &Rename) -> Option<Correction> {
    let mut intended = rename.intended;
    if rename.value_issues.iter().any(is_type_error_without_edit) {
        intended.safety = Safety::Unsafe;
    }
    intended.correct_key(at, written)
}

fn is_type_error_without_edit(issue: &DecodeIssue) -> bool {
    match issue {
        DecodeIssue::WrongType {
            at,
            expected,
            found,
            written,
        } => edit_for(at, *expected, *found, written.as_deref()).is_none(),
        DecodeIssue::OutOfRange { .. } | DecodeIssue::Unparsed { .. } => true,
        _ => false,
    }
}

/// `written` is the text of the value at `at`, unless it is a secret or a mapping.
pub fn edit_for(
    at: &Location,
    expected: ExpectedType,
    found: FoundType,
    written: Option<&str>,
) -> Option<Edit> {
    match (found, expected, at.key()) {
        (FoundType::String, ExpectedType::Boolean, _) => Edit::unquote_boolean(at, written?),
        (FoundType::String, ExpectedType::Integer, _) => Edit::unquote_number(at, written?),
        (FoundType::String, ExpectedType::List, _) => put_in_list(at, written?),
        (FoundType::String, ExpectedType::Mapping, "machineNetwork" | "serviceNetwork") => {
            parse_cidr(written?)?;
            Edit::put_under_key(at, written?, "cidr")
        }
        (FoundType::Mapping, ExpectedType::Parsed(_), "serviceNetwork") => {
            Edit::take_from_under_key(at, "cidr")
        }
        (FoundType::Mapping, ExpectedType::String, "pullSecret") => Edit::quote_json(at),
        (FoundType::List, ExpectedType::String, "noProxy") => Edit::join_list(at),
        _ => None,
    }
}

fn put_in_list(at: &Location, value: &str) -> Option<Edit> {
    if at.key() == "machineNetwork" {
        parse_cidr(value)?;
        return Edit::put_in_list(at, value, Some("cidr"));
    }
    // Other characters may separate several items, and a dash may be an item that lost its space.
    let is_one_word = value
        .chars()
        .all(|c| c.is_alphanumeric() || ".:/_-=".contains(c));
    let is_one_item = is_one_word && !value.is_empty() && !value.starts_with('-');
    let is_bad_cidr = at.key() == "serviceNetwork" && parse_cidr(value).is_none();
    if !is_one_item || is_bad_cidr || !is_list_of_strings(&at.path) {
        return None;
    }
    Edit::put_in_list(at, value, None)
}
