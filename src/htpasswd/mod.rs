//! Logins: htpasswd files, and the HtpasswdUser resources that they are built from.

mod apr1;
mod build;
mod hash;
mod name;
mod resource;
mod roster;
mod table;

use std::sync::Arc;

pub use build::{Hasher, render};
pub use hash::{Hash, MAX_COST, MIN_COST, Scheme};
pub use name::NameFault;
pub use resource::{GROUP, KIND, Resource, Store, definition};
pub use roster::{Effect, Roster, User};
pub use table::{Entry, Table};

use crate::manifest::{Manifest, Object};
use crate::source::{File, Unreadable};

/// The namespace and the key under which OpenShift looks for the file.
pub const NAMESPACE: &str = "openshift-config";
pub const KEY: &str = "htpasswd";

/// What some files, or a cluster, say of logins.
#[derive(Clone, Default)]
pub struct Logins {
    pub resources: Vec<Arc<Resource>>,
    pub stores: Vec<Arc<Store>>,
    pub tables: Vec<Arc<Table>>,
}

impl Logins {
    /// `None` if `file` has nothing to say. A broken one matters only if it speaks of our resource.
    pub fn read(file: &Arc<File>, named: bool) -> Result<Option<Self>, Unreadable> {
        let (text, mut logins) = (&file.text, Self::default());
        if Table::looks_like(file, named) {
            logins.tables.push(Table::of_file(file).into());
        } else if text.contains("kind") && [KIND, GROUP, "Secret", "ConfigMap"].iter().any(|kind| text.contains(kind)) {
            let manifest = Manifest::read(file);
            manifest.flattened().for_each(|object| logins.add(&object, named));
            if let Some(fault) = manifest.fault.filter(|_| text.contains(KIND) && text.contains(GROUP)) {
                return Err(fault);
            }
        }
        Ok((logins.has_users() || !logins.stores.is_empty()).then_some(logins))
    }

    pub fn add(&mut self, object: &Object, named: bool) {
        self.resources.extend(Resource::read(object).map(Arc::new));
        let Some(store) = Store::read(object) else { return };
        // Elsewhere, such a Secret is for a registry or a web server.
        if object.id.kind == "Secret" && (named || object.id.namespace == NAMESPACE) {
            self.tables.extend(Table::of_secret(object, &store).map(Arc::new));
        }
        self.stores.push(store.into());
    }

    pub fn extend(&mut self, other: &Self) {
        self.resources.extend_from_slice(&other.resources);
        self.stores.extend_from_slice(&other.stores);
        self.tables.extend_from_slice(&other.tables);
    }

    pub fn has_users(&self) -> bool {
        !self.resources.is_empty() || !self.tables.is_empty()
    }

    /// The names of the files that bear on a login, each once.
    pub fn files(&self) -> Vec<String> {
        let wanted = std::collections::HashSet::<_>::from_iter(
            self.resources.iter().flat_map(|resource| resource.references()).map(|id| &id.name),
        );
        let stores = self.stores.iter().filter(|store| wanted.contains(&store.id.name)).map(|store| &store.at);
        let places = self
            .resources
            .iter()
            .map(|resource| &resource.at)
            .chain(stores)
            .chain(self.tables.iter().map(|table| &table.at));
        Vec::from_iter(std::collections::BTreeSet::from_iter(places.map(|at| at.file.name.clone())))
    }
}
