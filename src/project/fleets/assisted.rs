//! Makes a cluster of each assisted install, and lists the objects of which none can be made.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::groups::Groups;
use super::kustomize::Kustomizations;
use super::plans::{PendingCluster, Source, ids_of, plans_for};
use super::{FleetObjects, FoundObject};
use crate::cluster::method::{Method, MethodChoice};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::ReleaseChoice;
use crate::formats::MeantAs;
use crate::formats::fleet::assisted::GeneratedCluster;
use crate::formats::fleet::{self, FleetKind};
use crate::formats::install_config::PlatformKind;
use crate::formats::unusable::Unusable;
use crate::project::loader::Loader;
use crate::project::{Installer, UnreadCluster, UnreadFile, agent_mirror};
use crate::source::paths;
use crate::threads;

/// The folder in which the agent-based installer keeps the objects for its own cluster.
const AGENT_FOLDER: &str = "cluster-manifests";

impl Loader<'_> {
    /// Call it once the clusters of the install-configs have been added.
    pub(in crate::project) fn add_assisted_clusters(&mut self, kustomizations: &Kustomizations) {
        if self.fleet_objects.all().is_empty() {
            return;
        }
        let objects = std::mem::take(&mut self.fleet_objects);
        let Groups { groups, mut strays } = Groups::of(&objects, kustomizations);
        let mut plans = plans_for(&objects, groups, kustomizations);

        // `agent create cluster-manifests` has made these from the install-config beside them.
        let taken = self.folders_with_cluster();
        let is_copy =
            |found: &FoundObject| agent_folder(found).is_some_and(|it| taken.contains(it));
        plans.retain(|plan| !is_copy(plan.main));
        strays.retain(|found| !is_copy(found));
        self.give_up_beside_broken_objects(&mut plans);

        let generated = threads::map(&plans, PendingCluster::read);
        for ((plan, id), cluster) in plans.iter().zip(ids_of(&plans)).zip(generated) {
            match cluster {
                Ok(cluster) => self.add_generated(plan, id, cluster, &objects),
                Err(unusable) => self.add_unread_plan(plan, id, unusable),
            }
        }
        for stray in strays {
            self.add_unread_object(stray, &explain_stray(stray));
        }
        // Several objects in one file may have the same fault.
        let mut listed = HashSet::new();
        let unread_files = &mut self.project.unread_files;
        unread_files.retain(|file| listed.insert(file.why.clone()));
        self.fleet_objects = objects;
    }

    fn folders_with_cluster(&self) -> HashSet<PathBuf> {
        let mut folders: HashSet<_> = self.clusters.iter().map(|it| it.folder.clone()).collect();
        for cluster in &self.project.unread_clusters {
            let path = paths::absolute(Path::new(&cluster.file));
            folders.insert(paths::folder(&path).to_owned());
        }
        folders
    }

    /// Nothing shows whose object a broken file holds, unless its folder has only one cluster.
    fn give_up_beside_broken_objects(&self, plans: &mut [PendingCluster]) {
        let mut broken_files = HashMap::new();
        for malformed in &self.project.malformed {
            let file = &malformed.fault.at.file;
            if malformed.meant_as == MeantAs::Other && !fleet::assisted_kinds_in(file).is_empty() {
                let path = paths::absolute(Path::new(&file.name));
                broken_files.insert(paths::folder(&path).to_owned(), &file.name);
            }
        }
        let mut cluster_counts: HashMap<&Path, usize> = HashMap::new();
        for plan in plans.iter() {
            *cluster_counts.entry(plan.main.folder()).or_default() += 1;
        }
        for plan in plans {
            let folder = plan.main.folder();
            if let Source::AgentClusterInstall(_) = plan.source
                && let Some(broken) = broken_files.get(folder)
                && cluster_counts.get(folder) == Some(&1)
            {
                let reason = format!("has a cluster that needs the objects in {broken}");
                plan.source = Source::Unusable(Unusable::new(reason, "correct that file"));
            }
        }
    }

    fn add_generated(
        &mut self,
        plan: &PendingCluster,
        id: String,
        generated: GeneratedCluster,
        objects: &FleetObjects,
    ) {
        let main = plan.main;
        let folder = agent_folder(main).unwrap_or(main.folder());
        let settings = match self.settings_files.for_folder(folder) {
            Ok(settings) => settings,
            Err(failure) => {
                self.project.failures.push(failure);
                self.add_unread_cluster_of(plan, id);
                return;
            }
        };
        let in_files = plan.release(objects);
        let release = ReleaseChoice::first_of(self.request.release, settings.release, in_files);
        let mut cluster =
            Ocp4Cluster::new(id, generated.config, settings, release, method_of(main));
        cluster.hosts = generated.hosts;
        cluster.ntp_sources = generated.ntp_sources;
        cluster.hub_objects = Some(Box::new(generated.install));
        cluster.hub_release_image = plan.release_image(objects);
        agent_mirror::note_ready_files(&mut cluster, folder);
        if let Source::AgentClusterInstall(group) = &plan.source {
            let mut seen = HashSet::from([&main.object.file.name]);
            for name in group.all().map(|found| &found.object.file.name) {
                if seen.insert(name) {
                    cluster.inputs.push(name.clone());
                }
            }
        }
        self.add_cluster(Installer::Ocp4(Box::new(cluster)), folder);
    }

    fn add_unread_plan(&mut self, plan: &PendingCluster, id: String, unusable: &Unusable) {
        self.add_unread_object(plan.main, unusable);
        self.add_unread_cluster_of(plan, id);
    }

    fn add_unread_cluster_of(&mut self, plan: &PendingCluster, id: String) {
        self.project.unread_clusters.push(UnreadCluster {
            id,
            file: plan.main.candidate.name(),
            // The assisted installer works on machines that exist already.
            platform: Some(PlatformKind::BareMetal),
        });
    }

    fn add_unread_object(&mut self, found: &FoundObject, unusable: &Unusable) {
        let name = found.candidate.name();
        let file = UnreadFile {
            why: unusable.sentence_about(&name),
            name,
            may_hold_rules: false,
            settings: self.settings_or_default(found.folder()),
        };
        self.project.unread_files.push(file);
    }
}

fn explain_stray(found: &FoundObject) -> Unusable {
    let reason = match found.kind {
        FleetKind::NmStateConfig => {
            "has an NMStateConfig that the InfraEnv of no single cluster is known to select"
        }
        FleetKind::InfraEnv => {
            "has an InfraEnv that refers to none of the clusters that were found"
        }
        _ => "has a ClusterDeployment whose AgentClusterInstall was not found",
    };
    Unusable::new(reason, "also supply the other objects of its cluster")
}

/// The install directory, if the object lies in the agent-based installer's folder.
fn agent_folder(found: &FoundObject) -> Option<&Path> {
    let folder = found.folder();
    // A repository for a hub may have a folder of that name too, with other names for its files.
    let is_installers = folder.ends_with(AGENT_FOLDER)
        && !matches!(
            found.kind,
            FleetKind::ClusterInstance | FleetKind::SiteConfig
        )
        && folder.join("agent-cluster-install.yaml").exists();
    is_installers.then(|| paths::folder(folder))
}

fn method_of(main: &FoundObject) -> MethodChoice {
    if agent_folder(main).is_some() {
        return MethodChoice::Inferred {
            method: Method::Agent,
            sign: format!("its objects are in {AGENT_FOLDER}"),
        };
    }
    MethodChoice::Inferred {
        method: Method::Assisted,
        sign: format!("its kind is {}", main.kind.name()),
    }
}
