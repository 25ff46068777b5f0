//! Paths: absolute inside the program, and relative to the working directory in reports.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};

use super::File;

pub static WORKING_DIRECTORY: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::current_dir().unwrap_or_default());

/// Without `.` and `..`, so that one file has one name. Links stay as the user named them, unless `..` leaves one.
pub fn absolute(path: &Path) -> PathBuf {
    WORKING_DIRECTORY
        .join(path)
        .components()
        .fold(PathBuf::new(), |mut clean, part| {
            if part == Component::ParentDir {
                clean = if clean.is_symlink() {
                    clean.canonicalize().unwrap_or(clean)
                } else {
                    clean
                };
                clean.pop();
            } else {
                clean.push(part);
            }
            clean
        })
}

pub fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The name of the absolute `path` in reports.
pub fn name(path: &Path) -> String {
    let climbs = WORKING_DIRECTORY.ancestors().enumerate();
    let mut relative = climbs.filter_map(|(up, base)| {
        Some(Path::new(&"../".repeat(up)).join(path.strip_prefix(base).ok()?))
    });
    match relative.next().as_deref().unwrap_or(path).to_string_lossy() {
        name if name.is_empty() => ".".to_owned(),
        // At the start of a line, it would be a command to GitHub Actions.
        name if name.trim_start().starts_with("::") => format!("./{name}"),
        name => name.into_owned(),
    }
}

pub fn open(path: &Path) -> Result<Arc<File>> {
    let name = name(path);
    std::fs::File::open(path)
        .and_then(|file| File::read(&name, file))
        .with_context(|| format!("cannot read {name}"))
}
