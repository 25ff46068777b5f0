//! Makes a cluster of each assisted install, and lists the objects of which none can be made.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::groups::{Group, Groups};
use super::kustomize::Kustomizations;
use super::{FleetObjects, FoundObject};
use crate::cluster::method::{Method, MethodChoice};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::ReleaseChoice;
use crate::diagnostic::prose::{self, quote};
use crate::formats::fleet::assisted::{
    GeneratedCluster, read_agent_cluster_install, read_cluster_instance, read_site_config_entry,
};
use crate::formats::fleet::{self, FleetKind};
use crate::formats::install_config::PlatformKind;
use crate::formats::unusable::Unusable;
use crate::project::loader::Loader;
use crate::project::{Installer, UnreadCluster, UnreadFile};
use crate::source::yaml::Node;
use crate::source::{Shown, paths};
use crate::threads;

/// The folder in which the agent-based installer keeps the objects for its own cluster.
const AGENT_FOLDER: &str = "cluster-manifests";
/// How the names of the templates start that a ClusterInstance is read by.
const STOCK_TEMPLATES: &str = "ai-cluster-templates-v";
const CHECK_BUILT_OBJECTS: &str =
    "check the whole objects, as in `kustomize build FOLDER | shiftcheck check -`";

/// A cluster that is yet to be read.
struct Plan<'a> {
    /// The object that describes it.
    main: &'a FoundObject,
    source: Source<'a>,
}

enum Source<'a> {
    AgentClusterInstall(Group<'a>),
    ClusterInstance,
    /// The position in `spec.clusters`.
    SiteConfig(usize),
    Unusable(Unusable),
}

impl Loader<'_> {
    /// Call it once the clusters of the install-configs have been added.
    pub(in crate::project) fn add_assisted_clusters(&mut self) {
        if self.fleet_objects.all().is_empty() {
            return;
        }
        let objects = std::mem::take(&mut self.fleet_objects);
        let kustomizations = Kustomizations::among(&self.supplied_paths);
        let Groups { groups, mut strays } = Groups::of(&objects, &kustomizations);
        let mut plans = plans_for(&objects, groups, &kustomizations);

        // `agent create cluster-manifests` has made these from the install-config beside them.
        let taken = self.folders_with_cluster();
        let is_copy =
            |found: &FoundObject| agent_folder(found).is_some_and(|it| taken.contains(it));
        plans.retain(|plan| !is_copy(plan.main));
        strays.retain(|found| !is_copy(found));
        self.give_up_beside_broken_objects(&mut plans);

        let generated = threads::map(&plans, Plan::read);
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
    fn give_up_beside_broken_objects(&self, plans: &mut [Plan]) {
        let mut broken_files = HashMap::new();
        for malformed in &self.project.malformed {
            let file = &malformed.fault.at.file;
            if !malformed.is_install_config && !fleet::assisted_kinds_in(file).is_empty() {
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
        plan: &Plan,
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
        cluster.assisted = Some(Box::new(generated.install));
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

    fn add_unread_plan(&mut self, plan: &Plan, id: String, unusable: &Unusable) {
        self.add_unread_object(plan.main, unusable);
        self.add_unread_cluster_of(plan, id);
    }

    fn add_unread_cluster_of(&mut self, plan: &Plan, id: String) {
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

/// They are in the order of their files.
fn plans_for<'a>(
    objects: &'a FleetObjects,
    groups: Vec<Group<'a>>,
    kustomizations: &Kustomizations,
) -> Vec<Plan<'a>> {
    let mut plans = Vec::new();
    let mut groups = groups.into_iter();
    for main in objects.all() {
        if !main.kind.describes_cluster() {
            continue;
        }
        let mut sources = Vec::new();
        let mut is_patched = kustomizations.is_patched(main);
        if kustomizations.is_patch(main) {
            // One that changes nothing that is checked leaves the cluster to its base.
            if !is_patched {
                continue;
            }
        } else if main.kind == FleetKind::AgentClusterInstall {
            for group in groups.by_ref().take(1) {
                is_patched = group.all().any(|found| kustomizations.is_patched(found));
                sources.push(Source::AgentClusterInstall(group));
            }
        } else if main.kind == FleetKind::ClusterInstance {
            sources.push(Source::ClusterInstance);
        } else {
            let clusters = main.object.get("spec.clusters").map(Node::items);
            sources.extend((0..clusters.unwrap_or_default().len()).map(Source::SiteConfig));
        }

        if is_patched {
            let reason = "has a cluster whose objects Kustomize patches";
            sources = vec![Source::Unusable(Unusable::new(reason, CHECK_BUILT_OBJECTS))];
        } else if let Some(unusable) = explain_part(main).or_else(|| explain_templates(main)) {
            sources = vec![Source::Unusable(unusable)];
        }
        plans.extend(sources.into_iter().map(|source| Plan { main, source }));
    }
    plans
}

/// An object without these is a patch or a base, whose kustomization may not have been supplied.
fn explain_part(found: &FoundObject) -> Option<Unusable> {
    let mut missing = match found.kind {
        FleetKind::AgentClusterInstall => vec!["spec.networking", "spec.provisionRequirements"],
        FleetKind::ClusterInstance => vec!["spec.clusterName", "spec.baseDomain", "spec.nodes"],
        _ => vec!["spec.baseDomain", "spec.clusters.0"],
    };
    missing.retain(|path| found.object.get(path).is_none());
    if missing.is_empty() {
        return None;
    }
    let keys = missing.iter().map(|it| quote(it.trim_end_matches(".0")));
    let reason = format!(
        "has only a part of an object of the kind {}, with no {}",
        found.kind.name(),
        prose::or(keys)
    );
    let next_step = format!("complete it, or {CHECK_BUILT_OBJECTS}");
    Some(Unusable::new(reason, next_step))
}

/// Other templates may make anything of a ClusterInstance, such as an image-based install.
fn explain_templates(found: &FoundObject) -> Option<Unusable> {
    if found.object.text("spec.clusterType") == Some("HostedControlPlane") {
        let reason = "has a ClusterInstance with a hosted control plane, which is not modelled";
        return Some(Unusable::new(reason, "review it by hand"));
    }
    let references = found.object.get("spec.templateRefs")?.items().iter();
    let names: Vec<_> = references.filter_map(|it| it.get("name")?.text()).collect();
    if names.is_empty() || names.iter().any(|name| name.starts_with(STOCK_TEMPLATES)) {
        return None;
    }
    let reason = format!(
        "has a ClusterInstance with the templates {}, which are not the assisted installer's",
        prose::and(names.into_iter().map(quote))
    );
    let next_step = "check the objects that the hub renders from it, or review it by hand";
    Some(Unusable::new(reason, next_step))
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

/// The name of each cluster's file, and its own name too if that file has several.
fn ids_of(plans: &[Plan]) -> Vec<String> {
    let mut counts: HashMap<&Path, usize> = HashMap::new();
    for plan in plans {
        *counts.entry(&plan.main.candidate.path).or_default() += 1;
    }
    let mut taken = HashSet::new();
    let mut ids = Vec::new();
    for plan in plans {
        let candidate = &plan.main.candidate;
        let mut id = candidate.name();
        if counts.get(candidate.path.as_path()) != Some(&1) {
            id = format!("{id}#{}", plan.name());
        }
        if !taken.insert(id.clone()) {
            id = format!("{id}#{}", ids.len() + 1);
        }
        ids.push(id);
    }
    ids
}

impl Plan<'_> {
    fn read(&self) -> Result<GeneratedCluster, &Unusable> {
        let object = &self.main.object;
        match &self.source {
            Source::AgentClusterInstall(group) => Ok(read_agent_cluster_install(&group.objects())),
            Source::ClusterInstance => Ok(read_cluster_instance(object)),
            Source::SiteConfig(position) => Ok(read_site_config_entry(object, *position)),
            Source::Unusable(unusable) => Err(unusable),
        }
    }

    fn name(&self) -> Shown {
        let own_name = &self.main.object.id.name;
        Shown::new(self.in_site_config_entry("clusterName").unwrap_or(own_name))
    }

    fn in_site_config_entry(&self, key: &str) -> Option<&str> {
        let Source::SiteConfig(position) = self.source else {
            return None;
        };
        let path = format!("spec.clusters.{position}.{key}");
        self.main.object.text(&path).filter(|text| !text.is_empty())
    }

    fn release(&self, objects: &FleetObjects) -> Option<ReleaseChoice> {
        let object = &self.main.object;
        let image_set = self
            .in_site_config_entry("clusterImageSetNameRef")
            .or(object.text("spec.clusterImageSetNameRef"))
            .or(object.text("spec.imageSetRef.name"))?;
        objects.release_of_image_set(self.main, image_set)
    }
}
