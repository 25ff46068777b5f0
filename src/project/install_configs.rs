//! Makes a cluster of each install-config, once the files that say how it is installed are read.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::fleets::Kustomizations;
use super::fleets::hive::{FoundConfig, HivePairing, pair_with_deployments};
use super::loader::Loader;
use super::method::choose_method;
use super::{Candidate, Installer, agent_mirror};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::ReleaseChoice;
use crate::formats::Origin;
use crate::formats::install_config::{InstallConfig, Wrapper};
use crate::formats::settings::Settings;

pub struct PendingConfig {
    id: String,
    candidate: Candidate,
    config: InstallConfig,
    settings: Arc<Settings>,
}

impl Loader<'_> {
    /// `configs` are those of one file.
    pub(super) fn keep_install_configs(
        &mut self,
        candidate: &Candidate,
        configs: Vec<InstallConfig>,
    ) -> Result<()> {
        if candidate.origin == Origin::Listed && !configs.is_empty() {
            bail!(
                "{} is an install-config, and so a cluster of its own",
                candidate.name()
            );
        }
        let has_several = configs.len() > 1;
        for config in configs {
            let id = match &config.container {
                Wrapper::ConfigMap(name) | Wrapper::Secret(name) if has_several => {
                    format!("{}#{name}", candidate.name())
                }
                _ => candidate.name(),
            };
            let settings = self.settings_files.for_folder(candidate.cluster_folder())?;
            self.agent_configs.count_install_config(candidate);
            self.install_configs.push(PendingConfig {
                id,
                candidate: candidate.clone(),
                config,
                settings,
            });
        }
        Ok(())
    }

    pub(super) fn add_clusters_of_install_configs(&mut self, kustomizations: &Kustomizations) {
        let pairings = self.pair_with_hive(kustomizations);
        let install_configs = std::mem::take(&mut self.install_configs);
        for (pending, hive) in install_configs.into_iter().zip(pairings) {
            self.add_cluster_of(pending, hive);
        }
    }

    fn pair_with_hive(&mut self, kustomizations: &Kustomizations) -> Vec<Option<HivePairing>> {
        let mut configs = Vec::new();
        for pending in &self.install_configs {
            configs.push(FoundConfig {
                candidate: &pending.candidate,
                config: &pending.config,
            });
        }
        pair_with_deployments(
            &configs,
            &self.fleet_objects,
            &self.secret_sources,
            kustomizations,
            &mut self.supporting_files,
        )
    }

    fn add_cluster_of(&mut self, pending: PendingConfig, hive: Option<HivePairing>) {
        let PendingConfig {
            id,
            candidate,
            config,
            settings,
        } = pending;
        let request = self.request;
        let method = choose_method(
            request.method,
            settings.method,
            &candidate,
            &config.container,
            hive.as_ref().map(|hive| &hive.install),
        );
        let method = self.agent_configs.refine_method(method);
        let release_in_files = hive.as_ref().and_then(|hive| hive.release);
        let release = ReleaseChoice::first_of(request.release, settings.release, release_in_files);
        let mut cluster = Ocp4Cluster::new(id, config, settings, release, method);
        if let Some(hive) = hive
            && cluster.method() == Method::Hive
        {
            cluster.set_hive(hive.install);
        }

        let folder = candidate.cluster_folder();
        self.give_agent_config(&mut cluster, &candidate);
        agent_mirror::note_ready_files(&mut cluster, folder);
        self.add_cluster(Installer::Ocp4(Box::new(cluster)), folder);
    }
}
