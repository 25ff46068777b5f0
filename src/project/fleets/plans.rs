//! Lists the clusters that the objects of assisted installs describe, and says which cannot be read.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::groups::Group;
use super::kustomize::Kustomizations;
use super::{FleetObjects, FoundObject};
use crate::cluster::release::ReleaseChoice;
use crate::diagnostic::prose::{self, quote};
use crate::formats::fleet::FleetKind;
use crate::formats::fleet::assisted::{
    GeneratedCluster, read_agent_cluster_install, read_cluster_instance, read_site_config_entry,
};
use crate::formats::fleet::image_set::image_of_set;
use crate::formats::unusable::Unusable;
use crate::source::yaml::Node;
use crate::source::{Field, Shown};

/// How the names of the templates start that a ClusterInstance is read by.
const STOCK_TEMPLATES: &str = "ai-cluster-templates-v";
const CHECK_BUILT_OBJECTS: &str =
    "check the whole objects, as in `kustomize build FOLDER | shiftcheck check -`";

/// A cluster that is yet to be read.
pub struct PendingCluster<'a> {
    /// The object that describes it.
    pub main: &'a FoundObject,
    pub source: Source<'a>,
}

pub enum Source<'a> {
    AgentClusterInstall(Group<'a>),
    ClusterInstance,
    /// The position in `spec.clusters`.
    SiteConfig(usize),
    Unusable(Unusable),
}

/// They are in the order of their files.
pub fn plans_for<'a>(
    objects: &'a FleetObjects,
    groups: Vec<Group<'a>>,
    kustomizations: &Kustomizations,
) -> Vec<PendingCluster<'a>> {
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
        plans.extend(
            sources
                .into_iter()
                .map(|source| PendingCluster { main, source }),
        );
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

/// The name of each cluster's file, and its own name too if that file has several.
pub fn ids_of(plans: &[PendingCluster]) -> Vec<String> {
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

impl PendingCluster<'_> {
    pub fn read(&self) -> Result<GeneratedCluster, &Unusable> {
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

    pub fn release(&self, objects: &FleetObjects) -> Option<ReleaseChoice> {
        objects.release_of_image_set(self.main, self.image_set_name()?)
    }

    pub fn release_image(&self, objects: &FleetObjects) -> Option<Field<String>> {
        let name = self.image_set_name()?;
        let set = objects.referenced_by(self.main, FleetKind::ClusterImageSet, name)?;
        image_of_set(&set.object).if_set().cloned()
    }

    fn image_set_name(&self) -> Option<&str> {
        let object = &self.main.object;
        self.in_site_config_entry("clusterImageSetNameRef")
            .or(object.text("spec.clusterImageSetNameRef"))
            .or(object.text("spec.imageSetRef.name"))
    }
}
