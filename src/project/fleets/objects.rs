//! All of a hub's objects that were found, and how one refers to another.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::nearby::NearestByName;
use crate::cluster::release::ReleaseChoice;
use crate::formats::fleet::{FleetKind, FleetObject, image_set};
use crate::formats::kubernetes::manifest::Object;
use crate::project::Candidate;
use crate::source::paths;

/// The folder in which the agent-based installer keeps the objects for its own cluster.
pub const AGENT_FOLDER: &str = "cluster-manifests";

pub struct FoundObject {
    pub candidate: Candidate,
    pub kind: FleetKind,
    pub object: Object,
}

#[derive(Default)]
pub struct FleetObjects {
    /// In the order of their files.
    objects: Vec<FoundObject>,
    /// The positions of the objects of each kind.
    by_name: HashMap<FleetKind, NearestByName>,
    image_sets_by_folder: HashMap<PathBuf, Vec<usize>>,
}

impl FleetObjects {
    pub fn add(&mut self, candidate: &Candidate, found: FleetObject) {
        let FleetObject { kind, object } = found;
        let position = self.objects.len();
        let id = &object.id;
        let of_kind = self.by_name.entry(kind).or_default();
        of_kind.add(position, &id.name, &id.namespace, &candidate.path);
        if kind == FleetKind::ClusterImageSet {
            let folder = candidate.cluster_folder().to_owned();
            let in_folder = self.image_sets_by_folder.entry(folder).or_default();
            in_folder.push(position);
        }
        self.objects.push(FoundObject {
            candidate: candidate.clone(),
            kind,
            object,
        });
    }

    pub fn all(&self) -> &[FoundObject] {
        &self.objects
    }

    pub fn of_kind(&self, kind: FleetKind) -> impl Iterator<Item = &FoundObject> {
        self.objects.iter().filter(move |found| found.kind == kind)
    }

    /// The object that `from` refers to by `name`. Kustomize may set the namespaces later, and
    /// overlays repeat names, so of several objects the one in the nearest folder counts.
    pub fn referenced_by(
        &self,
        from: &FoundObject,
        kind: FleetKind,
        name: &str,
    ) -> Option<&FoundObject> {
        let of_kind = self.by_name.get(&kind)?;
        let nearest = of_kind.nearest(name, from.namespace(), from.path());
        Some(&self.objects[*nearest.first()?])
    }

    /// Returns `None` if the folder has several ClusterImageSets.
    pub fn only_image_set_in(&self, folder: &Path) -> Option<&FoundObject> {
        match self.image_sets_by_folder.get(folder)?.as_slice() {
            [only] => Some(&self.objects[*only]),
            _ => None,
        }
    }

    /// The release of the ClusterImageSet `name`, or else the one that this name suggests.
    pub fn release_of_image_set(&self, from: &FoundObject, name: &str) -> Option<ReleaseChoice> {
        let set = self.referenced_by(from, FleetKind::ClusterImageSet, name);
        let image = set.and_then(|set| set.object.text("spec.releaseImage"));
        match image.and_then(image_set::release_of_image) {
            Some(release) => Some(ReleaseChoice::Image(release)),
            None => image_set::release_in_name(name).map(ReleaseChoice::ImageSetName),
        }
    }
}

impl FoundObject {
    pub fn name(&self) -> &str {
        &self.object.id.name
    }

    /// It is empty if the object states none.
    pub fn namespace(&self) -> &str {
        &self.object.id.namespace
    }

    pub fn path(&self) -> &Path {
        &self.candidate.path
    }

    /// The install directory, if the object lies in the agent-based installer's folder.
    pub fn agent_install_directory(&self) -> Option<&Path> {
        let folder = self.folder();
        // A repository for a hub may have a folder of that name too, with other names for its files.
        let is_installers = folder.ends_with(AGENT_FOLDER)
            && !matches!(
                self.kind,
                FleetKind::ClusterInstance | FleetKind::SiteConfig
            )
            && folder.join("agent-cluster-install.yaml").exists();
        is_installers.then(|| paths::folder(folder))
    }

    pub fn folder(&self) -> &Path {
        self.candidate.cluster_folder()
    }
}
