//! Install directories, as they are or as they are about to be.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use walkdir::WalkDir;

use super::{Candidate, Document, INSTALL_CONFIG, Loader};
use crate::diagnostic::prose::{self, quote};
use crate::formats::kubernetes::install_dir::{FOLDERS, InstallDir};
use crate::formats::settings::Settings;
use crate::source::{File, Unreadable, paths};

/// The folder that manifests are written to. Everything that is read then belongs to its one cluster.
pub struct Destination {
    pub dir: PathBuf,
    /// Files that count as written.
    pub pending: BTreeMap<PathBuf, String>,
}

impl Destination {
    /// What of it is read, whether or not it was asked for.
    pub(super) fn contents(&self) -> impl Iterator<Item = PathBuf> {
        FOLDERS
            .iter()
            .chain(&["cluster-api", "shiftcheck.htpasswd", INSTALL_CONFIG])
            .map(|name| self.dir.join(name))
            .filter(|path| path.exists())
    }
}

impl Loader<'_> {
    pub(super) fn open(&self, candidate: &Candidate) -> Result<Arc<File>> {
        match self
            .request
            .destination
            .and_then(|destination| destination.pending.get(&candidate.path))
        {
            Some(text) => Ok(File::read(&paths::name(&candidate.path), text.as_bytes())?),
            None => candidate.open(),
        }
    }

    /// `None` if `home` has no such folders, or only a file in it was asked for.
    pub(super) fn directory(
        &mut self,
        home: &Path,
        settings: &Settings,
    ) -> Result<Option<InstallDir>> {
        let destination = self.request.destination;
        let is_searched = || {
            self.request.paths.iter().any(|path| {
                home.starts_with(paths::absolute(path))
                    || paths::folder(&paths::absolute(path)) == home && path.is_dir()
            })
        };
        let home = destination.map_or(home, |destination| &destination.dir);
        let folders = Vec::from_iter(
            FOLDERS
                .iter()
                .map(|name| home.join(name))
                .filter(|folder| folder.is_dir()),
        );
        if destination.is_none() && (folders.is_empty() || !is_searched()) {
            return Ok(None);
        }
        let entries = folders
            .iter()
            .flat_map(|folder| WalkDir::new(folder).follow_links(true).max_depth(3))
            .flatten();
        let found = entries
            .filter(|entry| entry.file_type().is_file())
            .map(walkdir::DirEntry::into_path);
        let all = BTreeSet::from_iter(
            found.chain(
                destination
                    .into_iter()
                    .flat_map(|destination| destination.pending.keys().cloned()),
            ),
        );
        let mut directory = InstallDir::default();
        for path in all.into_iter().filter(|path| !settings.excludes(path)) {
            let candidate = Candidate { path, named: false };
            let below = candidate
                .path
                .strip_prefix(home)
                .ok()
                .filter(|below| FOLDERS.iter().any(|name| below.starts_with(name)));
            if let Some(below) = below.filter(|_| {
                candidate.may_be_any()
                    || candidate
                        .path
                        .metadata()
                        .is_ok_and(|file| file.len() < 1 << 20)
            }) {
                directory.add(below, self.open(&candidate)?);
                self.project.used.push(candidate.path);
            }
        }
        for (_, manifest) in &directory.loaded {
            if let Some(Unreadable::Limit(limit)) = &manifest.fault {
                bail!("cannot read {}: {limit}", manifest.file.name);
            }
            // The directory's own check says what the installer does with it.
            self.project.malformed.retain(|broken| {
                manifest.fault.is_none() || broken.fault.at.file.name != manifest.file.name
            });
        }
        directory.config = paths::open(&home.join(INSTALL_CONFIG)).ok();
        Ok(Some(directory))
    }

    /// Keeps the one cluster that is meant: the destination's own counts only if there is no other.
    pub(super) fn choose(&mut self, destination: &Destination) -> Result<()> {
        let homes = Vec::from_iter(self.clusters.iter().map(|(_, home)| home.clone()));
        let (own, mut others): (Vec<_>, Vec<_>) = self
            .clusters
            .drain(..)
            .partition(|(_, home)| *home == destination.dir);
        // Another install directory is not the source of this one.
        others.retain(|(cluster, _)| {
            own.is_empty()
                || !cluster
                    .id
                    .ends_with(crate::formats::kubernetes::install_dir::STORED_CONFIG)
        });
        if let ([(stored, _), ..], [(other, _)]) = (own.as_slice(), others.as_slice())
            && stored.config.cluster_domain() != other.config.cluster_domain()
        {
            bail!(
                "{} is for {}, but {} is for {}",
                stored.id,
                quote(&stored.config.cluster_domain()),
                other.id,
                quote(&other.config.cluster_domain())
            );
        }
        self.clusters = if others.is_empty() { own } else { others };
        // Beside a copy of the original, the stored one is the lesser.
        if self.clusters.len() > 1 {
            self.clusters.retain(|(cluster, _)| {
                !cluster
                    .id
                    .ends_with(crate::formats::kubernetes::install_dir::STORED_CONFIG)
            });
        }
        let ids = Vec::from_iter(
            self.clusters
                .iter()
                .map(|(cluster, _)| &cluster.id)
                .chain(self.installs.iter().map(|(install, _)| &install.id)),
        );
        if ids.len() > 1 {
            bail!(
                "manifests are written for one cluster; name one of {}",
                prose::or(ids)
            );
        }
        let is_ours = |home: &Path| {
            home == destination.dir || self.clusters.iter().any(|(_, own)| own == home)
        };
        let searched = Vec::from_iter(self.request.paths.iter().map(|path| paths::absolute(path)));
        self.files.retain_mut(|file| {
let nearest = file.path.ancestors().find(|folder| homes.iter().any(|home| home == folder));
// An htpasswd file further down is as likely a registry's, and must not give anyone a login.
let is_stray = matches!(&file.support, Document::Logins(_, logins) if logins.resources.is_empty() && logins.stores.is_empty())
 && !file.path.starts_with(&destination.dir) && !searched.iter().any(|folder| folder == paths::folder(&file.path));
let belongs = file.named || (nearest.is_none_or(is_ours) && !is_stray);
file.named |= !file.support.is_proposal();
belongs
});
        Ok(())
    }
}
