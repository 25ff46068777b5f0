//! The files that show what a cluster's mirror registry holds.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::formats::install_config::{RELEASE_REPOSITORIES, ReleaseRepositories};
use crate::formats::mirror::{ImageSetConfig, MirrorDocument, MirrorSet};
use crate::source::{Field, Location};

#[derive(Debug, Default)]
pub struct MirrorFiles {
    pub image_set_configs: Vec<Arc<ImageSetConfig>>,
    /// oc-mirror's output, and objects of the same kinds that were written by hand.
    pub mirror_sets: Vec<Arc<MirrorSet>>,
    /// The name of the agent-based installer's `mirror/registries.conf`, if that has a mirror.
    pub registries_conf: Option<String>,
    /// That installer's `mirror/ca-bundle.crt` is there too.
    pub has_ca_bundle: bool,
}

/// A release that the files show to be mirrored.
pub struct MirroredRelease {
    pub repositories: &'static ReleaseRepositories,
    /// The line that shows it.
    pub at: Location,
    /// An output shows it. Otherwise, an ImageSetConfiguration only asks for it.
    pub is_in_output: bool,
}

impl MirrorFiles {
    pub fn add(&mut self, document: &MirrorDocument) {
        match document {
            MirrorDocument::ImageSetConfig(set) => self.image_set_configs.push(Arc::clone(set)),
            MirrorDocument::MirrorSet(set) => self.mirror_sets.push(Arc::clone(set)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.image_set_configs.is_empty() && self.mirror_sets.is_empty()
    }

    /// The names of the files that oc-mirror reads or writes.
    pub fn names(&self) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for set in &self.image_set_configs {
            names.insert(set.at.file.name.as_str());
        }
        for set in &self.mirror_sets {
            names.insert(set.name.at.file.name.as_str());
        }
        names
    }

    /// Where the output has copies of one of the release's repositories.
    pub fn copies_of(&self, repository: &str) -> Vec<Field<String>> {
        let mut copies = Vec::new();
        for set in &self.mirror_sets {
            copies.extend(set.copies_of(repository));
        }
        let mut seen = BTreeSet::new();
        copies.retain(|copy| seen.insert(copy.value.clone()));
        copies
    }

    pub fn mirrored_release(&self) -> Option<MirroredRelease> {
        for repositories in &RELEASE_REPOSITORIES {
            if let Some(copy) = self.copies_of(repositories.release).first() {
                return Some(MirroredRelease {
                    repositories,
                    at: copy.at.clone(),
                    is_in_output: true,
                });
            }
        }
        // A nightly build comes from another registry, and so needs other sources.
        let repositories = ReleaseRepositories::OF_OPENSHIFT;
        let mut sets = self.image_set_configs.iter().filter(|set| {
            let image = set.release_image.as_ref();
            image.is_none_or(|image| image.starts_with(repositories.release))
        });
        Some(MirroredRelease {
            repositories,
            at: sets.find_map(|set| set.first_release())?.clone(),
            is_in_output: false,
        })
    }
}
