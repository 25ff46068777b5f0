//! Writes files, so that a reader sees the old text or the new one and never a part.

use std::fs::{Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result};

use super::paths;

/// For a file with a secret in it.
pub const PRIVATE: u32 = 0o600;
/// How the name of a file starts while it is being written.
const TEMPORARY_PREFIX: &str = ".shiftcheck-tmp-";

#[derive(Clone, Copy)]
pub enum Mode {
    /// Less the umask. A file that exists keeps its own.
    IfNew(u32),
    Always(u32),
}

impl Mode {
    pub const USUAL: Self = Self::IfNew(0o666);
}

/// Makes `path` hold `text`, and leaves it alone if it already does. Returns whether its text changed.
pub fn replace(path: &Path, text: &str, mode: Mode) -> Result<bool> {
    replace_with(path, text, mode, None)
}

/// As `replace`, but the temporary file is made in `scratch_folder`. A process that is killed then leaves
/// nothing beside `path`.
pub fn replace_via(scratch_folder: &Path, path: &Path, text: &str, mode: Mode) -> Result<bool> {
    replace_with(path, text, mode, Some(scratch_folder))
}

/// Removes the temporary files that a killed process left in `folder`.
pub fn remove_temporary_files(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(TEMPORARY_PREFIX)
        {
            // One that cannot be removed does not stand in the way of anything.
            _ = std::fs::remove_file(entry.path());
        }
    }
}

/// Whether `path` is a pipe, a device or an open file descriptor, which can only be written to.
pub fn is_stream(path: &Path) -> bool {
    let absolute = paths::absolute(path);
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
        .iter()
        .any(|name| absolute.starts_with(name))
        || path.metadata().is_ok_and(|found| !found.is_file())
}

/// Whether writing to one of these paths would change what the other holds. Links and bind mounts count.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    match (a.metadata(), b.metadata()) {
        (Ok(a), Ok(b)) => a.is_file() && is_same_inode(&a, &b),
        _ => paths::absolute(a) == paths::absolute(b),
    }
}

fn is_same_inode(a: &Metadata, b: &Metadata) -> bool {
    a.dev() == b.dev() && a.ino() == b.ino()
}

fn replace_with(
    path: &Path,
    text: &str,
    mode: Mode,
    scratch_folder: Option<&Path>,
) -> Result<bool> {
    let written = if is_stream(path) {
        append(path, text).map(|()| true)
    } else {
        replace_file(path, text, mode, scratch_folder)
    };
    written.with_context(|| format!("cannot write {}", paths::name(&paths::absolute(path))))
}

fn append(path: &Path, text: &str) -> io::Result<()> {
    // Opening our own standard output again would give a second position in the file, or fail on a socket.
    let target = path.metadata()?;
    for descriptor in [io::stdout().as_fd(), io::stderr().as_fd()] {
        let mut stream = std::fs::File::from(descriptor.try_clone_to_owned()?);
        if is_same_inode(&stream.metadata()?, &target) {
            io::stdout().flush()?;
            return stream.write_all(text.as_bytes());
        }
    }
    OpenOptions::new()
        .append(true)
        .open(path)?
        .write_all(text.as_bytes())
}

fn replace_file(
    path: &Path,
    text: &str,
    mode: Mode,
    scratch_folder: Option<&Path>,
) -> io::Result<bool> {
    let real = path
        .canonicalize()
        .unwrap_or_else(|_| paths::absolute(path));
    let old = real.metadata().ok();
    let old_mode = old.as_ref().map(|old| old.mode() & 0o777);
    let mode = match (mode, old_mode) {
        (Mode::IfNew(_), Some(old_mode)) => Mode::Always(old_mode),
        _ => mode,
    };
    let has_mode = matches!(mode, Mode::Always(wanted) if old_mode == Some(wanted));
    let has_text = std::fs::read(&real).is_ok_and(|old| old == text.as_bytes());
    if has_text && has_mode {
        return Ok(false);
    }

    let folder = paths::folder(&real);
    let mut result = rename_into_place(
        scratch_folder.unwrap_or(folder),
        &real,
        text,
        mode,
        old.as_ref(),
    );
    if scratch_folder.is_some() && cannot_rename(&result) {
        result = rename_into_place(folder, &real, text, mode, old.as_ref());
    }
    if old.is_some() && cannot_rename(&result) {
        if let (Mode::Always(wanted), false) = (mode, has_mode) {
            std::fs::set_permissions(&real, Permissions::from_mode(wanted))?;
        }
        result = std::fs::write(&real, text);
    }
    result.map(|()| !has_text)
}

/// A bind-mounted file cannot be renamed over, and in a container its folder is often read-only.
fn cannot_rename(result: &io::Result<()>) -> bool {
    use ErrorKind::{CrossesDevices, PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    result.as_ref().is_err_and(|error| {
        matches!(
            error.kind(),
            ResourceBusy | ReadOnlyFilesystem | PermissionDenied | CrossesDevices
        )
    })
}

fn rename_into_place(
    scratch_folder: &Path,
    path: &Path,
    text: &str,
    mode: Mode,
    old: Option<&Metadata>,
) -> io::Result<()> {
    let (Mode::IfNew(bits) | Mode::Always(bits)) = mode;
    let permissions = Permissions::from_mode(bits);
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .permissions(permissions.clone())
        .tempfile_in(scratch_folder)?;
    if let Some(old) = old {
        // Only root may give a file away, and for anyone else it is theirs already.
        _ = std::os::unix::fs::fchown(temporary.as_file(), Some(old.uid()), Some(old.gid()));
    }
    if matches!(mode, Mode::Always(_)) {
        // The umask has narrowed the mode that the temporary file was created with.
        temporary.as_file().set_permissions(permissions)?;
    }
    temporary.write_all(text.as_bytes())?;
    temporary.as_file().sync_all()?;
    temporary.persist(path)?;
    Ok(())
}
