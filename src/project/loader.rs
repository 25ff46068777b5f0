//! Reads each file that was found, and tells what it is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};

use super::binding::Found;
use super::inventories::{self, Part, Source};
use super::{BrokenFile, Candidate, Document, INSTALL_CONFIG, LoadRequest, Project};
use crate::cluster::ocp3::AnsibleInstall;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::formats::htpasswd::Logins;
use crate::formats::install_config::{self, InstallConfig, Wrapper};
use crate::formats::inventory::{SavedFacts, is_named_as_inventory};
use crate::formats::kubernetes::install_dir::STORED_CONFIG;
use crate::formats::settings::{self, Settings, SettingsFiles};
use crate::source::{File, Location, Unreadable, paths};

pub struct Loader<'a> {
    pub project: Project,
    pub configs: SettingsFiles,
    pub request: LoadRequest<'a>,
    pub clusters: Vec<(Ocp4Cluster, PathBuf)>,
    pub parts: Vec<Part>,
    pub installs: Vec<(AnsibleInstall, PathBuf)>,
    pub files: Vec<Found>,
}

impl<'a> Loader<'a> {
    pub fn new(project: Project, configs: SettingsFiles, request: LoadRequest<'a>) -> Self {
        let (clusters, parts, installs, files) = Default::default();
        Self {
            project,
            configs,
            request,
            clusters,
            parts,
            installs,
            files,
        }
    }

    /// One that fails does not stop the others.
    pub fn add_all(&mut self, candidates: &[Candidate]) {
        for candidate in candidates
            .iter()
            .filter(|candidate| !is_superseded(candidate, candidates))
        {
            if let Err(failure) = self.add(candidate) {
                self.project
                    .unread_clusters
                    .extend(candidate.is_cluster().then(|| paths::name(&candidate.path)));
                self.project.used.push(candidate.path.clone());
                self.project.failures.push(failure);
            }
        }
        for source in inventories::sources(std::mem::take(&mut self.parts)) {
            self.project
                .used
                .extend(source.parts.iter().map(|part| part.path.clone()));
            let failure = self.add_inventory(source).err();
            self.project.failures.extend(failure);
        }
    }

    fn add(&mut self, candidate: &Candidate) -> Result<()> {
        let file = match self.open(candidate) {
            Err(_)
                if !candidate.may_be_any()
                    && !is_named_as_inventory(&paths::name(&candidate.path)) =>
            {
                return Ok(());
            }
            opened => opened?,
        };
        let mut is_known = false;
        if !candidate.is_cluster() {
            // A Secret may hold an install-config, and stand beside a workload, so the others look too.
            is_known = self.add_logins(&file, candidate, false)?;
            if is_known && !file.text.contains("kind") {
                return Ok(());
            }
            if let Some(part) =
                Part::of(&file, candidate).filter(|_| !install_config::looks_like(&file.text))
            {
                self.parts.push(part);
                return Ok(());
            }
            if self.add_support(&file, candidate, false)? || !candidate.may_be_any() {
                return Ok(());
            }
        }
        let found = self.install_configs(
            &file,
            &Candidate {
                path: candidate.path.clone(),
                named: candidate.named && !is_known,
            },
        )?;
        let several = found.len() > 1;
        for config in found {
            let id = match &config.container {
                Wrapper::ConfigMap(name) | Wrapper::Secret(name) if several => {
                    format!("{}#{name}", file.name)
                }
                _ => file.name.clone(),
            };
            let settings = self.settings(candidate.home())?;
            self.clusters.push((
                Ocp4Cluster::new(id, config, settings, self.request.release),
                candidate.home().to_owned(),
            ));
        }
        Ok(())
    }

    /// One of which a file cannot be read is not checked: what is left would give false alarms.
    fn add_inventory(&mut self, source: Source) -> Result<()> {
        let mut inventory = source.read()?;
        self.project.used.extend(
            inventory
                .files
                .iter()
                .map(|name| paths::absolute(Path::new(name))),
        );
        let (faults, Some(Part { file, .. })) =
            (std::mem::take(&mut inventory.faults), source.parts.first())
        else {
            return Ok(());
        };
        if faults.is_empty() {
            let install = AnsibleInstall::new(
                source.id,
                inventory,
                Location::new(file, 0..0).without_excerpt(),
                self.settings(&source.home)?,
                self.request.release,
            );
            self.installs.push((install, source.home));
        }
        faults
            .into_iter()
            .try_for_each(|fault| self.refuse(file, fault, false))
    }

    pub fn settings(&mut self, folder: &Path) -> Result<Arc<Settings>> {
        self.configs.for_folder(folder)
    }

    /// Whether it bears on logins, sound or not.
    fn add_logins(
        &mut self,
        file: &Arc<File>,
        candidate: &Candidate,
        only_listed: bool,
    ) -> Result<bool> {
        match Logins::read(file, candidate.named).transpose() {
            None => return Ok(false),
            Some(Ok(logins)) => self.files.push(Found::new(
                candidate,
                only_listed,
                Document::Logins(file.name.clone(), logins),
            )),
            Some(Err(fault)) => self.refuse(file, fault, false)?,
        }
        self.project.used.push(candidate.path.clone());
        Ok(true)
    }

    /// Whether it is a supporting file, sound or not.
    fn add_support(
        &mut self,
        file: &Arc<File>,
        candidate: &Candidate,
        only_listed: bool,
    ) -> Result<bool> {
        let other = || match Document::manifest(file, candidate.named) {
            Ok(None) => Document::of_inventory(file, candidate.named),
            manifest => manifest,
        };
        let apart = |read: Result<_, _>| {
            read.map_or_else(|fault| (None, Some(fault)), |support| (support, None))
        };
        let is_facts = SavedFacts::looks_like(file);
        let (support, fault) = match (candidate.may_be_any() && !is_facts)
            .then(|| Document::export(file, candidate.named))
        {
            None if is_facts || file.name.ends_with(".j2") => {
                apart(Document::of_inventory(file, false))
            }
            None => (None, None),
            Some(Err(fault)) => (
                Some(Document::UnreadableExport(file.name.clone())),
                Some(fault),
            ),
            Some(Ok(None)) if install_config::looks_like(&file.text) => (None, None),
            Some(Ok(None)) => apart(other()),
            Some(Ok(support)) => (support, None),
        };
        let is_support = support.is_some() || fault.is_some();
        self.project
            .used
            .extend(is_support.then(|| candidate.path.clone()));
        self.files
            .extend(support.map(|support| Found::new(candidate, only_listed, support)));
        fault.map_or(Ok(()), |fault| self.refuse(file, fault, false))?;
        Ok(is_support)
    }

    fn install_configs(
        &mut self,
        file: &Arc<File>,
        candidate: &Candidate,
    ) -> Result<Vec<InstallConfig>> {
        let certain = candidate.path.ends_with(INSTALL_CONFIG);
        let is_install_config = || {
            certain
                || candidate.path.ends_with(STORED_CONFIG)
                || install_config::looks_like(&file.text)
        };
        let found = match install_config::find(file, certain) {
            Ok(found)
                if found.is_empty()
                    && candidate.named
                    && !candidate.path.ends_with(settings::FILE_NAME) =>
            {
                return Err(unrecognised(file));
            }
            Ok(found) if found.is_empty() => return Ok(found),
            Ok(found) => found,
            Err(_) if !candidate.named && !is_install_config() => return Ok(Vec::new()),
            Err(fault) => self
                .refuse(file, fault, is_install_config())
                .map(|()| Vec::new())?,
        };
        self.project.used.push(candidate.path.clone());
        Ok(found)
    }

    pub fn refuse(
        &mut self,
        file: &File,
        fault: Unreadable,
        is_install_config: bool,
    ) -> Result<()> {
        match fault {
            Unreadable::Limit(limit) => bail!("cannot read {}: {limit}", file.name),
            Unreadable::Malformed(fault) => {
                let is_template = install_config::is_template(file, &fault.at);
                self.project
                    .unread_clusters
                    .extend(is_install_config.then(|| file.name.clone()));
                self.project.malformed.push(BrokenFile {
                    fault: *fault,
                    is_install_config,
                    is_template,
                })
            }
        }
        Ok(())
    }

    pub fn add_listed(&mut self, path: PathBuf) {
        self.project.used.push(path.clone());
        let candidate = Candidate { path, named: true };
        let read = candidate.open().and_then(|file| {
            (self.add_logins(&file, &candidate, true)?
                || self.add_support(&file, &candidate, true)?)
            .then_some(())
            .ok_or_else(|| unrecognised(&file))
        });
        if let Err(failure) = read {
            self.project
                .failures
                .push(failure.context("in `inputs` of shiftcheck.yaml"));
            self.files.push(Found::new(
                &candidate,
                true,
                Document::UnreadableExport(paths::name(&candidate.path)),
            ));
        }
    }
}

fn unrecognised(file: &File) -> anyhow::Error {
    let what = if file.text.trim().is_empty() {
        "is empty"
    } else {
        "is not an install-config, an inventory, host facts, a firewall export in JSON, AzureFirewallRules, an htpasswd file or a manifest that shiftcheck reads"
    };
    anyhow!("{} {what}", file.name)
}

/// An install directory is one cluster, so its stored copy counts only once the original is gone.
fn is_superseded(candidate: &Candidate, all: &[Candidate]) -> bool {
    !candidate.named
        && candidate.path.ends_with(STORED_CONFIG)
        && all
            .binary_search_by_key(&&candidate.home().join(INSTALL_CONFIG), |other| &other.path)
            .is_ok()
}
