//! Finds the ClusterDeployment that has Hive install each install-config.
//!
//! A ClusterDeployment names a Secret. The install-config is in that Secret, or is a plain file
//! that `secretGenerator` wraps in it, or else is a plain file in the ClusterDeployment's folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::kustomize::Kustomizations;
use super::nearby::NearestByName;
use super::{FleetObjects, FoundObject};
use crate::cluster::hive::HiveInstall;
use crate::cluster::release::ReleaseChoice;
use crate::formats::fleet::hive::{ClusterDeployment, image_of_set};
use crate::formats::fleet::hive_secrets::{PullSecret, SecretSource, WrappedFile};
use crate::formats::fleet::{FleetKind, image_set};
use crate::formats::install_config::{InstallConfig, Wrapper};
use crate::formats::unusable::Content;
use crate::project::Candidate;
use crate::project::binding::{SupportingDocument, SupportingFile};
use crate::source::{Field, paths};

/// What the kustomizations and the pull secrets' Secrets among the files say.
#[derive(Default)]
pub struct SecretSources {
    pull_secrets: Vec<PullSecret>,
    pull_secrets_by_name: NearestByName,
    /// By the path of the file that is wrapped.
    wrapped_files: HashMap<PathBuf, WrappedFile>,
}

/// An install-config, with the file that holds it.
pub struct FoundConfig<'a> {
    pub candidate: &'a Candidate,
    pub config: &'a InstallConfig,
}

/// What a ClusterDeployment gives to its install-config's cluster.
pub struct HivePairing {
    pub install: HiveInstall,
    pub release: Option<ReleaseChoice>,
}

struct FoundDeployment<'a> {
    found: &'a FoundObject,
    deployment: ClusterDeployment,
    /// A kustomization changes it, so its values may not be the ones that Hive gets.
    is_patched: bool,
}

/// The Secret that holds an install-config.
struct ConfigSecret<'a> {
    name: &'a str,
    namespace: &'a str,
    key: &'a Field<String>,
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

    fn secret_of<'a>(&'a self, found: &FoundConfig<'a>) -> Option<ConfigSecret<'a>> {
        if let Wrapper::Secret(name) = &found.config.container {
            let entry = found.config.data_entry.as_ref()?;
            return Some(ConfigSecret {
                name,
                namespace: &entry.namespace,
                key: &entry.key,
            });
        }
        let wrapped = self.wrapped_files.get(&found.candidate.path)?;
        Some(ConfigSecret {
            name: &wrapped.secret_name,
            namespace: "",
            key: &wrapped.key,
        })
    }

    fn pull_secret_of(&self, deployed: &FoundDeployment) -> Option<&PullSecret> {
        let name = &deployed.deployment.pull_secret;
        let namespace = &deployed.found.object.id.namespace;
        let file = &deployed.found.candidate.path;
        match self.pull_secrets_by_name.nearest(name, namespace, file) {
            [only] => Some(&self.pull_secrets[*only]),
            _ => None,
        }
    }
}

/// Returns an answer for each of `configs`. The ClusterDeployments that were paired are taken out of
/// `supporting_files`, where they stand as objects that were not read.
pub fn pair_with_deployments(
    configs: &[FoundConfig],
    objects: &FleetObjects,
    sources: &SecretSources,
    kustomizations: &Kustomizations,
    supporting_files: &mut Vec<SupportingFile>,
) -> Vec<Option<HivePairing>> {
    let mut deployments = Vec::new();
    for found in objects.of_kind(FleetKind::ClusterDeployment) {
        if let Some(deployment) = ClusterDeployment::read(&found.object)
            && !kustomizations.is_patch(found)
        {
            let is_patched = kustomizations.is_patched(found);
            deployments.push(FoundDeployment {
                found,
                deployment,
                is_patched,
            });
        }
    }
    let mut positions = pair_by_secret(configs, &deployments, sources);
    pair_by_folder(configs, &deployments, sources, &mut positions);

    let mut pairings = Vec::new();
    let mut paired = Vec::new();
    for (config, position) in configs.iter().zip(positions) {
        let deployed = position.map(|position| &deployments[position]);
        paired.extend(deployed);
        pairings.push(deployed.map(|deployed| describe(config, deployed, objects, sources)));
    }
    mark_as_read(&paired, supporting_files);
    pairings
}

/// For each install-config, the position of the nearest ClusterDeployment that names its Secret.
fn pair_by_secret(
    configs: &[FoundConfig],
    deployments: &[FoundDeployment],
    sources: &SecretSources,
) -> Vec<Option<usize>> {
    let mut by_secret = NearestByName::default();
    for (position, deployed) in deployments.iter().enumerate() {
        let namespace = &deployed.found.object.id.namespace;
        let file = &deployed.found.candidate.path;
        by_secret.add(
            position,
            &deployed.deployment.config_secret,
            namespace,
            file,
        );
    }

    let mut positions = Vec::new();
    for config in configs {
        let position = sources.secret_of(config).and_then(|secret| {
            let nearest = by_secret.nearest(secret.name, secret.namespace, &config.candidate.path);
            choose(config, &secret, nearest, deployments)
        });
        positions.push(position);
    }
    positions
}

/// Many clusters give their Secrets one name, so that name alone does not prove a pair.
fn choose(
    config: &FoundConfig,
    secret: &ConfigSecret,
    nearest: &[usize],
    deployments: &[FoundDeployment],
) -> Option<usize> {
    let &[only] = nearest else {
        let mut positions = nearest.iter().copied();
        return positions.find(|&position| deployments[position].has_name_of(config));
    };
    let deployed = &deployments[only];
    let is_beside = deployed.folder() == config.candidate.cluster_folder();
    let shares_namespace =
        !secret.namespace.is_empty() && secret.namespace == deployed.found.object.id.namespace;
    let name_may_agree = deployed.deployment.cluster_name.is_none()
        || deployed.has_name_of(config)
        || deployed.is_patched;
    (is_beside || shares_namespace || name_may_agree).then_some(only)
}

/// Pairs the plain files that no kustomization is seen to wrap. In a folder with several of them,
/// or with several ClusterDeployments, the cluster's name decides.
fn pair_by_folder(
    configs: &[FoundConfig],
    deployments: &[FoundDeployment],
    sources: &SecretSources,
    positions: &mut [Option<usize>],
) {
    let taken: HashSet<usize> = positions.iter().flatten().copied().collect();
    let mut by_folder: HashMap<&Path, Vec<usize>> = HashMap::new();
    let mut by_cluster_name = HashMap::new();
    for (position, deployed) in deployments.iter().enumerate() {
        if taken.contains(&position) {
            continue;
        }
        by_folder
            .entry(deployed.folder())
            .or_default()
            .push(position);
        if let Some(name) = &deployed.deployment.cluster_name {
            by_cluster_name.insert((deployed.folder(), name.as_str()), position);
        }
    }

    let mut plain_files: HashMap<&Path, Vec<usize>> = HashMap::new();
    for (index, found) in configs.iter().enumerate() {
        let is_plain = found.config.container == Wrapper::File;
        if is_plain && sources.secret_of(found).is_none() {
            let folder = found.candidate.cluster_folder();
            plain_files.entry(folder).or_default().push(index);
        }
    }
    for (folder, indices) in plain_files {
        let in_folder = by_folder.get(folder).map_or(&[][..], Vec::as_slice);
        if let ([index], [position]) = (indices.as_slice(), in_folder) {
            positions[*index] = Some(*position);
            continue;
        }
        for index in indices {
            let name = configs[index].config.name.as_str();
            positions[index] = by_cluster_name.get(&(folder, name)).copied();
        }
    }
}

fn describe(
    config: &FoundConfig,
    deployed: &FoundDeployment,
    objects: &FleetObjects,
    sources: &SecretSources,
) -> HivePairing {
    let deployment = &deployed.deployment;
    let mut install = HiveInstall {
        deployment: deployment.clone(),
        config_key: sources.secret_of(config).map(|secret| secret.key.clone()),
        release_image: None,
        pull_secret_registries: None,
        may_be_patched: deployed.is_patched,
        files: vec![deployment.at.file.name.clone()],
    };
    if install.may_be_patched {
        let release = None;
        return HivePairing { install, release };
    }

    if let Some(secret) = sources.pull_secret_of(deployed) {
        install.pull_secret_registries = Some(secret.registries.clone());
        install.files.push(secret.file_name.clone());
    }
    if let Some(image) = deployment.release_image.if_set() {
        install.release_image = Some(image.clone());
        let release = image_set::release_of_image(image).map(ReleaseChoice::Image);
        return HivePairing { install, release };
    }
    let set_name = &deployment.image_set;
    if let Some(set) = objects.referenced_by(deployed.found, FleetKind::ClusterImageSet, set_name) {
        install.release_image = image_of_set(&set.object).if_set().cloned();
        install.files.push(set.object.file.name.clone());
    }
    let release = objects.release_of_image_set(deployed.found, set_name);
    HivePairing { install, release }
}

fn mark_as_read(paired: &[&FoundDeployment], supporting_files: &mut Vec<SupportingFile>) {
    let mut read = HashSet::new();
    for deployed in paired {
        let found = deployed.found;
        let secret = deployed.deployment.config_secret.as_str();
        read.insert((&found.candidate.path, found.object.id.name.as_str(), secret));
    }
    supporting_files.retain(|file| {
        let SupportingDocument::Unusable(unusable) = &file.document else {
            return true;
        };
        match &unusable.content {
            Content::Deployment {
                secret: Some(secret),
                name,
                ..
            } => !read.contains(&(&file.path, &**name, &**secret)),
            _ => true,
        }
    });
}

impl FoundDeployment<'_> {
    fn folder(&self) -> &Path {
        self.found.candidate.cluster_folder()
    }

    fn has_name_of(&self, found: &FoundConfig) -> bool {
        let name = self.deployment.cluster_name.as_ref();
        name.is_some_and(|name| name.is(&found.config.name))
    }
}
