//! The files as they were at a Git ref, in a scratch folder.
//!
//! Each file lies at its own absolute path below that folder, so that every relative path in the
//! settings and on the command line leads where it does in the work tree.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::git::Repository;
use crate::source::paths;

pub struct BaseFiles<'a> {
    repository: &'a Repository,
    /// It is removed when this is dropped.
    scratch: TempDir,
}

impl<'a> BaseFiles<'a> {
    pub fn write(repository: &'a Repository, commit: &str) -> Result<Self> {
        // The files hold pull secrets, so nobody else may enter the folder.
        let scratch = tempfile::Builder::new()
            .prefix("shiftcheck-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .context("cannot make a scratch folder for the files of --base")?;
        let files = Self {
            repository,
            scratch,
        };
        let top = files.copy_of(&repository.top);
        // The search for shiftcheck.yaml and .gitignore ends at a folder that has this.
        for folder in [top.as_path(), files.scratch.path()] {
            fs::create_dir_all(folder.join(".git"))?;
        }
        repository.write_files(commit, &top, &files.scratch.path().join("index"))?;
        Ok(files)
    }

    /// Runs `work` in the folder that matches the working directory, so that reports give these
    /// files the names that they have today. No other thread may be reading files meanwhile.
    pub fn inside<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let working_directory = paths::working_directory();
        let folder = self.copy_of(working_directory);
        self.create_folder(&folder)?;
        paths::change_working_directory(&folder)?;
        let result = work();
        paths::change_working_directory(working_directory)?;
        result
    }

    /// Where the absolute `path` of the work tree is among these files.
    fn copy_of(&self, path: &Path) -> PathBuf {
        let relative = path.strip_prefix("/").unwrap_or(path);
        self.scratch.path().join("files").join(relative)
    }

    /// Adds those of today's `input_files` that no commit can hold: the ones that git ignores, and
    /// those outside the repository or in a submodule. Returns them.
    ///
    /// Without them, a freshly exported firewall would make every old blocked flow a new one.
    pub fn add_files_outside_git(&self, input_files: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut is_own_by_folder = HashMap::new();
        let mut outside = Vec::new();
        let mut uncommitted = Vec::new();
        for file in input_files {
            if self.copy_of(file).exists() {
                continue;
            }
            let folder = paths::folder(file);
            let is_own = is_own_by_folder.entry(folder);
            if *is_own.or_insert_with(|| self.is_in_work_tree(folder)) {
                uncommitted.push(file.as_path());
            } else {
                outside.push(file.clone());
            }
        }
        outside.extend(self.repository.ignored(&uncommitted)?);
        outside.sort();
        outside.dedup();

        for file in &outside {
            self.link_to(file)
                .with_context(|| format!("cannot use {} with --base", paths::name(file)))?;
        }
        Ok(outside)
    }

    /// Fails if an absolute path or link has led from these files back into the work tree. A change
    /// to the file that it names would not be seen. Those `outside_git` are meant to be today's.
    pub fn require_own_files(
        &self,
        input_files: &[PathBuf],
        outside_git: &[PathBuf],
    ) -> Result<()> {
        let scratch = paths::real(self.scratch.path());
        let meant: HashSet<_> = outside_git.iter().map(|file| paths::real(file)).collect();
        for file in input_files {
            let file = paths::real(file);
            let is_todays = file.starts_with(&self.repository.top) && !file.starts_with(&scratch);
            if is_todays && !meant.contains(&file) {
                bail!(
                    "{} is reached by an absolute path or link, so --base cannot read its earlier \
                     version; make that path relative",
                    paths::name(&file)
                );
            }
        }
        Ok(())
    }

    fn is_in_work_tree(&self, folder: &Path) -> bool {
        paths::repository_top(folder) == Some(&self.repository.top)
    }

    fn link_to(&self, file: &Path) -> Result<()> {
        let link = self.copy_of(file);
        self.create_folder(paths::folder(&link))?;
        if link.is_symlink() {
            fs::remove_file(&link)?;
        }
        Ok(symlink(file, link)?)
    }

    /// It fails if a link among the commit's files would lead out of the scratch folder.
    fn create_folder(&self, folder: &Path) -> Result<()> {
        let mut folders = folder.ancestors();
        let existing = folders.find(|folder| folder.exists()).unwrap_or(folder);
        if !existing
            .canonicalize()?
            .starts_with(self.scratch.path().canonicalize()?)
        {
            bail!("at that ref, a folder on its path is a link that leaves the repository");
        }
        Ok(fs::create_dir_all(folder)?)
    }
}
