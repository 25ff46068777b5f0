//! Says which files git ignores.

use std::path::Path;

use ignore::{IncrementalIgnore, WalkBuilder};

use crate::source::paths;

/// The repository's own `.gitignore` files. The user's global ones do not count, so that every
/// machine finds the same files.
pub struct Gitignore<'a> {
    root: &'a Path,
    matcher: Option<IncrementalIgnore>,
}

impl<'a> Gitignore<'a> {
    pub fn of(root: &'a Path) -> Self {
        // Outside a repository, nothing says how far up to look.
        let is_in_repository = paths::repository_top(root).is_some();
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

    pub fn ignores_file(&mut self, path: &Path) -> bool {
        self.ignores(path, false)
    }

    pub fn ignores_folder(&mut self, path: &Path) -> bool {
        self.ignores(path, true)
    }

    fn ignores(&mut self, path: &Path, is_folder: bool) -> bool {
        let relative = path.strip_prefix(self.root).unwrap_or(path);
        self.matcher
            .as_mut()
            .is_some_and(|matcher| matcher.matched(relative, is_folder).is_ignore())
    }
}
