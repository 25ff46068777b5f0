//! Files that are found in a folder and not used, because their names show them to be disabled or
//! backups.

use std::fmt;
use std::sync::Arc;

use super::Logins;
use crate::formats::kubernetes::manifest::ObjectId;
use crate::source::{File, Location};

/// The files that `oc apply -f` takes from a folder.
const MANIFEST_EXTENSIONS: [&str; 3] = [".yaml", ".yml", ".json"];
/// An htpasswd file may have any name, so this lists the last words of names that are not in use.
const RETIRED_WORDS: [&str; 16] = [
    "backup", "bak", "bkp", "copy", "deleted", "disabled", "off", "old", "orig", "prev", "removed",
    "retired", "rpmnew", "rpmsave", "save", "unused",
];
const WORD_SEPARATORS: [char; 4] = ['.', '-', '_', ' '];
/// The shortest date is YYMMDD.
const MIN_DATE_DIGITS: usize = 6;

/// A file that holds users, Secrets or ConfigMaps, and is not used.
#[derive(Clone)]
pub struct SkippedFile {
    /// The start of the file.
    pub at: Location,
    pub has_users: bool,
    /// The Secrets and ConfigMaps in the file.
    pub objects: Vec<ObjectId>,
}

impl SkippedFile {
    pub const HELP: &str = "if it should count, rename the file or name it on the command line";

    /// `content` is what the file would have supplied.
    pub(super) fn new(file: &Arc<File>, content: &Logins) -> Self {
        let objects = content.stores.iter().map(|store| store.id.clone());
        Self {
            at: Location::new(file, 0..0).without_excerpt(),
            has_users: content.has_users(),
            objects: objects.collect(),
        }
    }
}

impl fmt::Display for SkippedFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let effect = if self.has_users {
            "its users get no login"
        } else {
            "the users who refer to it get no login"
        };
        write!(
            f,
            "{} was skipped because of its extension, so {effect}",
            self.at.file.name
        )
    }
}

pub(super) fn is_named_as_manifest(file: &File) -> bool {
    let name = file.base_name();
    MANIFEST_EXTENSIONS
        .iter()
        .any(|extension| name.ends_with(extension))
}

/// Whether the name is like `htpasswd.old`, `users.htpasswd.bak2`, `htpasswd-disabled` or
/// `htpasswd.20260131`.
pub(super) fn is_named_as_retired(file: &File) -> bool {
    let name = file.base_name();
    let name = name.strip_suffix(".txt").unwrap_or(&name);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || WORD_SEPARATORS.contains(&c));
    let numeric_suffix = &name[stem.len()..];
    if stem.ends_with(super::KEY) && is_rotation_number_or_date(numeric_suffix) {
        return true;
    }
    let last_word = stem.rsplit(WORD_SEPARATORS).next().unwrap_or_default();
    RETIRED_WORDS.contains(&last_word)
}

/// `htpasswd.1` is a rotated file, but `htpasswd-2` may be a second file that is in use.
fn is_rotation_number_or_date(suffix: &str) -> bool {
    let digit_count = suffix.chars().filter(char::is_ascii_digit).count();
    suffix.starts_with('.') || digit_count >= MIN_DATE_DIGITS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backups_and_disabled_files_are_retired() {
        for name in [
            "htpasswd.old",
            "users.htpasswd.bak2",
            "htpasswd-disabled",
            "htpasswd.2026-01-31",
            "htpasswd.1",
            "htpasswd-20260131",
            "htpasswd_bak.txt",
        ] {
            assert!(is_named_as_retired(&File::of(name, "")), "{name}");
        }
    }

    #[test]
    fn files_with_ordinary_names_are_not_retired() {
        for name in [
            "htpasswd",
            "old.htpasswd",
            "htpasswd.users",
            "htpasswd-2",
            "users.txt",
        ] {
            assert!(!is_named_as_retired(&File::of(name, "")), "{name}");
        }
    }
}
