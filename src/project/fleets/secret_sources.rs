//! Finds the Secrets that a ClusterDeployment refers to.

use std::collections::HashMap;
use std::path::PathBuf;

use super::FoundObject;
use super::nearby::NearestByName;
use crate::formats::fleet::hive_secrets::{PullSecret, SecretSource, WrappedFile};
use crate::formats::install_config::{InstallConfig, Wrapper};
use crate::project::Candidate;
use crate::source::{Field, Location, paths};

/// What the kustomizations and the pull secrets' Secrets among the files say.
#[derive(Default)]
pub struct SecretSources {
    pull_secrets: Vec<PullSecret>,
    pull_secrets_by_name: NearestByName,
    /// By the path of the file that is wrapped.
    wrapped_files: HashMap<PathBuf, WrappedFile>,
}

/// The Secret that holds an install-config.
pub struct ConfigSecret<'a> {
    pub name: &'a str,
    pub namespace: &'a str,
    pub key: &'a Field<String>,
    /// Where `secretGenerator` names the Secret, if it appends a hash to that name.
    pub hashed_name: Option<&'a Location>,
}

impl SecretSources {
    pub fn add(&mut self, candidate: &Candidate, source: SecretSource) {
        match source {
            SecretSource::PullSecret(secret) => {
                let position = self.pull_secrets.len();
                let by_name = &mut self.pull_secrets_by_name;
                by_name.add(position, &secret.name, &secret.namespace, &candidate.path);
                self.pull_secrets.push(secret);
            }
            SecretSource::WrappedFile(wrapped) => {
                let path = paths::absolute(&candidate.cluster_folder().join(&wrapped.path));
                self.wrapped_files.insert(path, wrapped);
            }
        }
    }

    /// `candidate` is the file that holds `config`.
    pub fn secret_of<'a>(
        &'a self,
        candidate: &Candidate,
        config: &'a InstallConfig,
    ) -> Option<ConfigSecret<'a>> {
        if let Wrapper::Secret(name) = &config.container {
            let entry = config.data_entry.as_ref()?;
            return Some(ConfigSecret {
                name,
                namespace: &entry.namespace,
                key: &entry.key,
                hashed_name: None,
            });
        }
        let wrapped = self.wrapped_files.get(&candidate.path)?;
        Some(ConfigSecret {
            name: &wrapped.secret_name,
            namespace: "",
            key: &wrapped.key,
            hashed_name: wrapped.gets_hash.then_some(&wrapped.secret_name.at),
        })
    }

    /// The pull secret that `from` refers to by `name`.
    pub fn pull_secret(&self, from: &FoundObject, name: &str) -> Option<&PullSecret> {
        let namespace = &from.object.id.namespace;
        let file = &from.candidate.path;
        match self.pull_secrets_by_name.nearest(name, namespace, file) {
            [only] => Some(&self.pull_secrets[*only]),
            _ => None,
        }
    }
}
