//! Paths: absolute inside the program, and relative to the working directory in reports.

use std::collections::BTreeMap;
use std::os::unix::fs::FileTypeExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock, RwLock};

use anyhow::{Context, Result};

use super::File;

pub static WORKING_DIRECTORY: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::current_dir().unwrap_or_default());

/// The absolute path without `.` and `..`, so that one file has one name. A symbolic link stays as
/// the user named it, unless a `..` follows it.
pub fn absolute(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in WORKING_DIRECTORY.join(path).components() {
        if component != Component::ParentDir {
            clean.push(component);
            continue;
        }
        // After a link, `..` leads to the parent of the link's target.
        if clean.is_symlink()
            && let Ok(target) = clean.canonicalize()
        {
            clean = target;
        }
        clean.pop();
    }
    clean
}

/// The folder that holds `path`. For the root, that is the root itself.
pub fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The absolute folder of the file that reports call `name`.
pub fn folder_of_name(name: &str) -> PathBuf {
    folder(&absolute(Path::new(name))).to_owned()
}

/// The name that reports use for the absolute `path`.
pub fn name(path: &Path) -> String {
    let relative = relative_to_working_directory(path);
    let name = relative.to_string_lossy();
    if name.is_empty() {
        ".".to_owned()
    } else if name.trim_start().starts_with("::") {
        // GitHub Actions takes a line that starts with `::` for a command.
        format!("./{name}")
    } else {
        name.into_owned()
    }
}

fn relative_to_working_directory(path: &Path) -> PathBuf {
    for (levels_up, ancestor) in WORKING_DIRECTORY.ancestors().enumerate() {
        if let Ok(rest) = path.strip_prefix(ancestor) {
            return Path::new(&"../".repeat(levels_up)).join(rest);
        }
    }
    path.to_owned()
}

/// The absolute `path` without any link in it, or else `path` itself if it leads nowhere.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Reads the whole file at the absolute `path`.
pub fn open(path: &Path) -> Result<Arc<File>> {
    // A pipe can be read only once, and `check --fix` and `manifests` load their inputs again.
    static PIPES: RwLock<BTreeMap<PathBuf, Arc<File>>> = RwLock::new(BTreeMap::new());

    if let Some(file) = PIPES.read().ok().and_then(|it| it.get(path).cloned()) {
        return Ok(file);
    }
    let name = name(path);
    let cannot_read = || format!("cannot read {name}");
    let opened = std::fs::File::open(path).with_context(cannot_read)?;
    let file = File::read(&name, &opened).with_context(cannot_read)?;
    if opened.metadata().is_ok_and(|it| it.file_type().is_fifo())
        && let Ok(mut pipes) = PIPES.write()
    {
        pipes.insert(path.to_owned(), Arc::clone(&file));
    }
    Ok(file)
}
