//! Files that a search finds, and that their names show to be disabled or backups.

use std::sync::Arc;

use crate::source::{File, Location};

/// What `oc apply -f` takes from a folder.
const MANIFEST_ENDINGS: [&str; 3] = [".yaml", ".yml", ".json"];
/// An htpasswd file may have any name, so here it is the retired ones that are listed.
const RETIRED_WORDS: [&str; 16] = [
    "backup", "bak", "bkp", "copy", "deleted", "disabled", "off", "old", "orig", "prev", "removed", "retired",
    "rpmnew", "rpmsave", "save", "unused",
];

/// A file that holds users, and gives none of them a login.
#[derive(Clone)]
pub struct PassedOver {
    /// The start of the file.
    pub at: Location,
}

impl PassedOver {
    pub const HELP: &str = "if they should have one, rename the file or name it on the command line";

    pub(super) fn new(file: &Arc<File>) -> Self {
        Self { at: Location::new(file, 0..0).without_excerpt() }
    }
}

impl std::fmt::Display for PassedOver {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} is passed over for the ending of its name, so its users get no login", self.at.file.name)
    }
}

pub(super) fn is_named_as_manifest(file: &File) -> bool {
    let name = file.base_name();
    MANIFEST_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// `htpasswd.old`, `users.htpasswd.bak2`, `htpasswd-disabled` or `htpasswd.20260131`.
pub(super) fn is_named_as_retired(file: &File) -> bool {
    let name = file.base_name();
    let is_number_or_date = |c: char| c.is_ascii_digit() || "._- ".contains(c);
    let stem = name.trim_end_matches(is_number_or_date);
    let is_dated = name[stem.len()..].starts_with('.') && stem.ends_with(super::KEY);
    let last_word = stem.rsplit(['.', '-', '_', ' ']).next().unwrap_or_default();
    is_dated || RETIRED_WORDS.contains(&last_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_retired_htpasswd_file_by_its_name() {
        for name in ["htpasswd.old", "users.htpasswd.bak2", "htpasswd-disabled", "htpasswd.2026-01-31", "htpasswd.1"] {
            assert!(is_named_as_retired(&File::of(name, "")), "{name}");
        }
        for name in ["htpasswd", "old.htpasswd", "htpasswd.users", "htpasswd-2", "users.txt"] {
            assert!(!is_named_as_retired(&File::of(name, "")), "{name}");
        }
    }
}
