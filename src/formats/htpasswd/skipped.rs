//! Files that a search finds, and that their names show to be disabled or backups.

use std::sync::Arc;

use super::Logins;
use crate::formats::kubernetes::manifest::ObjectId;
use crate::source::{File, Location};

/// What `oc apply -f` takes from a folder.
const MANIFEST_ENDINGS: [&str; 3] = [".yaml", ".yml", ".json"];
/// An htpasswd file may have any name, so here it is the retired ones that are listed.
const RETIRED_WORDS: [&str; 16] = [
    "backup", "bak", "bkp", "copy", "deleted", "disabled", "off", "old", "orig", "prev", "removed",
    "retired", "rpmnew", "rpmsave", "save", "unused",
];

/// A file that holds users, Secrets or ConfigMaps, and is not used.
#[derive(Clone)]
pub struct SkippedFile {
    /// The start of the file.
    pub at: Location,
    pub has_users: bool,
    /// Its Secrets and ConfigMaps.
    pub objects: Vec<ObjectId>,
}

impl SkippedFile {
    pub const HELP: &str = "if it should count, rename the file or name it on the command line";

    /// `content` is what the file would have given.
    pub(super) fn new(file: &Arc<File>, content: &Logins) -> Self {
        Self {
            at: Location::new(file, 0..0).without_excerpt(),
            has_users: content.has_users(),
            objects: content
                .stores
                .iter()
                .map(|store| store.id.clone())
                .collect(),
        }
    }
}

impl std::fmt::Display for SkippedFile {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let effect = if self.has_users {
            "its users get no login"
        } else {
            "the users who refer to it get no login"
        };
        write!(
            f,
            "{} was skipped because of how its name ends, so {effect}",
            self.at.file.name
        )
    }
}

pub(super) fn is_named_as_manifest(file: &File) -> bool {
    let name = file.base_name();
    MANIFEST_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// `htpasswd.old`, `users.htpasswd.bak2`, `htpasswd-disabled` or `htpasswd.20260131`.
pub(super) fn is_named_as_retired(file: &File) -> bool {
    let name = file.base_name();
    let name = name.strip_suffix(".txt").unwrap_or(&name);
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || "._- ".contains(c));
    let number = &name[stem.len()..];
    // `htpasswd.1` is a rotated file, but `htpasswd-2` may be a second one.
    let has_date = number.chars().filter(char::is_ascii_digit).count() >= "260131".len();
    let is_numbered = (number.starts_with('.') || has_date) && stem.ends_with(super::KEY);
    let last_word = stem.rsplit(['.', '-', '_', ' ']).next().unwrap_or_default();
    is_numbered || RETIRED_WORDS.contains(&last_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_retired_htpasswd_file_by_its_name() {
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
