//! Writes files, so that a reader sees the old text or the new one and never a part.

use std::fs::{Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result};

use super::paths;

/// The permissions of a file with a secret in it.
pub const PRIVATE: u32 = 0o600;
/// How the name of a file starts while it is being written.
const TEMPORARY_PREFIX: &str = ".shiftcheck-tmp-";

/// The permissions that a written file gets.
#[derive(Clone, Copy)]
pub enum FileMode {
    /// A new file gets these bits less the umask. A file that exists keeps its permissions.
    IfNew(u32),
    /// The file gets exactly these bits, whether it exists or not.
    Always(u32),
}

impl FileMode {
    /// What any program gives to a new file.
    pub const USUAL: Self = Self::IfNew(0o666);
}

/// Makes `path` hold `text`, and leaves it alone if it already does. Returns whether its text
/// changed.
pub fn replace(path: &Path, text: impl AsRef<[u8]>, mode: FileMode) -> Result<bool> {
    replace_with(path, text.as_ref(), mode, None)
}

/// Like `replace`, but the temporary file is made in `scratch_folder`. A process that is killed
/// then leaves nothing beside `path`.
pub fn replace_via(
    scratch_folder: &Path,
    path: &Path,
    text: impl AsRef<[u8]>,
    mode: FileMode,
) -> Result<bool> {
    replace_with(path, text.as_ref(), mode, Some(scratch_folder))
}

/// Removes the temporary files that a killed process left in `folder`.
pub fn remove_temporary_files(folder: &Path) {
    let Ok(entries) = folder.read_dir() else {
        return;
    };
    for entry in entries.flatten() {
        let name = entry.file_name();
        if name.to_string_lossy().starts_with(TEMPORARY_PREFIX) {
            // A temporary file that cannot be removed does no harm.
            _ = std::fs::remove_file(entry.path());
        }
    }
}

/// Whether `path` is a pipe, a device or an open file descriptor, which can only be written to.
pub fn is_stream(path: &Path) -> bool {
    let absolute = paths::absolute(path);
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
        .iter()
        .any(|prefix| absolute.starts_with(prefix));
    is_descriptor || path.metadata().is_ok_and(|metadata| !metadata.is_file())
}

/// Whether writing to one of these paths would change what the other holds. Links and bind mounts
/// count.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    if let Ok(a_metadata) = a.metadata()
        && let Ok(b_metadata) = b.metadata()
    {
        return a_metadata.is_file() && is_same_inode(&a_metadata, &b_metadata);
    }
    paths::absolute(a) == paths::absolute(b)
}

fn is_same_inode(a: &Metadata, b: &Metadata) -> bool {
    a.dev() == b.dev() && a.ino() == b.ino()
}

fn replace_with(
    path: &Path,
    text: &[u8],
    mode: FileMode,
    scratch_folder: Option<&Path>,
) -> Result<bool> {
    let changed = if is_stream(path) {
        append(path, text).map(|()| true)
    } else {
        replace_file(path, text, mode, scratch_folder)
    };
    changed.with_context(|| format!("cannot write {}", paths::name(&paths::absolute(path))))
}

fn append(path: &Path, text: &[u8]) -> io::Result<()> {
    // Opening our own standard output again would give a second position in the file, or fail on
    // a socket.
    let target = path.metadata()?;
    for descriptor in [io::stdout().as_fd(), io::stderr().as_fd()] {
        let mut stream = std::fs::File::from(descriptor.try_clone_to_owned()?);
        if is_same_inode(&stream.metadata()?, &target) {
            io::stdout().flush()?;
            return stream.write_all(text);
        }
    }
    OpenOptions::new().append(true).open(path)?.write_all(text)
}

fn replace_file(
    path: &Path,
    text: &[u8],
    mode: FileMode,
    scratch_folder: Option<&Path>,
) -> io::Result<bool> {
    // Renaming over a symbolic link would replace the link, and not the file that it names.
    let target = path
        .canonicalize()
        .unwrap_or_else(|_| paths::absolute(path));
    let old_metadata = target.metadata().ok();
    let old_bits = old_metadata
        .as_ref()
        .map(|metadata| metadata.mode() & 0o777);
    let mode = match (mode, old_bits) {
        (FileMode::IfNew(_), Some(old_bits)) => FileMode::Always(old_bits),
        _ => mode,
    };
    let has_mode = matches!(mode, FileMode::Always(bits) if old_bits == Some(bits));
    let has_text = std::fs::read(&target).is_ok_and(|old_text| old_text == text);
    if has_text && has_mode {
        return Ok(false);
    }

    let folder = paths::folder(&target);
    let rename_from =
        |folder| rename_into_place(folder, &target, text, mode, old_metadata.as_ref());
    let mut result = rename_from(scratch_folder.unwrap_or(folder));
    if scratch_folder.is_some() && cannot_rename(&result) {
        result = rename_from(folder);
    }
    if old_metadata.is_some() && cannot_rename(&result) {
        // Writing in place is the last resort, because a reader may see a part of the text.
        if !has_mode && let FileMode::Always(bits) = mode {
            std::fs::set_permissions(&target, Permissions::from_mode(bits))?;
        }
        result = std::fs::write(&target, text);
    }
    result?;
    Ok(!has_text)
}

/// A bind-mounted file cannot be renamed over, and in a container its folder is often read-only.
fn cannot_rename(result: &io::Result<()>) -> bool {
    let Err(error) = result else {
        return false;
    };
    matches!(
        error.kind(),
        ErrorKind::ResourceBusy
            | ErrorKind::ReadOnlyFilesystem
            | ErrorKind::PermissionDenied
            | ErrorKind::CrossesDevices
    )
}

/// Writes a temporary file in `scratch_folder`, and renames it to `path`.
fn rename_into_place(
    scratch_folder: &Path,
    path: &Path,
    text: &[u8],
    mode: FileMode,
    old_metadata: Option<&Metadata>,
) -> io::Result<()> {
    let (FileMode::IfNew(bits) | FileMode::Always(bits)) = mode;
    let permissions = Permissions::from_mode(bits);
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .permissions(permissions.clone())
        .tempfile_in(scratch_folder)?;
    if let Some(old) = old_metadata {
        // This keeps the owner when root writes the file. Nobody else may give a file away, so an
        // error is ignored.
        _ = std::os::unix::fs::fchown(temporary.as_file(), Some(old.uid()), Some(old.gid()));
    }
    if matches!(mode, FileMode::Always(_)) {
        // The umask has narrowed the mode that the temporary file was created with.
        temporary.as_file().set_permissions(permissions)?;
    }
    temporary.write_all(text)?;
    temporary.as_file().sync_all()?;
    temporary.persist(path)?;
    Ok(())
}
