//! Finds the files that were asked for, recognises them, and gives each cluster its own.

mod assemble;
mod binding;
mod cluster;
mod directory;
mod document;
mod inventories;
mod loader;
mod logins;
mod search;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
pub use cluster::{Clouds, Cluster, Shared};
pub use directory::Destination;
pub use document::Document;
use loader::Loader;
pub use logins::logins_in;
pub use search::Candidate;

use crate::cluster::ocp3::AnsibleInstall;
use crate::cluster::release::Release;
use crate::formats::htpasswd::Logins;
use crate::formats::kubernetes::install_dir::STORED_CONFIG;
use crate::formats::kubernetes::workloads::Workloads;
use crate::formats::settings::{self, Settings, SettingsFiles};
use crate::source::{File, Malformed, paths};

const INSTALL_CONFIG: &str = "install-config.yaml";

/// What to read.
#[derive(Clone, Copy)]
pub struct LoadRequest<'a> {
    pub paths: &'a [PathBuf],
    pub config: Option<&'a Path>,
    pub release: Option<Release>,
    pub destination: Option<&'a Destination>,
}

#[derive(Default)]
pub struct Project {
    pub subjects: Vec<Cluster>,
    pub installs: Vec<AnsibleInstall>,
    /// Those that belong to no inventory.
    pub workloads: Vec<Arc<Workloads>>,
    /// Those that belong to no cluster.
    pub logins: Logins,
    /// Exports that belong to no cluster.
    pub loose: Vec<Document>,
    /// Those of them that are Azure's, tied together.
    pub loose_azure: Option<Arc<crate::platform::azure::AzureResources>>,
    /// The settings that apply to those.
    pub settings: Arc<Settings>,
    /// How many firewall rules each export holds.
    pub rule_counts: BTreeMap<String, usize>,
    /// Proposals that were found or listed, and so do not count.
    pub unused_proposals: Vec<String>,
    pub malformed: Vec<BrokenFile>,
    /// The install-configs that are not among the subjects, as they or their files could not be read.
    pub unread_clusters: Vec<String>,
    /// Those that lie in a folder which git ignores.
    pub skipped: Vec<String>,
    /// The folders that were searched, and those of the files that were named.
    roots: Vec<PathBuf>,
    /// Inputs that could not be read or were not recognised. The others are still checked.
    pub failures: Vec<anyhow::Error>,
    /// Every file that was used or could not be read, so that no output overwrites one.
    pub used: Vec<PathBuf>,
}

pub struct BrokenFile {
    pub fault: Malformed,
    pub is_install_config: bool,
    pub is_template: bool,
}

impl Project {
    pub fn load(&request: &LoadRequest) -> Result<Self> {
        let (mut project, mut configs) = (Self::default(), SettingsFiles::new(request.config)?);
        let root = |path: &PathBuf| {
            let path = paths::absolute(path);
            if path.is_dir() {
                path
            } else {
                paths::folder(&path).to_owned()
            }
        };
        project.roots = request.paths.iter().map(root).collect();
        let further = request
            .destination
            .into_iter()
            .flat_map(Destination::contents);
        let mut candidates = search::candidates(
            &Vec::from_iter(request.paths.iter().cloned().chain(further)),
            &mut configs,
            &mut project,
        );
        candidates.extend(
            request
                .destination
                .iter()
                .flat_map(|destination| destination.pending.keys())
                .map(|path| Candidate {
                    path: path.clone(),
                    named: false,
                }),
        );
        search::sort(&mut candidates);
        let mut loader = Loader::new(project, configs, request);
        loader.add_all(&candidates);
        request
            .destination
            .into_iter()
            .try_for_each(|destination| loader.choose(destination))?;
        let (mut project, mut seen) = (loader.finish(), HashSet::new());
        // A broken `shiftcheck.yaml` fails everything below it in the same words.
        project
            .failures
            .retain(|failure| seen.insert(format!("{failure:#}")));
        if project.is_empty() && project.failures.is_empty() {
            if let Some(file) = project.skipped.first() {
                bail!("{file} lies in a folder that .gitignore lists; name it to have it checked");
            }
            bail!(
                "no install-config, inventory or firewall export was found; name the file, or a folder that holds it"
            );
        }
        Ok(project)
    }

    pub fn loose_gcp(&self) -> Vec<Arc<crate::platform::gcp::GcpExport>> {
        let export = |support: &Document| {
            if let Document::Gcp(export) = support {
                Some(Arc::clone(export))
            } else {
                None
            }
        };
        self.loose.iter().filter_map(export).collect()
    }

    pub fn is_empty(&self) -> bool {
        !self.has_cluster()
            && self.loose.is_empty()
            && self.workloads.is_empty()
            && !self.logins.has_users()
            && self.malformed.is_empty()
    }

    /// Whether the run saw every cluster that the settings in `file` apply to.
    pub fn covers(&self, file: &File) -> bool {
        let path = paths::absolute(Path::new(&file.name));
        !path.ends_with(settings::FILE_NAME) || self.roots.iter().any(|root| path.starts_with(root))
    }

    pub fn has_cluster(&self) -> bool {
        !self.subjects.is_empty() || !self.installs.is_empty()
    }
}
