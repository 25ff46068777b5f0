//! Decides which files are inventories by themselves, and which are parts of a directory.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::{Candidate, INSTALL_CONFIG};
use crate::inventory::{self, Inventory};
use crate::prose::gather;
use crate::source::{File, paths};

/// A file that is an inventory, or may be part of one.
pub struct Part {
    pub file: Arc<File>,
    pub path: PathBuf,
    home: PathBuf,
    named: bool,
    stands_alone: bool,
}

/// One inventory, not yet read.
pub struct Source {
    pub id: String,
    pub home: PathBuf,
    pub parts: Vec<Part>,
}

impl Part {
    pub fn of(file: &Arc<File>, candidate: &Candidate) -> Option<Self> {
        let stands_alone = inventory::looks_like(file, candidate.named);
        let is_part = || {
            [":vars]", ":children]", "openshift_", "nodes]"].iter().any(|mark| file.text.contains(mark))
                && inventory::looks_like(file, true)
        };
        (stands_alone || is_part()).then(|| Self {
            file: Arc::clone(file),
            path: candidate.path.clone(),
            home: candidate.home().to_owned(),
            named: candidate.named,
            stands_alone,
        })
    }
}

/// Several files in a folder are one inventory, unless more than one of them lists masters.
pub fn sources(parts: Vec<Part>) -> Vec<Source> {
    let mut sources = Vec::new();
    for ((home, named), parts) in gather(parts.into_iter().map(|part| ((part.home.clone(), part.named), part))) {
        let declaring = parts.iter().filter(|part| inventory::declares_machines(&part.file)).count();
        if !named && parts.len() > 1 && declaring == 1 && !home.join(INSTALL_CONFIG).exists() {
            sources.push(Source { id: paths::name(&home), home, parts });
        } else {
            let alone = parts.into_iter().filter(|part| part.stands_alone);
            sources.extend(alone.map(|part| Source {
                id: part.file.name.clone(),
                home: home.clone(),
                parts: vec![part],
            }));
        }
    }
    sources
}

impl Source {
    pub fn read(&self) -> Result<Inventory> {
        match self.parts.as_slice() {
            [only] => Inventory::beside(&only.file, &self.home),
            parts => Inventory::of_directory(&self.home, |path: &Path| parts.iter().any(|part| part.path == path)),
        }
    }
}
