//! Gives each cluster the files that are its own, and keeps those that are nobody's.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::binding::{self, Found, Owner};
use super::{Candidate, Cluster, Document, Loader, Project, Shared};
use crate::formats::kubernetes::workloads::ContainerKind;
use crate::platform::gcp::TagOwners;

impl Loader<'_> {
    fn owners(&self) -> Vec<Owner<'_>> {
        let clusters = self.clusters.iter().map(|(cluster, home)| Owner {
            home,
            settings: &cluster.settings,
            cluster: Some(cluster),
        });
        clusters
            .chain(self.installs.iter().map(|(install, home)| Owner {
                home,
                settings: &install.settings,
                cluster: None,
            }))
            .collect()
    }

    pub fn finish(mut self) -> Project {
        let mut listed: BTreeSet<_> = self
            .owners()
            .iter()
            .flat_map(|owner| owner.settings.inputs.clone())
            .collect();
        // A file that the search skipped for its name counts when it is listed, so it is read again.
        self.files
            .retain(|file| !(listed.contains(&file.path) && file.support.is_skipped()));
        self.files
            .iter()
            .for_each(|file| _ = listed.remove(&file.path));
        listed.into_iter().for_each(|path| self.add_listed(path));

        let bound = binding::bind(&self.owners(), &self.files);
        let taken: BTreeSet<_> = bound.iter().flatten().copied().collect();
        let files = std::mem::take(&mut self.files);
        let mut shared = Shared::default();
        shared.tag_owners = TagOwners::of(self.clusters.iter().map(|(cluster, _)| cluster)).into();
        for ((mut install, _), own) in self.installs.drain(..).zip(&bound[self.clusters.len()..]) {
            own.iter()
                .for_each(|&i| files[i].support.join(&mut install));
            install.inputs.extend(install.logins.files());
            self.project.installs.push(install);
        }
        for ((cluster, home), own) in std::mem::take(&mut self.clusters).into_iter().zip(bound) {
            let id = cluster.id.clone();
            let subject = self
                .directory(&home, &cluster.settings)
                .and_then(|directory| {
                    Ok(Cluster {
                        directory,
                        ..Cluster::new(
                            cluster,
                            &Vec::from_iter(own.iter().map(|&i| &files[i].support)),
                            &mut shared,
                        )?
                    })
                });
            match subject {
                Ok(subject) => self.project.subjects.push(subject),
                Err(failure) => {
                    self.project.failures.push(failure);
                    self.project.unread_clusters.push(id);
                }
            }
        }
        self.keep_loose(files, &taken, &mut shared);
        self.project.used.extend(self.configs.opened);
        self.project
    }

    /// `taken` holds the positions of the files that have an owner.
    fn keep_loose(&mut self, files: Vec<Found>, taken: &BTreeSet<usize>, shared: &mut Shared) {
        for (
            number,
            Found {
                path,
                named,
                support,
                ..
            },
        ) in files.into_iter().enumerate()
        {
            if support.is_proposal() && !named {
                self.project
                    .unused_proposals
                    .push(support.file().to_owned());
                continue;
            }
            self.project.rule_counts.extend(
                support
                    .rule_count()
                    .map(|count| (support.file().to_owned(), count)),
            );
            let is_loose = !taken.contains(&number)
                && match &support {
                    // Beside OpenShift 4, a repository's own applications are not our business.
                    Document::Workloads(found) => {
                        named
                            || !self.project.has_cluster()
                            || found
                                .containers
                                .iter()
                                .any(|each| each.kind != ContainerKind::Other)
                    }
                    Document::Logins(..) => true,
                    other => matches!(other, Document::Gcp(_) | Document::Azure(_)),
                };
            if is_loose && self.project.loose.is_empty() && self.project.workloads.is_empty() {
                match self.settings(Candidate { path, named }.home()) {
                    Ok(settings) => self.project.settings = settings,
                    Err(failure) => self.project.failures.push(failure),
                }
            }
            match support {
                _ if !is_loose => {}
                Document::Logins(_, logins) => self.project.logins.extend(&logins),
                Document::Workloads(found) => self.project.workloads.push(found),
                export => self.project.loose.push(export),
            }
        }
        let of_azure = |support: &Document| {
            if let Document::Azure(export) = support {
                Some(Arc::clone(export))
            } else {
                None
            }
        };
        let exports = Vec::from_iter(self.project.loose.iter().filter_map(of_azure));
        match (!exports.is_empty())
            .then(|| shared.resources(exports, &self.project.settings.azure))
            .transpose()
        {
            Ok(resources) => self.project.loose_azure = resources,
            Err(failure) => self.project.failures.push(failure),
        }
    }
}
