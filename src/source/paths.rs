//! Paths: absolute inside the program, and relative to the working directory in reports.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};

use super::File;

pub static WORKING_DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| std::env::current_dir().unwrap_or_default());

/// Without `.` and `..`, so that one file has one name. Links stay as the user named them, unless `..` leaves one.
pub fn absolute(path: &Path) -> PathBuf {
    WORKING_DIRECTORY.join(path).components().fold(PathBuf::new(), |mut clean, part| {
        if part == Component::ParentDir {
            clean = if clean.is_symlink() { clean.canonicalize().unwrap_or(clean) } else { clean };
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
    let mut relative =
        climbs.filter_map(|(up, base)| Some(Path::new(&"../".repeat(up)).join(path.strip_prefix(base).ok()?)));
    match relative.next().as_deref().unwrap_or(path).to_string_lossy() {
        name if name.is_empty() => ".".to_owned(),
        // At the start of a line, it would be a command to GitHub Actions.
        name if name.trim_start().starts_with("::") => format!("./{name}"),
        name => name.into_owned(),
    }
}

pub fn open(path: &Path) -> Result<Arc<File>> {
    let name = name(path);
    std::fs::File::open(path).and_then(|file| File::read(&name, file)).with_context(|| format!("cannot read {name}"))
}

/// For a file with a secret in it.
pub const PRIVATE: u32 = 0o600;

#[derive(Clone, Copy)]
pub enum Mode {
    /// Less the umask. A file that exists keeps its own.
    IfNew(u32),
    Always(u32),
}

impl Mode {
    pub const USUAL: Self = Self::IfNew(0o666);
}

/// Leaves the file old or new, never half written, and alone if it would not change. Returns whether its text changed.
pub fn replace(path: &Path, text: &str, mode: Mode) -> Result<bool> {
    let real = path.canonicalize().unwrap_or_else(|_| absolute(path));
    let write = || -> std::io::Result<bool> {
        let old = real.metadata().ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return std::fs::write(&real, text).map(|()| true);
        }
        let (initial, permissions) = match mode {
            Mode::IfNew(mode) => (mode, old.as_ref().map(|old| old.permissions())),
            Mode::Always(mode) => (mode, Some(Permissions::from_mode(mode))),
        };
        let is_same = std::fs::read(&real).is_ok_and(|old| old == text.as_bytes());
        if is_same && old.as_ref().map(|old| old.mode() & 0o777) == permissions.as_ref().map(|new| new.mode() & 0o777) {
            return Ok(false);
        }
        let mut new =
            tempfile::Builder::new().permissions(Permissions::from_mode(initial)).tempfile_in(folder(&real))?;
        // Only root may give a file away, and for anyone else it is theirs already.
        _ = old.map(|old| std::os::unix::fs::fchown(new.as_file(), Some(old.uid()), Some(old.gid())));
        permissions.into_iter().try_for_each(|permissions| new.as_file().set_permissions(permissions))?;
        new.write_all(text.as_bytes())?;
        new.as_file().sync_all()?;
        new.persist(&real)?;
        Ok(!is_same)
    };
    write().with_context(|| format!("cannot write {}", name(&absolute(path))))
}
