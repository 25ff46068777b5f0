//! Turns the paths on the command line into a sorted list of files to read.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use ignore::{IncrementalIgnore, WalkBuilder};
use walkdir::{DirEntry, WalkDir};

use crate::formats::install_config::has_installers_name;
use crate::formats::inventory::{VARS_FOLDERS, is_named_as_inventory};
use crate::formats::kubernetes::install_dir::STORED_CONFIG;
use crate::formats::settings::{self, SettingsFiles};
use crate::formats::{Origin, is_named_as_yaml_or_json};
use crate::source::{File, paths};

const STANDARD_INPUT: &str = "-";
const SKIPPED_FOLDERS: [&str; 2] = [".git", ".terraform"];
/// Inventories and saved facts may have any name, so the search opens every file but these.
const SKIPPED_ENDINGS: [&str; 30] = [
    ".md", ".adoc", ".rst", ".html", ".log", ".sh", ".py", ".pyc", ".go", ".rs", ".js", ".ts",
    ".tf", ".tpl", ".bak", ".orig", ".retry", ".swp", ".png", ".jpg", ".pdf", ".gz", ".zip",
    ".tar", ".iso", ".ign", ".pem", ".key", ".crt", ".so",
];
/// A larger file is opened only if its name suggests an input.
const MAX_BYTES_OF_UNKNOWN_FILE: u64 = 8 << 20;

/// A file that may be an input.
pub struct Candidate {
    /// An absolute path, or `-` for standard input.
    pub path: PathBuf,
    pub origin: Origin,
}

#[derive(Default)]
pub struct SearchResult {
    /// Sorted by path, each once.
    pub candidates: Vec<Candidate>,
    /// The install-configs that lie in a folder which git ignores.
    pub git_ignored: Vec<PathBuf>,
    /// The folders and links that could not be read.
    pub failures: Vec<anyhow::Error>,
}

impl Candidate {
    /// A path from the command line.
    pub fn named(path: &Path) -> Self {
        let path = if path == Path::new(STANDARD_INPUT) {
            path.to_owned()
        } else {
            paths::absolute(path)
        };
        Self {
            path,
            origin: Origin::Named,
        }
    }

    pub fn found(path: PathBuf) -> Self {
        Self {
            path,
            origin: Origin::Found,
        }
    }

    fn is_standard_input(&self) -> bool {
        self.path == Path::new(STANDARD_INPUT)
    }

    /// What reports call it.
    pub fn name(&self) -> String {
        if self.is_standard_input() {
            "<stdin>".to_owned()
        } else {
            paths::name(&self.path)
        }
    }

    pub fn open(&self) -> Result<Arc<File>> {
        // Standard input can be read only once, and `manifests` loads the project twice.
        static STDIN: OnceLock<std::io::Result<Arc<File>>> = OnceLock::new();

        if !self.is_standard_input() {
            return paths::open(&self.path);
        }
        match STDIN.get_or_init(|| File::read(&self.name(), std::io::stdin())) {
            Ok(file) => Ok(Arc::clone(file)),
            Err(error) => Err(anyhow!("cannot read standard input: {error}")),
        }
    }

    /// The folder of the cluster that this file describes.
    pub fn cluster_folder(&self) -> &Path {
        if self.is_standard_input() {
            return &paths::WORKING_DIRECTORY;
        }
        let folder = paths::folder(&self.path);
        if self.path.ends_with(STORED_CONFIG) {
            paths::folder(folder)
        } else {
            folder
        }
    }
}

/// Lists the named files, and the files in the named folders that may be inputs.
pub fn search(paths: &[PathBuf], settings_files: &mut SettingsFiles) -> SearchResult {
    let mut result = SearchResult::default();
    for path in paths {
        let candidate = Candidate::named(path);
        if candidate.path.is_dir() {
            result.search_folder(&candidate.path, settings_files);
        } else {
            result.candidates.push(candidate);
        }
    }
    result.sort();

    // A git-ignored file is read after all if the user also named it or its folder.
    let read: HashSet<_> = result
        .candidates
        .iter()
        .map(|candidate| &candidate.path)
        .collect();
    result.git_ignored.retain(|path| !read.contains(path));
    result
}

impl SearchResult {
    /// Adds files that do not exist yet, as if the search had found them.
    pub fn add_unwritten<'a>(&mut self, paths: impl Iterator<Item = &'a PathBuf>) {
        self.candidates.extend(paths.cloned().map(Candidate::found));
        self.sort();
    }

    /// A file that was both named and found counts as named.
    fn sort(&mut self) {
        self.candidates
            .sort_by(|a, b| a.path.cmp(&b.path).then(a.origin.cmp(&b.origin)));
        self.candidates
            .dedup_by(|later, first| later.path == first.path);
    }

    fn search_folder(&mut self, root: &Path, settings_files: &mut SettingsFiles) {
        let mut gitignore = Gitignore::of(root);
        let walk = WalkDir::new(root)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        for entry in walk.filter_entry(|entry| is_searched(entry.file_name())) {
            match entry {
                Ok(entry) if may_be_input(&entry) => {
                    self.add_found(entry.into_path(), &mut gitignore, settings_files)
                }
                Ok(_) => {}
                Err(error) => self.add_failure(&error),
            }
        }
    }

    fn add_found(
        &mut self,
        path: PathBuf,
        gitignore: &mut Gitignore,
        settings_files: &mut SettingsFiles,
    ) {
        let folder = paths::folder(&path);
        // A broken shiftcheck.yaml is reported later, with the cluster that needs it.
        let settings = settings_files.for_folder(folder);
        if settings.is_ok_and(|settings| settings.excludes(&path)) {
            return;
        }
        if gitignore.ignores_file(&path) {
            // An install-config is often ignored for its secrets, and is still meant to be used.
            if !is_named_as_install_config(&path) {
                return;
            }
            if gitignore.ignores_folder(folder) {
                self.git_ignored.push(path);
                return;
            }
        }
        self.candidates.push(Candidate::found(path));
    }

    /// A loop of links hides nothing, and neither does a dangling link that is not named like an input.
    fn add_failure(&mut self, error: &walkdir::Error) {
        if let Some(path) = error.path()
            && let Some(cause) = error.io_error()
            && (is_named_as_yaml_or_json(path) || path.is_dir())
        {
            self.failures
                .push(anyhow!("cannot read {}: {cause}", paths::name(path)));
        }
    }
}

/// The repository's own `.gitignore` files. The user's global ones do not count, so that every
/// machine finds the same files.
struct Gitignore<'a> {
    root: &'a Path,
    matcher: Option<IncrementalIgnore>,
}

impl<'a> Gitignore<'a> {
    fn of(root: &'a Path) -> Self {
        // Outside a repository, nothing says how far up to look.
        let is_in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
        let matcher = WalkBuilder::new(root)
            .standard_filters(false)
            .git_ignore(true)
            .parents(is_in_repository)
            .require_git(is_in_repository)
            .follow_links(true)
            .build_matchers()
            .pop();
        Self { root, matcher }
    }

    fn ignores_file(&mut self, path: &Path) -> bool {
        self.ignores(path, false)
    }

    fn ignores_folder(&mut self, path: &Path) -> bool {
        self.ignores(path, true)
    }

    fn ignores(&mut self, path: &Path, is_folder: bool) -> bool {
        let relative = path.strip_prefix(self.root).unwrap_or(path);
        self.matcher
            .as_mut()
            .is_some_and(|matcher| matcher.matched(relative, is_folder).is_ignore())
    }
}

/// `group_vars` and `host_vars` are read with their inventory.
fn is_searched(name: &OsStr) -> bool {
    !SKIPPED_FOLDERS
        .iter()
        .chain(&VARS_FOLDERS)
        .any(|skipped| name == *skipped)
}

fn may_be_input(entry: &DirEntry) -> bool {
    if !entry.file_type().is_file() {
        return false;
    }
    if is_named_as_yaml_or_json(entry.path()) {
        return true;
    }
    let name = entry.file_name().to_string_lossy().to_ascii_lowercase();
    let is_hidden_or_backup = name.starts_with('.') || name.ends_with('~');
    let has_skipped_ending = SKIPPED_ENDINGS.iter().any(|ending| name.ends_with(ending));
    if is_hidden_or_backup || has_skipped_ending || name == settings::FILE_NAME {
        return false;
    }
    is_named_as_inventory(&name)
        || entry
            .metadata()
            .is_ok_and(|file| file.len() <= MAX_BYTES_OF_UNKNOWN_FILE)
}

/// A backup such as `install-config.yaml.bak` does not count, as `.gitignore` is there to hide it.
fn is_named_as_install_config(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase();
    let has_extension = [".yaml", ".yml", ".json"]
        .iter()
        .any(|ending| name.ends_with(ending));
    has_installers_name(path) || (name.contains("install-config") && has_extension)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::test_folder::TestFolder;

    fn search_in(folder: &TestFolder, names: &[&str]) -> SearchResult {
        let mut settings_files = SettingsFiles::new(None).unwrap();
        search(&folder.paths(names), &mut settings_files)
    }

    fn found_in(folder: &TestFolder) -> Vec<String> {
        let result = search_in(folder, &["."]);
        result
            .candidates
            .iter()
            .map(|candidate| folder.relative(&candidate.path))
            .collect()
    }

    #[test]
    fn files_of_any_name_are_found_in_order() {
        let folder = TestFolder::with_empty_files(&["b/hosts", "a/firewall.json", "a/x.yml"]);
        assert_eq!(found_in(&folder), ["a/firewall.json", "a/x.yml", "b/hosts"]);
    }

    #[test]
    fn documents_backups_and_tool_folders_are_passed_over() {
        let folder = TestFolder::with_empty_files(&[
            "README.md",
            "hosts~",
            ".hidden.yaml",
            "shiftcheck.yaml",
            ".git/config",
            ".terraform/state.json",
            "group_vars/all.yml",
            "hosts",
        ]);
        assert_eq!(found_in(&folder), ["hosts"]);
    }

    #[test]
    fn a_file_that_is_named_and_found_counts_once_as_named() {
        let folder = TestFolder::with_empty_files(&["firewall.json"]);
        let result = search_in(&folder, &[".", "firewall.json"]);
        let origins: Vec<_> = result
            .candidates
            .iter()
            .map(|candidate| candidate.origin)
            .collect();
        assert_eq!(origins, [Origin::Named]);
    }

    #[test]
    fn exclude_leaves_a_file_out() {
        let folder = TestFolder::with_empty_files(&["old.yaml", "new.yaml"]);
        folder.write("shiftcheck.yaml", "exclude: [old.yaml]");
        assert_eq!(found_in(&folder), ["new.yaml"]);
    }

    #[test]
    fn gitignore_hides_any_file_but_an_install_config() {
        let folder = TestFolder::with_empty_files(&[
            "install-config.yaml",
            "install-config.yaml.bak",
            "notes.yaml",
        ]);
        folder.write(".gitignore", "*.yaml\n*.bak\n");
        assert_eq!(found_in(&folder), ["install-config.yaml"]);
    }

    #[test]
    fn an_install_config_in_an_ignored_folder_is_listed_unless_it_is_named() {
        let config = "build/install-config.yaml";
        let folder = TestFolder::with_empty_files(&[config]);
        folder.write(".gitignore", "build/\n");

        let searched = search_in(&folder, &["."]);
        assert!(searched.candidates.is_empty());
        assert_eq!(searched.git_ignored, folder.paths(&[config]));

        let named = search_in(&folder, &[".", config]);
        assert_eq!(named.candidates.len(), 1);
        assert!(named.git_ignored.is_empty());
    }

    #[cfg(unix)]
    #[test]
    fn a_dangling_link_is_a_failure_only_if_it_is_named_like_an_input() {
        let folder = TestFolder::with_empty_files(&[]);
        for link in folder.paths(&["firewall.json", "latest"]) {
            std::os::unix::fs::symlink("nowhere", link).unwrap();
        }
        let failures = search_in(&folder, &["."]).failures;
        assert_eq!(failures.len(), 1);
        assert!(failures[0].to_string().contains("firewall.json"));
    }
}
