//! Gives each cluster the files that are its own, and keeps those that are nobody's.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::binding::{self, Found, Owner};
use super::{Candidate, Loader, Shared, Subject, Support, Workspace};
use crate::formats::kubernetes::workloads::Kind;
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

    pub fn finish(mut self) -> Workspace {
        let mut listed: BTreeSet<_> = self.owners().iter().flat_map(|owner| owner.settings.inputs.clone()).collect();
        // A file that the search skipped for its name counts when it is listed, so it is read again.
        self.files.retain(|file| !(listed.contains(&file.path) && file.support.is_skipped()));
        self.files.iter().for_each(|file| _ = listed.remove(&file.path));
        listed.into_iter().for_each(|path| self.add_listed(path));

        let bound = binding::bind(&self.owners(), &self.files);
        let taken: BTreeSet<_> = bound.iter().flatten().copied().collect();
        let files = std::mem::take(&mut self.files);
        let mut shared = Shared::default();
        shared.tag_owners = TagOwners::of(self.clusters.iter().map(|(cluster, _)| cluster)).into();
        for ((mut install, _), own) in self.installs.drain(..).zip(&bound[self.clusters.len()..]) {
            own.iter().for_each(|&i| files[i].support.join(&mut install));
            install.inputs.extend(install.logins.files());
            self.workspace.installs.push(install);
        }
        for ((cluster, home), own) in std::mem::take(&mut self.clusters).into_iter().zip(bound) {
            let id = cluster.id.clone();
            let subject = self.directory(&home, &cluster.settings).and_then(|directory| {
                Ok(Subject {
                    directory,
                    ..Subject::new(cluster, &Vec::from_iter(own.iter().map(|&i| &files[i].support)), &mut shared)?
                })
            });
            match subject {
                Ok(subject) => self.workspace.subjects.push(subject),
                Err(failure) => {
                    self.workspace.failures.push(failure);
                    self.workspace.unread_clusters.push(id);
                }
            }
        }
        self.keep_loose(files, &taken, &mut shared);
        self.workspace.used.extend(self.configs.opened);
        self.workspace
    }

    /// `taken` holds the positions of the files that have an owner.
    fn keep_loose(&mut self, files: Vec<Found>, taken: &BTreeSet<usize>, shared: &mut Shared) {
        for (number, Found { path, named, support, .. }) in files.into_iter().enumerate() {
            if support.is_proposal() && !named {
                self.workspace.unused_proposals.push(support.file().to_owned());
                continue;
            }
            self.workspace.rule_counts.extend(support.rule_count().map(|count| (support.file().to_owned(), count)));
            let is_loose = !taken.contains(&number)
                && match &support {
                    // Beside OpenShift 4, a repository's own applications are not our business.
                    Support::Workloads(found) => {
                        named
                            || !self.workspace.has_cluster()
                            || found.containers.iter().any(|each| each.kind != Kind::Other)
                    }
                    Support::Logins(..) => true,
                    other => matches!(other, Support::Gcp(_) | Support::Azure(_)),
                };
            if is_loose && self.workspace.loose.is_empty() && self.workspace.workloads.is_empty() {
                match self.settings(Candidate { path, named }.home()) {
                    Ok(settings) => self.workspace.settings = settings,
                    Err(failure) => self.workspace.failures.push(failure),
                }
            }
            match support {
                _ if !is_loose => {}
                Support::Logins(_, logins) => self.workspace.logins.extend(&logins),
                Support::Workloads(found) => self.workspace.workloads.push(found),
                export => self.workspace.loose.push(export),
            }
        }
        let of_azure =
            |support: &Support| if let Support::Azure(export) = support { Some(Arc::clone(export)) } else { None };
        let exports = Vec::from_iter(self.workspace.loose.iter().filter_map(of_azure));
        match (!exports.is_empty()).then(|| shared.estate(exports, &self.workspace.settings.azure)).transpose() {
            Ok(estate) => self.workspace.loose_azure = estate,
            Err(failure) => self.workspace.failures.push(failure),
        }
    }
}
