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

use crate::formats::kubernetes::manifest::Object;
use crate::formats::{Document, Input, MeantAs};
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

/// Reads an htpasswd file.
pub fn read_file(input: &Input) -> Vec<Document> {
    let file = &input.file;
    if !HtpasswdFile::looks_like(file, input.is_requested()) {
        return Vec::new();
    }
    let logins = Logins {
        tables: vec![HtpasswdFile::of_file(file).into()],
        ..Logins::default()
    };
    if !input.is_requested() && skipped::is_named_as_retired(file) {
        return vec![Document::Logins(logins.into_skipped(file))];
    }
    vec![Document::Logins(logins)]
}

/// Reads HtpasswdUser resources, and the Secrets and ConfigMaps that they may refer to.
pub fn read_objects(input: &Input) -> Vec<Document> {
    let document = Logins::of_objects(input).map(|logins| logins.map(Document::Logins));
    Document::list(document, MeantAs::Other)
}

impl Logins {
    fn of_objects(input: &Input) -> Result<Option<Self>, Unreadable> {
        let file = &input.file;
        let kinds = [KIND, GROUP, "Secret", "ConfigMap"];
        if !file.text.contains("kind") || !kinds.iter().any(|kind| file.text.contains(kind)) {
            return Ok(None);
        }
        let objects = input.objects();
        let mut logins = Self::default();
        for object in &objects {
            logins.add(object, input.is_requested());
        }
        let is_skipped = !input.is_requested() && !skipped::is_named_as_manifest(file);

        // A file that does not parse matters only if it mentions our resource.
        let mentions_users = file.text.contains(KIND) && file.text.contains(GROUP);
        if mentions_users && !is_skipped {
            for object in &objects {
                resource::refuse_if_joined(object)?;
            }
            if let Some(fault) = &input.yaml().fault {
                return Err(fault.clone());
            }
        }
        if !logins.has_users() && logins.stores.is_empty() {
            return Ok(None);
        }
        if is_skipped {
            return Ok(Some(logins.into_skipped(file)));
        }
        Ok(Some(logins))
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

#[cfg(test)]
impl Logins {
    /// The logins in a file that a test wrote.
    pub fn in_file(file: &Arc<crate::source::File>, origin: super::Origin) -> Option<Self> {
        match super::read(&Input::new(file, origin)).pop()? {
            Document::Logins(logins) => Some(logins),
            _ => None,
        }
    }
}
