//! Finds the files that were asked for, recognises them, and gives each cluster its own.

mod binding;
mod directory;
mod inventories;
mod logins;
mod search;
mod subject;
mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use binding::{Found, Owner};
pub use directory::Destination;
use inventories::{Part, Source};
pub use logins::logins_in;
pub use search::Candidate;
pub use subject::{Clouds, Shared, Subject};
pub use support::Support;

use crate::cluster::Cluster;
use crate::config::{self, Config, Configs};
use crate::htpasswd::Logins;
use crate::install_config::{self, Container, InstallConfig};
use crate::install_dir::STORED_CONFIG;
use crate::inventory::{SavedFacts, is_named_as_inventory};
use crate::ocp3::Install;
use crate::release::Release;
use crate::source::{File, Location, Malformed, Unreadable, paths};
use crate::workloads::{Kind, Workloads};

const INSTALL_CONFIG: &str = "install-config.yaml";

/// What to read.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub paths: &'a [PathBuf],
    pub config: Option<&'a Path>,
    pub release: Option<Release>,
    pub destination: Option<&'a Destination>,
}

#[derive(Default)]
pub struct Workspace {
    pub subjects: Vec<Subject>,
    pub installs: Vec<Install>,
    /// Those that belong to no inventory.
    pub workloads: Vec<Arc<Workloads>>,
    /// Those that belong to no cluster.
    pub logins: Logins,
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
    /// The install-configs that are not among the subjects, as they or their files could not be read.
    pub unread_clusters: Vec<String>,
    /// Those that lie in a folder which git ignores.
    pub skipped: Vec<String>,
    /// Inputs that could not be read or were not recognised. The others are still checked.
    pub failures: Vec<anyhow::Error>,
    /// Every file that was used, so that no output overwrites one.
    pub used: Vec<PathBuf>,
}

pub struct BrokenFile {
    pub fault: Malformed,
    pub is_install_config: bool,
    pub is_template: bool,
}

struct Loader<'a> {
    workspace: Workspace,
    configs: Configs,
    request: Request<'a>,
    clusters: Vec<(Cluster, PathBuf)>,
    parts: Vec<Part>,
    installs: Vec<(Install, PathBuf)>,
    files: Vec<Found>,
}

impl Workspace {
    pub fn load(&request: &Request) -> Result<Self> {
        let (mut workspace, mut configs) = (Self::default(), Configs::new(request.config)?);
        let further = request.destination.into_iter().flat_map(Destination::contents);
        let mut candidates = search::candidates(
            &Vec::from_iter(request.paths.iter().cloned().chain(further)),
            &mut configs,
            &mut workspace,
        );
        candidates.extend(
            request
                .destination
                .iter()
                .flat_map(|destination| destination.pending.keys())
                .map(|path| Candidate { path: path.clone(), named: false }),
        );
        search::sort(&mut candidates);
        let mut loader = Loader {
            workspace,
            configs,
            request,
            clusters: Vec::new(),
            parts: Vec::new(),
            installs: Vec::new(),
            files: Vec::new(),
        };
        for candidate in candidates.iter().filter(|candidate| !is_superseded(candidate, &candidates)) {
            let failure = loader.add(candidate).err();
            loader
                .workspace
                .unread_clusters
                .extend((failure.is_some() && candidate.is_cluster()).then(|| paths::name(&candidate.path)));
            loader.workspace.failures.extend(failure);
        }
        for source in inventories::sources(std::mem::take(&mut loader.parts)) {
            let failure = loader.add_inventory(source).err();
            loader.workspace.failures.extend(failure);
        }
        request.destination.into_iter().try_for_each(|destination| loader.choose(destination))?;
        let workspace = loader.finish();
        if workspace.is_empty() && workspace.failures.is_empty() {
            if let Some(file) = workspace.skipped.first() {
                bail!("{file} lies in a folder that .gitignore lists; name it to have it checked");
            }
            bail!(
                "no install-config, inventory or firewall export was found; name the file, or a folder that holds it"
            );
        }
        Ok(workspace)
    }

    pub fn loose_gcp(&self) -> Vec<Arc<crate::gcp::Export>> {
        let export =
            |support: &Support| if let Support::Gcp(export) = support { Some(Arc::clone(export)) } else { None };
        self.loose.iter().filter_map(export).collect()
    }

    pub fn is_empty(&self) -> bool {
        !self.has_cluster()
            && self.loose.is_empty()
            && self.workloads.is_empty()
            && !self.logins.has_users()
            && self.malformed.is_empty()
    }

    pub fn has_cluster(&self) -> bool {
        !self.subjects.is_empty() || !self.installs.is_empty()
    }
}

impl Loader<'_> {
    fn add(&mut self, candidate: &Candidate) -> Result<()> {
        let file = match self.open(candidate) {
            Err(_) if !candidate.may_be_any() && !is_named_as_inventory(&paths::name(&candidate.path)) => return Ok(()),
            opened => opened?,
        };
        let mut is_known = false;
        if !candidate.is_cluster() {
            // A Secret may hold an install-config, and stand beside a workload, so the others look too.
            is_known = self.add_logins(&file, candidate, false)?;
            if is_known && !file.text.contains("kind") {
                return Ok(());
            }
            if let Some(part) = Part::of(&file, candidate).filter(|_| !install_config::looks_like(&file.text)) {
                self.parts.push(part);
                return Ok(());
            }
            if self.add_support(&file, candidate, false)? || !candidate.may_be_any() {
                return Ok(());
            }
        }
        let found = self
            .install_configs(&file, &Candidate { path: candidate.path.clone(), named: candidate.named && !is_known })?;
        let several = found.len() > 1;
        for config in found {
            let id = match &config.container {
                Container::ConfigMap(name) | Container::Secret(name) if several => format!("{}#{name}", file.name),
                _ => file.name.clone(),
            };
            let settings = self.settings(candidate.home())?;
            self.clusters.push((Cluster::new(id, config, settings, self.request.release), candidate.home().to_owned()));
        }
        Ok(())
    }

    /// One of which a file cannot be read is not checked: what is left would give false alarms.
    fn add_inventory(&mut self, source: Source) -> Result<()> {
        let mut inventory = source.read()?;
        self.workspace.used.extend(inventory.files.iter().map(|name| paths::absolute(Path::new(name))));
        let (faults, Some(Part { file, .. })) = (std::mem::take(&mut inventory.faults), source.parts.first()) else {
            return Ok(());
        };
        if faults.is_empty() {
            let install = Install::new(
                source.id,
                inventory,
                Location::new(file, 0..0).without_excerpt(),
                self.settings(&source.home)?,
                self.request.release,
            );
            self.installs.push((install, source.home));
        }
        faults.into_iter().try_for_each(|fault| self.refuse(file, fault, false))
    }

    fn settings(&mut self, folder: &Path) -> Result<Arc<Config>> {
        let settings = self.configs.for_folder(folder)?;
        self.workspace.used.extend(settings.files.iter().map(|name| paths::absolute(Path::new(name))));
        Ok(settings)
    }

    /// Whether it bears on logins, sound or not.
    fn add_logins(&mut self, file: &Arc<File>, candidate: &Candidate, only_listed: bool) -> Result<bool> {
        match Logins::read(file, candidate.named).transpose() {
            None => return Ok(false),
            Some(Ok(logins)) => {
                self.files.push(Found::new(candidate, only_listed, Support::Logins(file.name.clone(), logins)))
            }
            Some(Err(fault)) => self.refuse(file, fault, false)?,
        }
        self.workspace.used.push(candidate.path.clone());
        Ok(true)
    }

    /// Whether it is a supporting file, sound or not.
    fn add_support(&mut self, file: &Arc<File>, candidate: &Candidate, only_listed: bool) -> Result<bool> {
        let other = || match Support::manifest(file, candidate.named) {
            Ok(None) => Support::of_inventory(file, candidate.named),
            manifest => manifest,
        };
        let apart = |read: Result<_, _>| read.map_or_else(|fault| (None, Some(fault)), |support| (support, None));
        let is_facts = SavedFacts::looks_like(file);
        let (support, fault) =
            match (candidate.may_be_any() && !is_facts).then(|| Support::export(file, candidate.named)) {
                None if is_facts || file.name.ends_with(".j2") => apart(Support::of_inventory(file, false)),
                None => (None, None),
                Some(Err(fault)) => (Some(Support::Spoiled(file.name.clone())), Some(fault)),
                Some(Ok(None)) if install_config::looks_like(&file.text) => (None, None),
                Some(Ok(None)) => apart(other()),
                Some(Ok(support)) => (support, None),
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
                let is_template = ["{{", "{%", "${"].iter().any(|mark| file.text.contains(mark));
                self.workspace.unread_clusters.extend(is_install_config.then(|| file.name.clone()));
                self.workspace.malformed.push(BrokenFile { fault: *fault, is_install_config, is_template })
            }
        }
        Ok(())
    }

    fn add_listed(&mut self, path: PathBuf) {
        let candidate = Candidate { path, named: true };
        let read = candidate.open().and_then(|file| {
            (self.add_logins(&file, &candidate, true)? || self.add_support(&file, &candidate, true)?)
                .then_some(())
                .ok_or_else(|| unrecognised(&file))
        });
        if let Err(failure) = read {
            self.workspace.failures.push(failure.context("in `inputs` of shiftcheck.yaml"));
            self.files.push(Found::new(&candidate, true, Support::Spoiled(paths::name(&candidate.path))));
        }
    }

    fn owners(&self) -> Vec<Owner<'_>> {
        let clusters = self.clusters.iter().map(|(cluster, home)| Owner {
            home,
            settings: &cluster.settings,
            cluster: Some(cluster),
        });
        clusters
            .chain(self.installs.iter().map(|(install, home)| Owner {
                home,
                settings: &install.settings,
                cluster: None,
            }))
            .collect()
    }

    fn finish(mut self) -> Workspace {
        let mut listed: BTreeSet<_> = self.owners().iter().flat_map(|owner| owner.settings.inputs.clone()).collect();
        self.files.iter().for_each(|file| _ = listed.remove(&file.path));
        listed.into_iter().for_each(|path| self.add_listed(path));

        let bound = binding::bind(&self.owners(), &self.files);
        let taken: BTreeSet<_> = bound.iter().flatten().copied().collect();
        let (files, mut shared) = (std::mem::take(&mut self.files), Shared::default());
        for ((mut install, _), own) in self.installs.drain(..).zip(&bound[self.clusters.len()..]) {
            own.iter().for_each(|&i| files[i].support.join(&mut install));
            install.inputs.extend(install.logins.files());
            self.workspace.installs.push(install);
        }
        for ((cluster, home), own) in std::mem::take(&mut self.clusters).into_iter().zip(bound) {
            let id = cluster.id.clone();
            let subject = self.directory(&home, &cluster.settings).and_then(|directory| {
                Ok(Subject {
                    directory,
                    ..Subject::new(cluster, &Vec::from_iter(own.iter().map(|&i| &files[i].support)), &mut shared)?
                })
            });
            match subject {
                Ok(subject) => self.workspace.subjects.push(subject),
                Err(failure) => {
                    self.workspace.failures.push(failure);
                    self.workspace.unread_clusters.push(id);
                }
            }
        }
        for (number, Found { path, named, support, .. }) in files.into_iter().enumerate() {
            if support.is_proposal() && !named {
                self.workspace.unused_proposals.push(support.file().to_owned());
                continue;
            }
            self.workspace.rule_counts.extend(support.rule_count().map(|count| (support.file().to_owned(), count)));
            let is_loose = !taken.contains(&number)
                && match &support {
                    // Beside OpenShift 4, a repository's own applications are not our business.
                    Support::Workloads(found) => {
                        named
                            || !self.workspace.has_cluster()
                            || found.containers.iter().any(|each| each.kind != Kind::Other)
                    }
                    Support::Logins(..) => true,
                    other => matches!(other, Support::Gcp(_) | Support::Azure(_)),
                };
            if is_loose && self.workspace.loose.is_empty() && self.workspace.workloads.is_empty() {
                match self.settings(Candidate { path, named }.home()) {
                    Ok(settings) => self.workspace.settings = settings,
                    Err(failure) => self.workspace.failures.push(failure),
                }
            }
            match support {
                _ if !is_loose => {}
                Support::Logins(_, logins) => self.workspace.logins.extend(&logins),
                Support::Workloads(found) => self.workspace.workloads.push(found),
                export => self.workspace.loose.push(export),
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
        "is not an install-config, an inventory, host facts, a firewall export in JSON, AzureFirewallRules, an htpasswd file or a manifest that shiftcheck reads"
    };
    anyhow!("{} {what}", file.name)
}

/// An install directory is one cluster, so its stored copy counts only once the original is gone.
fn is_superseded(candidate: &Candidate, all: &[Candidate]) -> bool {
    !candidate.named
        && candidate.path.ends_with(STORED_CONFIG)
        && all.binary_search_by_key(&&candidate.home().join(INSTALL_CONFIG), |other| &other.path).is_ok()
}
