//! Decides which files are inventories by themselves, and which are parts of a directory.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::{Candidate, INSTALL_CONFIG};
use crate::diagnostic::prose::gather;
use crate::formats::inventory::{self, Inventory};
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
        let is_part = || inventory::is_fragment(file);
        (stands_alone || is_part()).then(|| Self {
            file: Arc::clone(file),
            path: candidate.path.clone(),
            home: candidate.home().to_owned(),
            named: candidate.named,
            stands_alone,
        })
    }
}

/// The files in and below a folder are one inventory, if just one of them lists masters and Ansible would read that one.
pub fn sources(mut parts: Vec<Part>) -> Vec<Source> {
    let is_main = |part: &Part| part.stands_alone && inventory::declares_machines(&part.file);
    let homes = HashSet::<_>::from_iter(
        parts
            .iter()
            .filter(|part| is_main(part) && !part.named)
            .map(|part| part.home.clone()),
    );
    for part in parts.iter_mut().filter(|part| !part.named) {
        part.home = part
            .home
            .ancestors()
            .find(|folder| homes.contains(*folder))
            .unwrap_or(&part.home)
            .to_owned();
    }
    let mut sources = Vec::new();
    for ((home, named), parts) in gather(
        parts
            .into_iter()
            .map(|part| ((part.home.clone(), part.named), part)),
    ) {
        let mains = Vec::from_iter(parts.iter().filter(|part| is_main(part)));
        let has_one = matches!(mains.as_slice(), [main] if !inventory::is_skipped(&main.file.name));
        if !named && parts.len() > 1 && has_one && !home.join(INSTALL_CONFIG).exists() {
            sources.push(Source {
                id: paths::name(&home),
                home,
                parts,
            });
        } else {
            // A file of variables is no inventory beside one that lists the hosts.
            let has_main = !named && !mains.is_empty();
            let alone = parts.into_iter().filter(|part| {
                if has_main {
                    is_main(part)
                } else {
                    part.stands_alone
                }
            });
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
            parts => {
                let paths: HashSet<_> = parts.iter().map(|part| part.path.as_path()).collect();
                Inventory::of_directory(&self.home, |path: &Path| paths.contains(path))
            }
        }
    }
}
