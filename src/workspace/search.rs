//! Turns the paths on the command line into a sorted list of files to look at.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use walkdir::WalkDir;

use crate::config::{self, Configs};
use crate::source::{File, paths};

const STANDARD_INPUT: &str = "-";
/// Anywhere in the name, so that `install-config.yaml.bak` counts and a README that quotes one does not.
const EXTENSIONS: [&str; 3] = [".yaml", ".yml", ".json"];
const SKIPPED_FOLDERS: [&str; 2] = [".git", ".terraform"];

pub struct Candidate {
    /// Absolute, or `-`.
    pub path: PathBuf,
    /// Named on the command line, as opposed to found in a folder.
    pub named: bool,
}

impl Candidate {
    pub fn open(&self) -> Result<Arc<File>> {
        if self.path == Path::new(STANDARD_INPUT) {
            File::read("<stdin>", std::io::stdin()).context("cannot read standard input")
        } else {
            paths::open(&self.path)
        }
    }

    /// The folder of the cluster that this file describes.
    pub fn home(&self) -> &Path {
        match paths::folder(&self.path) {
            _ if self.path == Path::new(STANDARD_INPUT) => &paths::WORKING_DIRECTORY,
            manifests if self.path.ends_with(super::STORED_CONFIG) => paths::folder(manifests),
            folder => folder,
        }
    }
}

pub fn candidates(named: &[PathBuf], configs: &mut Configs, failures: &mut Vec<anyhow::Error>) -> Vec<Candidate> {
    let mut found = Vec::new();
    for path in named {
        let path = if path == Path::new(STANDARD_INPUT) { path.clone() } else { paths::absolute(path) };
        if !path.is_dir() {
            found.push(Candidate { path, named: true });
            continue;
        }
        let entries = WalkDir::new(&path).follow_links(true).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name)) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && may_be_input(entry.path()) => {
                    // A broken shiftcheck.yaml is reported with the cluster that needs it.
                    if !configs
                        .for_folder(paths::folder(entry.path()))
                        .is_ok_and(|config| config.excludes(entry.path()))
                    {
                        found.push(Candidate { path: entry.into_path(), named: false });
                    }
                }
                Ok(_) => {}
                Err(error) => failures.extend(unreadable(&error)),
            }
        }
    }
    found.sort_by(|a, b| (&a.path, !a.named).cmp(&(&b.path, !b.named)));
    found.dedup_by(|later, first| later.path == first.path);
    found
}

fn may_be_input(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let is_editors = name.starts_with('.') || name.ends_with('~');
    name != config::FILE_NAME && !is_editors && EXTENSIONS.iter().any(|extension| name.contains(extension))
}

/// A loop of links hides nothing, and neither does a dangling link that is not named like an input.
fn unreadable(error: &walkdir::Error) -> Option<anyhow::Error> {
    let (path, cause) = (error.path()?, error.io_error()?);
    (may_be_input(path) || path.is_dir()).then(|| anyhow!("cannot read {}: {cause}", paths::name(path)))
}
