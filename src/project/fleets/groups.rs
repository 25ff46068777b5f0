//! Gathers, for each AgentClusterInstall, the objects that belong to it.

use std::collections::HashMap;
use std::path::Path;

use super::kustomize::Kustomizations;
use super::nearby::Nearby;
use super::selection::{self, Selection, Selector, Selectors};
use super::{FleetObjects, FoundObject};
use crate::formats::fleet::assisted::InstallObjects;
use crate::formats::fleet::{FleetKind, INFRA_ENV_LABEL};
use crate::formats::kubernetes::manifest::Object;

pub struct Group<'a> {
    pub install: &'a FoundObject,
    /// Its ClusterDeployment, and the InfraEnvs, NMStateConfigs and BareMetalHosts.
    pub members: Vec<&'a FoundObject>,
    /// The NMStateConfigs that lie with the cluster, and that no InfraEnv selects.
    pub unselected_configs: Vec<&'a FoundObject>,
}

pub struct Groups<'a> {
    pub groups: Vec<Group<'a>>,
    /// The objects that belong to none. A BareMetalHost may serve any install, and is left out.
    pub strays: Vec<&'a FoundObject>,
}

/// A cluster's position under a name by which other objects refer to it.
#[derive(Default)]
struct Names<'a> {
    /// Each object that has the name, with its cluster.
    owners: Vec<(&'a FoundObject, Option<usize>)>,
    by_name: Nearby<&'a str>,
}

impl<'a> Groups<'a> {
    pub fn of(objects: &'a FleetObjects, kustomizations: &Kustomizations) -> Self {
        let whole_objects = |kind| {
            let of_kind = objects.of_kind(kind);
            of_kind.filter(|found| !kustomizations.is_patch(found))
        };
        let mut all = Self {
            groups: Vec::new(),
            strays: Vec::new(),
        };

        let mut deployment_names = Names::default();
        let mut install_names = Names::default();
        for install in whole_objects(FleetKind::AgentClusterInstall) {
            let group = Some(all.groups.len());
            let own_name = install.object.id.name.as_str();
            let deployment = install.object.text("spec.clusterDeploymentRef.name");
            deployment_names.add(deployment.unwrap_or(own_name), install, group);
            install_names.add(own_name, install, group);
            all.groups.push(Group {
                install,
                members: Vec::new(),
                unselected_configs: Vec::new(),
            });
        }

        for deployment in whole_objects(FleetKind::ClusterDeployment) {
            // Hive installs such a cluster from an install-config.
            if deployment.object.get("spec.provisioning").is_none() {
                let install = deployment.object.text("spec.clusterInstallRef.name");
                let group = deployment_names
                    .cluster_for(deployment, Some(&deployment.object.id.name))
                    .or_else(|| install_names.cluster_for(deployment, install));
                all.add(deployment, group);
            }
        }

        let mut selectors = Selectors::default();
        let mut infra_env_names = Names::default();
        let mut by_place = InfraEnvsByPlace::default();
        for infra_env in whole_objects(FleetKind::InfraEnv) {
            let deployment = infra_env.object.text("spec.clusterRef.name");
            let cluster = deployment_names.cluster_for(infra_env, deployment);
            all.add(infra_env, cluster);
            infra_env_names.add(&infra_env.object.id.name, infra_env, cluster);
            selectors.add(Selector { infra_env, cluster });
            by_place.add(infra_env, cluster, kustomizations);
        }

        for config in whole_objects(FleetKind::NmStateConfig) {
            match selectors.selection_of(config) {
                Selection::ByCluster(cluster) => all.add(config, Some(cluster)),
                Selection::Unclear => all.add(config, None),
                Selection::ByNone => match by_place.cluster_meant_by(config, kustomizations) {
                    Some(cluster) => all.groups[cluster].unselected_configs.push(config),
                    None => all.add(config, None),
                },
            }
        }

        for host in whole_objects(FleetKind::BareMetalHost) {
            let labels = host.object.get("metadata.labels");
            let infra_env = labels.and_then(|labels| labels.get(INFRA_ENV_LABEL)?.text());
            if let Some(cluster) = infra_env_names.cluster_for(host, infra_env) {
                all.add(host, Some(cluster));
            }
        }
        all
    }

    fn add(&mut self, found: &'a FoundObject, group: Option<usize>) {
        match group {
            Some(position) => self.groups[position].members.push(found),
            None => self.strays.push(found),
        }
    }
}

impl<'a> Group<'a> {
    pub fn all(&self) -> impl Iterator<Item = &'a FoundObject> {
        let others = self.members.iter().chain(&self.unselected_configs);
        std::iter::once(self.install).chain(others.copied())
    }

    pub fn objects(&self) -> InstallObjects<'a> {
        let unselected = self.unselected_configs.iter();
        InstallObjects {
            install: &self.install.object,
            deployment: self.of_kind(FleetKind::ClusterDeployment).first().copied(),
            infra_envs: self.of_kind(FleetKind::InfraEnv),
            network_configs: self.of_kind(FleetKind::NmStateConfig),
            unselected_configs: unselected.map(|found| &found.object).collect(),
            bare_metal_hosts: self.of_kind(FleetKind::BareMetalHost),
        }
    }

    fn of_kind(&self, kind: FleetKind) -> Vec<&'a Object> {
        let of_kind = self.members.iter().filter(|found| found.kind == kind);
        of_kind.map(|found| &found.object).collect()
    }
}

impl<'a> Names<'a> {
    fn add(&mut self, name: &'a str, owner: &'a FoundObject, cluster: Option<usize>) {
        let position = self.owners.len();
        self.by_name.add(name, &owner.candidate.path, position);
        self.owners.push((owner, cluster));
    }

    /// The cluster of the nearest object that `from` may mean by `name`.
    fn cluster_for(&self, from: &'a FoundObject, name: Option<&'a str>) -> Option<usize> {
        let positions = self.by_name.around(&name?, &from.candidate.path).flatten();
        let mut owners = positions.map(|&position| self.owners[position]);
        let (_, cluster) = owners.find(|(owner, _)| owner.may_share_namespace_with(from))?;
        cluster
    }
}

/// An object lies with those in its namespace. If it names none, it lies with those in its folder.
#[derive(PartialEq, Eq, Hash)]
enum Place<'a> {
    Namespace(&'a str),
    Folder(&'a Path),
}

/// The one cluster whose InfraEnvs lie in each place. There is none if several clusters have theirs
/// there, or if it is not certain what one of these selects.
#[derive(Default)]
struct InfraEnvsByPlace<'a> {
    clusters: HashMap<Place<'a>, Option<usize>>,
}

impl<'a> InfraEnvsByPlace<'a> {
    fn add(
        &mut self,
        infra_env: &'a FoundObject,
        mut cluster: Option<usize>,
        kustomizations: &Kustomizations,
    ) {
        if !selection::has_plain_selector(infra_env) || kustomizations.is_patched(infra_env) {
            cluster = None;
        }
        let namespace = Place::Namespace(&infra_env.object.id.namespace);
        for place in [namespace, Place::Folder(infra_env.folder())] {
            let earlier = self.clusters.entry(place).or_insert(cluster);
            if *earlier != cluster {
                *earlier = None;
            }
        }
    }

    /// The cluster for which an NMStateConfig that nothing selects was plainly written.
    fn cluster_meant_by(
        &self,
        config: &'a FoundObject,
        kustomizations: &Kustomizations,
    ) -> Option<usize> {
        if !selection::has_known_labels(config) || kustomizations.may_add_labels_to(config) {
            return None;
        }
        let place = match config.object.id.namespace.as_str() {
            "" => Place::Folder(config.folder()),
            namespace => Place::Namespace(namespace),
        };
        *self.clusters.get(&place)?
    }
}
