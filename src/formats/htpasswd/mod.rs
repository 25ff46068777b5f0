//! Logins: htpasswd files, and the HtpasswdUser resources that they are built from.

mod apr1;
mod build;
mod hash;
mod name;
mod resolved;
mod resource;
mod skipped;
mod table;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

pub use build::{Hasher, render, users_of_files};
pub use hash::{Hash, MAX_COST, MIN_COST, Scheme};
pub use name::NameFault;
pub use resolved::{Effect, ResolvedUsers, User};
pub use resource::{GROUP, HtpasswdUser, KIND, ValueStore, definition};
pub use skipped::SkippedFile;
pub use table::{HtpasswdFile, HtpasswdLine};

use crate::formats::kubernetes::manifest::{Manifest, Object};
use crate::source::{File, Unreadable};

/// The namespace and the key under which OpenShift looks for the file.
pub const NAMESPACE: &str = "openshift-config";
pub const KEY: &str = "htpasswd";

/// Each user's hash, by name.
pub type Hashes = BTreeMap<String, Hash>;

/// What some files, or a cluster, say of logins.
#[derive(Clone, Default)]
pub struct Logins {
    pub resources: Vec<Arc<HtpasswdUser>>,
    pub stores: Vec<Arc<ValueStore>>,
    pub tables: Vec<Arc<HtpasswdFile>>,
    pub skipped: Vec<SkippedFile>,
    /// `Secret` or `ConfigMap`, if the API server would not list them. One that is not among `stores` may then exist.
    pub unlisted_kinds: Vec<&'static str>,
}

impl Logins {
    /// `None` if `file` has nothing to say. A broken one matters only if it speaks of our resource.
    pub fn read(file: &Arc<File>, named: bool) -> Result<Option<Self>, Unreadable> {
        let text = &file.text;
        let speaks_of_users = text.contains(KIND) && text.contains(GROUP);
        if HtpasswdFile::looks_like(file, named) {
            let logins = Self {
                tables: vec![HtpasswdFile::of_file(file).into()],
                ..Self::default()
            };
            let is_skipped = !named && skipped::is_named_as_retired(file);
            return Ok(Some(if is_skipped {
                logins.into_skipped(file)
            } else {
                logins
            }));
        }
        if !text.contains("kind")
            || ![KIND, GROUP, "Secret", "ConfigMap"]
                .iter()
                .any(|kind| text.contains(kind))
        {
            return Ok(None);
        }

        let manifest = Manifest::read(file);
        let mut logins = Self::default();
        manifest
            .flattened()
            .for_each(|object| logins.add(&object, named));
        let has_content = logins.has_users() || !logins.stores.is_empty();
        if !named && !skipped::is_named_as_manifest(file) {
            return Ok(has_content.then(|| logins.into_skipped(file)));
        }
        if speaks_of_users {
            manifest
                .flattened()
                .try_for_each(|object| resource::refuse_if_joined(&object))?;
            manifest.fault.map_or(Ok(()), Err)?;
        }
        Ok(has_content.then_some(logins))
    }

    fn into_skipped(self, file: &Arc<File>) -> Self {
        Self {
            skipped: vec![SkippedFile::new(file, &self)],
            ..Self::default()
        }
    }

    /// The skipped files that hold users, or a Secret or a ConfigMap that a user needs and no other file has.
    pub fn missed_files(&self) -> Vec<&SkippedFile> {
        let references = self
            .resources
            .iter()
            .flat_map(|resource| resource.references());
        let mut missing = HashSet::<_>::from_iter(references.map(|id| (&id.kind, &id.name)));
        for store in &self.stores {
            missing.remove(&(&store.id.kind, &store.id.name));
        }
        let is_needed = |file: &SkippedFile| {
            file.objects
                .iter()
                .any(|id| missing.contains(&(&id.kind, &id.name)))
        };
        self.skipped
            .iter()
            .filter(|file| file.has_users || is_needed(file))
            .collect()
    }

    pub fn add(&mut self, object: &Object, named: bool) {
        self.resources
            .extend(HtpasswdUser::read(object).map(Arc::new));
        let Some(store) = ValueStore::read(object) else {
            return;
        };
        // Elsewhere, such a Secret is for a registry or a web server.
        if object.id.kind == "Secret" && (named || object.id.namespace == NAMESPACE) {
            self.tables
                .extend(HtpasswdFile::of_secret(object, &store).map(Arc::new));
        }
        self.stores.push(store.into());
    }

    pub fn extend(&mut self, other: &Self) {
        self.resources.extend_from_slice(&other.resources);
        self.stores.extend_from_slice(&other.stores);
        self.tables.extend_from_slice(&other.tables);
        self.skipped.extend_from_slice(&other.skipped);
        self.unlisted_kinds.extend_from_slice(&other.unlisted_kinds);
    }

    pub fn has_users(&self) -> bool {
        !self.resources.is_empty() || !self.tables.is_empty()
    }

    /// The names of the files that bear on a login, each once.
    pub fn files(&self) -> Vec<String> {
        let wanted = HashSet::<_>::from_iter(
            self.resources
                .iter()
                .flat_map(|resource| resource.references())
                .map(|id| &id.name),
        );
        let stores = self
            .stores
            .iter()
            .filter(|store| wanted.contains(&store.id.name))
            .map(|store| &store.at);
        let places = self
            .resources
            .iter()
            .map(|resource| &resource.at)
            .chain(stores)
            .chain(self.tables.iter().map(|table| &table.at));
        Vec::from_iter(std::collections::BTreeSet::from_iter(
            places.map(|at| at.file.name.clone()),
        ))
    }
}
