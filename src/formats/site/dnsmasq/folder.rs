//! Which files of a folder dnsmasq reads.

use std::path::Path;
use std::sync::Arc;

use super::lines::Line;
use crate::formats::site::{Includes, NotLoaded};
use crate::source::{File, paths};

/// The endings that editors, package managers and people give to a copy that is not in use.
const BACKUP_ENDINGS: [&str; 15] = [
    "bak",
    "bk",
    "bkp",
    "backup",
    "old",
    "orig",
    "save",
    "disabled",
    "sample",
    "rpmnew",
    "rpmsave",
    "rpmorig",
    "dpkg-dist",
    "dpkg-old",
    "dpkg-new",
];

/// A folder as in `conf-dir=/etc/dnsmasq.d,*.conf`.
pub struct Folder {
    path: String,
    /// If there are any, a file must have one of them.
    wanted_endings: Vec<String>,
    skipped_endings: Vec<String>,
}

impl Folder {
    pub fn of(line: &Line) -> Self {
        let mut fields = line.fields().into_iter();
        let mut folder = Self {
            path: fields.next().unwrap_or_default().to_owned(),
            wanted_endings: Vec::new(),
            skipped_endings: Vec::new(),
        };
        for field in fields.filter(|field| !field.is_empty() && *field != "*") {
            match field.strip_prefix('*') {
                Some(ending) => folder.wanted_endings.push(ending.to_owned()),
                None => folder.skipped_endings.push(field.to_owned()),
            }
        }
        folder
    }

    pub fn is_stock(&self) -> bool {
        Path::new(&self.path).ends_with("etc/dnsmasq.d")
    }

    /// Returns `None` if the folder was not supplied.
    pub fn files(&self, includes: &mut Includes) -> Result<Option<Vec<Arc<File>>>, NotLoaded> {
        includes.in_folder(&self.path, |name| self.takes(name))
    }

    /// Whether `file` is in a folder of this name, and is not read.
    pub fn skips(&self, file: &File) -> bool {
        let path = Path::new(&file.name);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        paths::folder(path).file_name() == Path::new(&self.path).file_name() && !self.takes(&name)
    }

    fn takes(&self, name: &str) -> bool {
        let is_editors_file = name.ends_with('~') || (name.starts_with('#') && name.ends_with('#'));
        let ends_in = |endings: &[String]| endings.iter().any(|ending| name.ends_with(ending));
        let is_wanted = self.wanted_endings.is_empty() || ends_in(&self.wanted_endings);
        is_wanted && !ends_in(&self.skipped_endings) && !is_editors_file && !name.starts_with('.')
    }
}

/// Such as `ocp.conf.bak`, `ocp.conf.old2` or `ocp.conf.20260101`.
pub fn is_backup(file: &File) -> bool {
    let name = file.base_name();
    let Some((rest, ending)) = name.rsplit_once('.') else {
        return false;
    };
    let word = ending.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '_');
    BACKUP_ENDINGS.contains(&word) || (word.is_empty() && rest.ends_with(".conf"))
}
