//! Finds the files that were asked for, recognises them, and gives each cluster its own.

mod binding;
mod search;
mod subject;
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use binding::Found;
use search::Candidate;
pub use subject::{Clouds, Shared, Subject};
pub use support::Support;

use crate::cluster::Cluster;
use crate::config::{self, Config, Configs};
use crate::install_config::{self, Container, InstallConfig};
use crate::release::Release;
use crate::source::{File, Malformed, Unreadable, paths};

const INSTALL_CONFIG: &str = "install-config.yaml";
const STORED_CONFIG: &str = "manifests/cluster-config.yaml";

#[derive(Default)]
pub struct Workspace {
    pub subjects: Vec<Subject>,
    /// Exports that belong to no cluster.
    pub loose: Vec<Support>,
    /// Those of them that are Azure's, tied together.
    pub loose_azure: Option<Arc<crate::azure::Estate>>,
    /// The settings that apply to those.
    pub settings: Arc<Config>,
    /// How many firewall rules each export holds.
    pub rule_counts: BTreeMap<String, usize>,
    /// Proposals that were found or listed, and so do not count.
    pub unused_proposals: Vec<String>,
    pub malformed: Vec<BrokenFile>,
    /// Inputs that could not be read or were not recognised. The others are still checked.
    pub failures: Vec<anyhow::Error>,
    /// Every file that was used, so that no output overwrites one.
    pub used: Vec<PathBuf>,
}

pub struct BrokenFile {
    pub fault: Malformed,
    pub is_install_config: bool,
}

struct Loader {
    workspace: Workspace,
    configs: Configs,
    release: Option<Release>,
    clusters: Vec<(Cluster, PathBuf)>,
    files: Vec<Found>,
}

impl Workspace {
    pub fn load(named: &[PathBuf], config: Option<&Path>, release: Option<Release>) -> Result<Self> {
        let (mut workspace, mut configs) = (Self::default(), Configs::new(config)?);
        let candidates = search::candidates(named, &mut configs, &mut workspace.failures);
        let mut loader = Loader { workspace, configs, release, clusters: Vec::new(), files: Vec::new() };
        for candidate in candidates.iter().filter(|candidate| !is_superseded(candidate, &candidates)) {
            let failure = loader.add(candidate).err();
            loader.workspace.failures.extend(failure);
        }
        let workspace = loader.finish();
        if workspace.is_empty() && workspace.failures.is_empty() {
            bail!("no install-config or firewall export was found; name the file, or a folder that holds it");
        }
        Ok(workspace)
    }

    pub fn loose_gcp(&self) -> Vec<Arc<crate::gcp::Export>> {
        let export =
            |support: &Support| if let Support::Gcp(export) = support { Some(Arc::clone(export)) } else { None };
        self.loose.iter().filter_map(export).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.subjects.is_empty() && self.loose.is_empty() && self.malformed.is_empty()
    }
}

impl Loader {
    fn add(&mut self, candidate: &Candidate) -> Result<()> {
        let file = candidate.open()?;
        if !candidate.path.ends_with(INSTALL_CONFIG)
            && !candidate.path.ends_with(STORED_CONFIG)
            && self.add_support(&file, candidate, false)?
        {
            return Ok(());
        }
        let found = self.install_configs(&file, candidate)?;
        let several = found.len() > 1;
        for config in found {
            let id = match &config.container {
                Container::ConfigMap(name) | Container::Secret(name) if several => format!("{}#{name}", file.name),
                _ => file.name.clone(),
            };
            let settings = self.settings(candidate.home())?;
            self.clusters.push((Cluster::new(id, config, settings, self.release), candidate.home().to_owned()));
        }
        Ok(())
    }

    fn settings(&mut self, folder: &Path) -> Result<Arc<Config>> {
        let settings = self.configs.for_folder(folder)?;
        self.workspace.used.extend(settings.files.iter().map(|name| paths::absolute(Path::new(name))));
        Ok(settings)
    }

    /// Whether it is a supporting file, sound or not.
    fn add_support(&mut self, file: &Arc<File>, candidate: &Candidate, only_listed: bool) -> Result<bool> {
        let (support, fault) = match Support::export(file, candidate.named) {
            Err(fault) => (Some(Support::Spoiled(file.name.clone())), Some(fault)),
            Ok(None) if install_config::looks_like(&file.text) => (None, None),
            Ok(None) => Support::manifest(file, candidate.named)
                .map_or_else(|fault| (None, Some(fault)), |support| (support, None)),
            Ok(support) => (support, None),
        };
        let is_support = support.is_some() || fault.is_some();
        self.workspace.used.extend(is_support.then(|| candidate.path.clone()));
        self.files.extend(support.map(|support| Found::new(candidate, only_listed, support)));
        fault.map_or(Ok(()), |fault| self.refuse(file, fault, false))?;
        Ok(is_support)
    }

    fn install_configs(&mut self, file: &Arc<File>, candidate: &Candidate) -> Result<Vec<InstallConfig>> {
        let certain = candidate.path.ends_with(INSTALL_CONFIG);
        let is_install_config =
            || certain || candidate.path.ends_with(STORED_CONFIG) || install_config::looks_like(&file.text);
        let found = match install_config::find(file, certain) {
            Ok(found) if found.is_empty() && candidate.named && !candidate.path.ends_with(config::FILE_NAME) => {
                return Err(unrecognised(file));
            }
            Ok(found) if found.is_empty() => return Ok(found),
            Ok(found) => found,
            Err(_) if !candidate.named && !is_install_config() => return Ok(Vec::new()),
            Err(fault) => self.refuse(file, fault, is_install_config()).map(|()| Vec::new())?,
        };
        self.workspace.used.push(candidate.path.clone());
        Ok(found)
    }

    fn refuse(&mut self, file: &File, fault: Unreadable, is_install_config: bool) -> Result<()> {
        match fault {
            Unreadable::Limit(limit) => bail!("cannot read {}: {limit}", file.name),
            Unreadable::Malformed(fault) => {
                self.workspace.malformed.push(BrokenFile { fault: *fault, is_install_config })
            }
        }
        Ok(())
    }

    fn add_listed(&mut self, path: PathBuf) {
        let candidate = Candidate { path, named: true };
        let read = candidate.open().and_then(|file| {
            self.add_support(&file, &candidate, true)?.then_some(()).ok_or_else(|| unrecognised(&file))
        });
        if let Err(failure) = read {
            self.workspace.failures.push(failure.context("in `inputs` of shiftcheck.yaml"));
            self.files.push(Found::new(&candidate, true, Support::Spoiled(paths::name(&candidate.path))));
        }
    }

    fn finish(mut self) -> Workspace {
        let mut listed: BTreeSet<_> =
            self.clusters.iter().flat_map(|(cluster, _)| cluster.settings.inputs.clone()).collect();
        self.files.iter().for_each(|file| _ = listed.remove(&file.path));
        listed.into_iter().for_each(|path| self.add_listed(path));

        let bound = binding::bind(&self.clusters, &self.files);
        let taken: BTreeSet<_> = bound.iter().flatten().copied().collect();
        let (files, mut shared) = (std::mem::take(&mut self.files), Shared::default());
        for ((cluster, _), own) in self.clusters.drain(..).zip(bound) {
            match Subject::new(cluster, &Vec::from_iter(own.iter().map(|&i| &files[i].support)), &mut shared) {
                Ok(subject) => self.workspace.subjects.push(subject),
                Err(failure) => self.workspace.failures.push(failure),
            }
        }
        for (number, Found { path, named, support, .. }) in files.into_iter().enumerate() {
            if support.is_proposal() && !named {
                self.workspace.unused_proposals.push(support.file().to_owned());
                continue;
            }
            self.workspace.rule_counts.extend(support.rule_count().map(|count| (support.file().to_owned(), count)));
            if !taken.contains(&number) && matches!(support, Support::Gcp(_) | Support::Azure(_)) {
                if self.workspace.loose.is_empty() {
                    match self.settings(Candidate { path, named }.home()) {
                        Ok(settings) => self.workspace.settings = settings,
                        Err(failure) => self.workspace.failures.push(failure),
                    }
                }
                self.workspace.loose.push(support);
            }
        }
        let of_azure =
            |support: &Support| if let Support::Azure(export) = support { Some(Arc::clone(export)) } else { None };
        let exports = Vec::from_iter(self.workspace.loose.iter().filter_map(of_azure));
        match (!exports.is_empty()).then(|| shared.estate(exports, &self.workspace.settings.azure)).transpose() {
            Ok(estate) => self.workspace.loose_azure = estate,
            Err(failure) => self.workspace.failures.push(failure),
        }
        self.workspace
    }
}

fn unrecognised(file: &File) -> anyhow::Error {
    let what = if file.text.trim().is_empty() {
        "is empty"
    } else {
        "is not an install-config, a firewall export in JSON, AzureFirewallRules or a generated manifest"
    };
    anyhow!("{} {what}", file.name)
}

/// An install directory is one cluster, so its stored copy counts only once the original is gone.
fn is_superseded(candidate: &Candidate, all: &[Candidate]) -> bool {
    !candidate.named
        && candidate.path.ends_with(STORED_CONFIG)
        && all.binary_search_by_key(&&candidate.home().join(INSTALL_CONFIG), |other| &other.path).is_ok()
}
