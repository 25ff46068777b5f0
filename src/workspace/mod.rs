//! Finds the files that were asked for, recognises them, and gives each cluster its own.

mod search;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use search::Candidate;

use crate::cluster::Cluster;
use crate::config::{self, Configs};
use crate::install_config::{self, Container, InstallConfig};
use crate::release::Release;
use crate::source::{File, Malformed, Unreadable, paths};

const INSTALL_CONFIG: &str = "install-config.yaml";
const STORED_CONFIG: &str = "manifests/cluster-config.yaml";

#[derive(Default)]
pub struct Workspace {
    pub clusters: Vec<Cluster>,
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

impl Workspace {
    pub fn load(named: &[PathBuf], config: Option<&Path>, release: Option<Release>) -> Result<Self> {
        let mut configs = Configs::new(config)?;
        let mut workspace = Self::default();
        let candidates = search::candidates(named, &mut configs, &mut workspace.failures);
        for candidate in candidates.iter().filter(|candidate| !is_superseded(candidate, &candidates)) {
            if let Err(failure) = workspace.add(candidate, &mut configs, release) {
                workspace.failures.push(failure);
            }
        }
        if workspace.is_empty() && workspace.failures.is_empty() {
            bail!("no install-config was found; name the file, or a folder that holds it");
        }
        Ok(workspace)
    }

    pub fn is_empty(&self) -> bool {
        self.clusters.is_empty() && self.malformed.is_empty()
    }

    fn add(&mut self, candidate: &Candidate, configs: &mut Configs, release: Option<Release>) -> Result<()> {
        let file = candidate.open()?;
        let found = self.recognise(&file, candidate)?;
        let several = found.len() > 1;
        for config in found {
            let id = match &config.container {
                Container::ConfigMap(name) | Container::Secret(name) if several => format!("{}#{name}", file.name),
                _ => file.name.clone(),
            };
            let settings = configs.for_folder(candidate.home())?;
            self.used.extend(settings.files.iter().map(|name| paths::absolute(Path::new(name))));
            let mut cluster = Cluster::new(id, config, Arc::clone(&settings), release);
            for path in &settings.inputs {
                cluster.inputs.push(self.further_input(&paths::absolute(path))?);
            }
            self.clusters.push(cluster);
        }
        Ok(())
    }

    /// Reads a file that `inputs` lists. No kind of supporting file is known, so it can only be refused.
    fn further_input(&mut self, path: &Path) -> Result<String> {
        let file = paths::open(path)?;
        Err(anyhow!("{}, which `inputs` lists, is not a kind of file that shiftcheck reads", file.name))
    }

    fn recognise(&mut self, file: &Arc<File>, candidate: &Candidate) -> Result<Vec<InstallConfig>> {
        let certain = candidate.path.ends_with(INSTALL_CONFIG);
        let is_install_config =
            || certain || candidate.path.ends_with(STORED_CONFIG) || install_config::looks_like(&file.text);
        let found = match install_config::find(file, certain) {
            Ok(found) if found.is_empty() && candidate.named && !candidate.path.ends_with(config::FILE_NAME) => {
                let what = if file.text.trim().is_empty() {
                    "is empty"
                } else {
                    "is not an install-config, nor a ConfigMap or Secret that holds one"
                };
                bail!("{} {what}", file.name)
            }
            Ok(found) if found.is_empty() => return Ok(found),
            Ok(found) => found,
            Err(_) if !candidate.named && !is_install_config() => return Ok(Vec::new()),
            Err(Unreadable::Limit(limit)) => bail!("cannot read {}: {limit}", file.name),
            Err(Unreadable::Malformed(fault)) => {
                self.malformed.push(BrokenFile { fault: *fault, is_install_config: is_install_config() });
                Vec::new()
            }
        };
        self.used.push(candidate.path.clone());
        Ok(found)
    }
}

/// An install directory is one cluster, so its stored copy counts only once the original is gone.
fn is_superseded(candidate: &Candidate, all: &[Candidate]) -> bool {
    !candidate.named
        && candidate.path.ends_with(STORED_CONFIG)
        && all.binary_search_by_key(&&candidate.home().join(INSTALL_CONFIG), |other| &other.path).is_ok()
}
