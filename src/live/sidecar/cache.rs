//! A local copy of the cluster's HtpasswdUsers, Secrets and ConfigMaps. It keeps its content while
//! a watch is broken.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use kube::ResourceExt;
use kube::api::DynamicObject;
use tokio::sync::mpsc;

use super::watch::{self, WatchUpdate};
use super::{Log, LogLevel};
use crate::formats::Origin;
use crate::formats::htpasswd::{self, Logins};
use crate::formats::kubernetes::manifest::ObjectId;
use crate::live::kubernetes::{Kubernetes, api_version, referenced_objects, to_manifest_object};

pub struct ClusterCache {
    updates: mpsc::UnboundedReceiver<KindUpdate>,
    users: CachedObjects,
    secrets: CachedObjects,
    config_maps: CachedObjects,
    /// The order in which the watch reported new users. Creation times are whole seconds, so they
    /// cannot tell which of two users came first.
    arrival_order: HashMap<ObjectId, usize>,
    /// How many new users the watch has reported.
    arrival_count: usize,
    log: Log,
}

#[derive(Clone, Copy, PartialEq)]
enum WatchedKind {
    User,
    Secret,
    ConfigMap,
}

/// An update from one of the watches.
struct KindUpdate {
    kind: WatchedKind,
    update: WatchUpdate,
}

/// The objects of one kind.
#[derive(Default)]
struct CachedObjects {
    /// This is `None` until the objects have been listed once.
    by_id: Option<BTreeMap<ObjectId, DynamicObject>>,
    watch_state: WatchState,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum WatchState {
    #[default]
    Starting,
    Watching,
    Failing,
}

impl WatchedKind {
    const ALL: [Self; 3] = [Self::User, Self::Secret, Self::ConfigMap];
    /// The kinds that an HtpasswdUser can refer to.
    const VALUE_STORES: [Self; 2] = [Self::Secret, Self::ConfigMap];

    fn name(self) -> &'static str {
        match self {
            Self::User => htpasswd::KIND,
            Self::Secret => "Secret",
            Self::ConfigMap => "ConfigMap",
        }
    }

    fn id_of(self, object: &DynamicObject) -> ObjectId {
        let kind = self.name();
        let namespace = object.namespace().unwrap_or_default();
        ObjectId::new(api_version(kind), kind, &namespace, &object.name_any())
    }

    /// The names of the objects of this kind that `user` refers to.
    fn names_referenced_by(self, user: &DynamicObject) -> impl Iterator<Item = &str> {
        let reference = if self == Self::Secret {
            "secretKeyRef"
        } else {
            "configMapKeyRef"
        };
        ["username", "password"]
            .into_iter()
            .filter_map(move |field| user.data["spec"][field][reference]["name"].as_str())
    }
}

impl CachedObjects {
    fn get(&self, id: &ObjectId) -> Option<&DynamicObject> {
        self.by_id.as_ref()?.get(id)
    }

    fn is_listed(&self) -> bool {
        self.by_id.is_some()
    }

    fn is_failing(&self) -> bool {
        self.watch_state == WatchState::Failing
    }
}

impl ClusterCache {
    /// Starts a watch for each kind.
    pub fn start(cluster: &Kubernetes, log: Log) -> Self {
        let (sender, updates) = mpsc::unbounded_channel();
        for kind in WatchedKind::ALL {
            let api = cluster.api(kind.name(), cluster.namespace.as_deref());
            let sender = sender.clone();
            let report = move |update| _ = sender.send(KindUpdate { kind, update });
            tokio::spawn(watch::run(api, report));
        }
        Self {
            updates,
            users: CachedObjects::default(),
            secrets: CachedObjects::default(),
            config_maps: CachedObjects::default(),
            arrival_order: HashMap::new(),
            arrival_count: 0,
            log,
        }
    }

    /// Whether the users have been listed, and the kinds that they refer to have been listed or
    /// refused.
    pub fn is_synced(&self) -> bool {
        if !self.users.is_listed() {
            return false;
        }
        self.referenced_kinds()
            .map(|kind| self.objects(kind))
            .all(|objects| objects.is_listed() || objects.is_failing())
    }

    /// Whether every change that affects the file is being reported.
    pub fn is_watching(&self) -> bool {
        let mut needed_kinds = self.referenced_kinds().chain([WatchedKind::User]);
        needed_kinds.all(|kind| self.objects(kind).watch_state == WatchState::Watching)
    }

    /// Applies updates until one comes that may change the file or the health.
    pub async fn wait_for_change(&mut self) {
        while let Some(KindUpdate { kind, update }) = self.updates.recv().await {
            if self.apply(kind, update) {
                return;
            }
        }
        std::future::pending().await
    }

    pub fn users(&self) -> impl Iterator<Item = (&ObjectId, &DynamicObject)> {
        self.users.by_id.iter().flatten()
    }

    pub fn has_user(&self, id: &ObjectId) -> bool {
        self.users.get(id).is_some()
    }

    /// The users, with the Secrets and ConfigMaps that they refer to. The oldest user comes first,
    /// so that a newer one cannot take over its username.
    pub fn logins(&self) -> Logins {
        let mut users: Vec<_> = self.users().collect();
        users.sort_by_cached_key(|(id, user)| {
            (user.creation_timestamp(), self.arrival_order.get(id))
        });

        let mut logins = Logins::default();
        for (_, user) in users {
            if let Ok(user) = to_manifest_object(htpasswd::KIND, user) {
                logins.add(&user, Origin::Found);
            }
        }
        let references = referenced_objects(&logins);
        for kind in WatchedKind::VALUE_STORES {
            self.add_value_stores(kind, &references, &mut logins);
        }
        logins
    }

    fn add_value_stores(&self, kind: WatchedKind, ids: &BTreeSet<ObjectId>, logins: &mut Logins) {
        let objects = self.objects(kind);
        // An object that was created after the watch failed is missing from the cache, yet exists.
        if !objects.is_listed() || objects.is_failing() {
            logins.unlisted_kinds.push(kind.name());
        }
        for id in ids {
            if let Some(object) = objects.get(id)
                && let Ok(store) = to_manifest_object(kind.name(), object)
            {
                logins.add(&store, Origin::Found);
            }
        }
    }

    /// The kinds that some user refers to. If no user needs a Secret, the sidecar can do without
    /// the permission to read any, and likewise for ConfigMaps.
    fn referenced_kinds(&self) -> impl Iterator<Item = WatchedKind> {
        WatchedKind::VALUE_STORES
            .into_iter()
            .filter(|kind| self.is_kind_referenced(*kind))
    }

    fn is_kind_referenced(&self, kind: WatchedKind) -> bool {
        self.users()
            .any(|(_, user)| kind.names_referenced_by(user).next().is_some())
    }

    fn objects(&self, kind: WatchedKind) -> &CachedObjects {
        match kind {
            WatchedKind::User => &self.users,
            WatchedKind::Secret => &self.secrets,
            WatchedKind::ConfigMap => &self.config_maps,
        }
    }

    fn objects_mut(&mut self, kind: WatchedKind) -> &mut CachedObjects {
        match kind {
            WatchedKind::User => &mut self.users,
            WatchedKind::Secret => &mut self.secrets,
            WatchedKind::ConfigMap => &mut self.config_maps,
        }
    }

    /// Returns whether the update may change the file or the health, as each `on_` method does.
    fn apply(&mut self, kind: WatchedKind, update: WatchUpdate) -> bool {
        match update {
            WatchUpdate::Listed(objects) => self.on_listed(kind, objects),
            WatchUpdate::Watching => self.on_watching(kind),
            WatchUpdate::Failed(error) => self.on_failed(kind, &error),
            WatchUpdate::Applied(object) => self.on_applied(kind, *object),
            WatchUpdate::Deleted(object) => self.on_deleted(kind, &object),
        }
    }

    fn on_listed(&mut self, kind: WatchedKind, objects: Vec<DynamicObject>) -> bool {
        let mut by_id = BTreeMap::new();
        for object in objects {
            by_id.insert(kind.id_of(&object), object);
        }
        self.objects_mut(kind).by_id = Some(by_id);
        true
    }

    fn on_watching(&mut self, kind: WatchedKind) -> bool {
        let previous = self.objects(kind).watch_state;
        self.objects_mut(kind).watch_state = WatchState::Watching;
        if previous == WatchState::Failing {
            (self.log)(LogLevel::Info, &format!("watching {}s again", kind.name()));
        }
        previous != WatchState::Watching
    }

    fn on_failed(&mut self, kind: WatchedKind, error: &anyhow::Error) -> bool {
        if self.objects(kind).is_failing() {
            return false;
        }
        self.objects_mut(kind).watch_state = WatchState::Failing;
        let message = format!(
            "cannot watch {}s, and will keep trying: {}",
            kind.name(),
            describe_error(error)
        );
        (self.log)(LogLevel::Warn, &message);
        true
    }

    fn on_applied(&mut self, kind: WatchedKind, object: DynamicObject) -> bool {
        let id = kind.id_of(&object);
        let uid = object.uid();
        let generation = object.metadata.generation;
        let by_id = self.objects_mut(kind).by_id.get_or_insert_default();
        let previous = by_id.insert(id.clone(), object);

        if kind == WatchedKind::User {
            match previous {
                // The sidecar's write of a status comes back as an update with the same generation.
                Some(old) if old.uid() == uid && old.metadata.generation == generation => {
                    return false;
                }
                Some(_) => {}
                None => {
                    self.arrival_count += 1;
                    self.arrival_order.insert(id.clone(), self.arrival_count);
                }
            }
        }
        self.log_change(&id);
        self.affects_logins(kind, &id)
    }

    fn on_deleted(&mut self, kind: WatchedKind, object: &DynamicObject) -> bool {
        let id = kind.id_of(object);
        let by_id = self.objects_mut(kind).by_id.get_or_insert_default();
        by_id.remove(&id);
        self.arrival_order.remove(&id);
        self.log_change(&id);
        self.affects_logins(kind, &id)
    }

    fn log_change(&self, id: &ObjectId) {
        (self.log)(LogLevel::Debug, &format!("{id} changed"));
    }

    /// Whether the object is a user, or a user refers to it.
    fn affects_logins(&self, kind: WatchedKind, id: &ObjectId) -> bool {
        if kind == WatchedKind::User {
            return true;
        }
        self.users()
            .filter(|(user_id, _)| user_id.namespace == id.namespace)
            .flat_map(|(_, user)| kind.names_referenced_by(user))
            .any(|name| name == id.name)
    }
}

/// The library's text for a refusal repeats the whole reply, so a shorter one is written here.
fn describe_error(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        Some(kube::Error::Api(status)) => format!("{} (HTTP {})", status.message, status.code),
        _ => format!("{error:#}"),
    }
}
