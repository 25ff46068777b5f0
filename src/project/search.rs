//! Turns the paths on the command line into a sorted list of files to look at.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use crate::formats::inventory::{VARS_FOLDERS, is_named_as_inventory};
use crate::formats::settings::{self, SettingsFiles};
use crate::source::{File, paths};

const STANDARD_INPUT: &str = "-";
/// Anywhere in the name, so that `install-config.yaml.bak` counts and a README that quotes one does not.
const EXTENSIONS: [&str; 3] = [".yaml", ".yml", ".json"];
const TEMPLATES: [&str; 4] = [
    "install-config.j2",
    "install-config.tmpl",
    "install-config.tpl",
    "install-config.template",
];
const SKIPPED_FOLDERS: [&str; 2] = [".git", ".terraform"];
/// Inventories and saved facts go by any name, so every file is looked into but for these, and the large.
const NEVER_INPUTS: [&str; 30] = [
    ".md", ".adoc", ".rst", ".html", ".log", ".sh", ".py", ".pyc", ".go", ".rs", ".js", ".ts",
    ".tf", ".tpl", ".bak", ".orig", ".retry", ".swp", ".png", ".jpg", ".pdf", ".gz", ".zip",
    ".tar", ".iso", ".ign", ".pem", ".key", ".crt", ".so",
];
const MOST_BYTES_UNASKED: u64 = 8 << 20;

pub struct Candidate {
    /// Absolute, or `-`.
    pub path: PathBuf,
    /// Named on the command line, as opposed to found in a folder.
    pub named: bool,
}

impl Candidate {
    pub fn named(path: &Path) -> Self {
        Self {
            path: if path == Path::new(STANDARD_INPUT) {
                path.to_owned()
            } else {
                paths::absolute(path)
            },
            named: true,
        }
    }

    /// Whether it may be any kind of input. Otherwise it can only be an inventory, facts or an APB's template.
    pub fn may_be_any(&self) -> bool {
        self.named || is_yaml_or_json(&self.path)
    }

    pub fn is_cluster(&self) -> bool {
        self.path.ends_with(super::INSTALL_CONFIG) || self.path.ends_with(super::STORED_CONFIG)
    }

    /// What reports call it.
    pub fn name(&self) -> String {
        if self.path == Path::new(STANDARD_INPUT) {
            "<stdin>".to_owned()
        } else {
            paths::name(&self.path)
        }
    }

    pub fn open(&self) -> Result<Arc<File>> {
        if self.path == Path::new(STANDARD_INPUT) {
            static READ: std::sync::OnceLock<std::io::Result<Arc<File>>> =
                std::sync::OnceLock::new();
            READ.get_or_init(|| File::read(&self.name(), std::io::stdin()))
                .as_ref()
                .cloned()
                .map_err(|error| anyhow!("cannot read standard input: {error}"))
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

pub fn candidates(
    named: &[PathBuf],
    configs: &mut SettingsFiles,
    project: &mut super::Project,
) -> Vec<Candidate> {
    let mut found = Vec::new();
    for path in named {
        let Candidate { path, .. } = Candidate::named(path);
        if !path.is_dir() {
            found.push(Candidate { path, named: true });
            continue;
        }
        let tracked = not_ignored(&path);
        let entries = WalkDir::new(&path)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        for entry in entries.filter_entry(|entry| is_searched(entry.file_name())) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && may_be_input(&entry) => {
                    let candidate = Candidate {
                        path: entry.into_path(),
                        named: false,
                    };
                    let (path, folder) = (&candidate.path, paths::folder(&candidate.path));
                    // A broken shiftcheck.yaml is reported with the cluster that needs it.
                    if configs
                        .for_folder(folder)
                        .is_ok_and(|config| config.excludes(path))
                    {
                        continue;
                    }
                    // An install-config is often ignored for its secrets, and is no less meant for that.
                    let is_cluster = !tracked.contains(path)
                        && (candidate.is_cluster() || is_named_as_cluster(path));
                    if tracked.contains(path) || (is_cluster && tracked.contains(folder)) {
                        found.push(candidate);
                    } else if is_cluster {
                        project.skipped.push(paths::name(path));
                    }
                }
                Ok(_) => {}
                Err(error) => project.failures.extend(unreadable(&error)),
            }
        }
    }
    sort(&mut found);
    if !project.skipped.is_empty() {
        let names: HashSet<_> = found.iter().map(|each| paths::name(&each.path)).collect();
        project.skipped.retain(|name| !names.contains(name));
    }
    found
}

/// By the repository's own `.gitignore` files alone, so that every machine finds the same.
fn not_ignored(root: &Path) -> HashSet<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(root);
    // Outside a repository, nothing says how far up to look.
    let is_in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    walk.standard_filters(false)
        .git_ignore(true)
        .parents(is_in_repository)
        .require_git(is_in_repository)
        .follow_links(true);
    walk.filter_entry(|entry| is_searched(entry.file_name()))
        .build()
        .flatten()
        .map(ignore::DirEntry::into_path)
        .collect()
}

/// By path, each once, and as named if it ever was.
pub fn sort(found: &mut Vec<Candidate>) {
    found.sort_by(|a, b| (&a.path, !a.named).cmp(&(&b.path, !b.named)));
    found.dedup_by(|later, first| later.path == first.path);
}

/// Files of variables are read with their inventory.
fn is_searched(own: &std::ffi::OsStr) -> bool {
    !SKIPPED_FOLDERS
        .iter()
        .chain(&VARS_FOLDERS)
        .any(|name| own == *name)
}

/// In lower case. `None` for our own settings, and for what editors leave behind.
fn plain_name(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    (name != settings::FILE_NAME && !name.starts_with('.') && !name.ends_with('~')).then_some(name)
}

fn is_yaml_or_json(path: &Path) -> bool {
    plain_name(path).is_some_and(|name| {
        EXTENSIONS.iter().any(|extension| name.contains(extension))
            || TEMPLATES.contains(&name.as_str())
    })
}

/// Not a backup, which `.gitignore` is there to hide.
fn is_named_as_cluster(path: &Path) -> bool {
    plain_name(path).is_some_and(|name| {
        name.contains("install-config") && EXTENSIONS.iter().any(|end| name.ends_with(end))
    })
}

fn may_be_input(entry: &DirEntry) -> bool {
    let is_small = || {
        entry
            .metadata()
            .is_ok_and(|file| file.len() <= MOST_BYTES_UNASKED)
    };
    is_yaml_or_json(entry.path())
        || plain_name(entry.path()).is_some_and(|name| {
            !NEVER_INPUTS.iter().any(|end| name.ends_with(end))
                && (is_small() || is_named_as_inventory(&name))
        })
}

/// A loop of links hides nothing, and neither does a dangling link that is not named like an input.
fn unreadable(error: &walkdir::Error) -> Option<anyhow::Error> {
    let (path, cause) = (error.path()?, error.io_error()?);
    (is_yaml_or_json(path) || path.is_dir())
        .then(|| anyhow!("cannot read {}: {cause}", paths::name(path)))
}
