//! Files that are read from memory, so that an edit can be checked before it is written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::File;

/// The edited files, by their absolute paths. They stand in for those on the disk.
#[derive(Clone, Default)]
pub struct Overlay {
    files: BTreeMap<PathBuf, Arc<File>>,
}

impl Overlay {
    /// Every file is read from the disk.
    pub const NONE: &'static Self = &Self {
        files: BTreeMap::new(),
    };

    pub fn get(&self, path: &Path) -> Option<Arc<File>> {
        self.files.get(path).cloned()
    }
}
