//! Finds the install-configs whose ClusterDeployment does not parse, or is a template.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::Candidate;
use super::binding::SupportingDocument;
use super::loader::Loader;
use crate::formats::unusable::Content;
use crate::formats::{MeantAs, fleet};
use crate::source::paths;

/// Each map gives the name of a ClusterDeployment's file.
#[derive(Default)]
pub struct UnreadDeployments {
    broken_files: Vec<String>,
    broken_by_secret: HashMap<String, String>,
    broken_by_folder: HashMap<PathBuf, String>,
    broken_by_folder_and_secret: HashMap<(PathBuf, String), String>,
    templates_by_folder: HashMap<PathBuf, String>,
}

impl UnreadDeployments {
    pub fn among(loader: &Loader) -> Self {
        let mut all = Self::default();
        for malformed in &loader.project.malformed {
            if malformed.meant_as != MeantAs::HiveDeployment {
                continue;
            }
            let file = &malformed.fault.at.file;
            all.broken_files.push(file.name.clone());
            all.broken_by_folder
                .insert(paths::folder_of_name(&file.name), file.name.clone());
            for secret in fleet::config_secrets_in(file) {
                let key = (paths::folder_of_name(&file.name), secret.to_owned());
                all.broken_by_folder_and_secret
                    .insert(key, file.name.clone());
                all.broken_by_secret
                    .insert(secret.to_owned(), file.name.clone());
            }
        }
        for file in &loader.supporting_files {
            if let SupportingDocument::Unusable(unusable) = &file.document
                && unusable.content == Content::DeploymentTemplate
            {
                let folder = paths::folder(&file.path).to_owned();
                all.templates_by_folder
                    .insert(folder, paths::name(&file.path));
            }
        }
        all
    }

    /// The broken file that lies beside the install-config in `config`, or else names its Secret.
    pub fn broken_for(&self, config: &Candidate, secret: Option<&str>) -> Option<&String> {
        let beside = self.broken_by_folder.get(config.cluster_folder());
        beside.or_else(|| self.broken_by_secret.get(secret?))
    }

    /// A broken file that does both is a better match than a ClusterDeployment in another folder.
    pub fn broken_instead_of(
        &self,
        paired_file: &str,
        config: &Candidate,
        secret: &str,
    ) -> Option<&String> {
        let folder = config.cluster_folder();
        if paths::folder_of_name(paired_file) == folder {
            return None;
        }
        let key = (folder.to_owned(), secret.to_owned());
        self.broken_by_folder_and_secret.get(&key)
    }

    pub fn template_beside(&self, config: &Candidate) -> Option<&String> {
        self.templates_by_folder.get(config.cluster_folder())
    }

    /// A broken file stands for its cluster in the table, unless an install-config does. `claimed`
    /// has the files for which one was found.
    pub fn add_clusters_of_others(&self, claimed: &HashSet<&String>, loader: &mut Loader) {
        let unread_clusters = loader.project.unread_clusters.iter();
        let malformed = &loader.project.malformed;
        let broken: HashSet<_> = malformed.iter().map(|it| &it.fault.at.file.name).collect();
        let with_broken_config: HashSet<_> = unread_clusters
            .filter(|cluster| broken.contains(&cluster.file))
            .map(|cluster| paths::folder_of_name(&cluster.file))
            .collect();
        for file in &self.broken_files {
            if !claimed.contains(file) && !with_broken_config.contains(&paths::folder_of_name(file))
            {
                loader.project.add_unread_cluster(file.clone());
            }
        }
    }
}
