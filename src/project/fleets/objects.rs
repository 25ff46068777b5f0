//! All of a hub's objects that were found, and how one refers to another.

use std::path::Path;

use super::nearby::Nearby;
use crate::cluster::release::ReleaseChoice;
use crate::formats::fleet::{FleetKind, FleetObject, image_set};
use crate::formats::kubernetes::manifest::Object;
use crate::project::Candidate;

pub struct FoundObject {
    pub candidate: Candidate,
    pub kind: FleetKind,
    pub object: Object,
}

#[derive(Default)]
pub struct FleetObjects {
    /// In the order of their files.
    objects: Vec<FoundObject>,
    /// The positions of the objects of each kind and name.
    by_name: Nearby<(FleetKind, String)>,
}

impl FleetObjects {
    pub fn add(&mut self, candidate: &Candidate, found: FleetObject) {
        let FleetObject { kind, object } = found;
        let key = (kind, object.id.name.clone());
        self.by_name.add(key, &candidate.path, self.objects.len());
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
        let key = (kind, name.to_owned());
        let positions = self.by_name.around(&key, &from.candidate.path).flatten();
        let mut named = positions.map(|&position| &self.objects[position]);
        named.find(|found| found.may_share_namespace_with(from))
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
    pub fn may_share_namespace_with(&self, other: &Self) -> bool {
        let own = &self.object.id.namespace;
        let others = &other.object.id.namespace;
        own == others || own.is_empty() || others.is_empty()
    }

    pub fn folder(&self) -> &Path {
        self.candidate.cluster_folder()
    }
}
