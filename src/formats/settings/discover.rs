//! Finds the `shiftcheck.yaml` files that apply to a folder, reading each once.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::Settings;
use crate::source::paths;

pub const FILE_NAME: &str = "shiftcheck.yaml";

#[derive(Default)]
pub struct SettingsFiles {
    /// `--config`, which stands in for the search.
    named: Option<Arc<Settings>>,
    by_folder: HashMap<PathBuf, Arc<Settings>>,
    /// Every file that the search found, whether or not it could be read.
    pub opened: BTreeSet<PathBuf>,
}

impl SettingsFiles {
    pub fn new(named: Option<&Path>) -> Result<Self> {
        let named = named
            .map(|path| overlay(Settings::default(), &paths::absolute(path)))
            .transpose()?;
        Ok(Self {
            named,
            ..Self::default()
        })
    }

    /// The files in the absolute `folder` and above it, up to the repository's root, merged.
    pub fn for_folder(&mut self, folder: &Path) -> Result<Arc<Settings>> {
        if let Some(config) = self.named.as_ref().or(self.by_folder.get(folder)) {
            return Ok(Arc::clone(config));
        }
        let above = match folder.parent().filter(|_| !folder.join(".git").exists()) {
            Some(parent) => self.for_folder(parent)?,
            None => Arc::default(),
        };
        let path = folder.join(FILE_NAME);
        let config = if path.exists() {
            self.opened.insert(path.clone());
            overlay(Settings::clone(&above), &path)?
        } else {
            above
        };
        self.by_folder
            .insert(folder.to_owned(), Arc::clone(&config));
        Ok(config)
    }
}

fn overlay(base: Settings, path: &Path) -> Result<Arc<Settings>> {
    Ok(Arc::new(
        base.overlay(&paths::open(path)?, paths::folder(path))?,
    ))
}
