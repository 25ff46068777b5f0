//! A copy of the cluster's users, Secrets and ConfigMaps, which outlasts broken watches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use kube::ResourceExt;
use kube::api::DynamicObject;
use tokio::sync::mpsc;

use super::watch::{self, Update};
use super::{Level, Log};
use crate::formats::htpasswd::{KIND, Logins};
use crate::formats::kubernetes::manifest::ObjectId;
use crate::live::kubernetes::{Kubernetes, object};

pub struct Mirror {
    updates: mpsc::UnboundedReceiver<(Kind, Update)>,
    users: Objects,
    secrets: Objects,
    config_maps: Objects,
    /// In which order the users were first seen. Creation times are whole seconds.
    arrivals: HashMap<ObjectId, usize>,
    seen: usize,
    log: Log,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    User,
    Secret,
    ConfigMap,
}

/// The objects of one kind.
#[derive(Default)]
struct Objects {
    /// `None` until they have been listed once.
    by_id: Option<BTreeMap<ObjectId, DynamicObject>>,
    connection: Connection,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Connection {
    #[default]
    Starting,
    Watching,
    Failing,
}

impl Kind {
    const REFERRED_TO: [Self; 2] = [Self::Secret, Self::ConfigMap];

    fn name(self) -> &'static str {
        match self {
            Self::User => KIND,
            Self::Secret => "Secret",
            Self::ConfigMap => "ConfigMap",
        }
    }

    fn id_of(self, found: &DynamicObject) -> ObjectId {
        let version = if self == Self::User {
            "flanga.io/v1"
        } else {
            "v1"
        };
        ObjectId::new(
            version,
            self.name(),
            &found.namespace().unwrap_or_default(),
            &found.name_any(),
        )
    }

    /// The names of the objects of this kind that `user` refers to.
    fn named_by(self, user: &DynamicObject) -> impl Iterator<Item = &str> {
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

impl Mirror {
    pub fn new(cluster: &Kubernetes, log: Log) -> Self {
        let (sender, updates) = mpsc::unbounded_channel();
        for kind in [Kind::User, Kind::Secret, Kind::ConfigMap] {
            let api = cluster.api(kind.name(), cluster.namespace.as_deref());
            let sender = sender.clone();
            tokio::spawn(watch::run(api, move |update| {
                _ = sender.send((kind, update))
            }));
        }
        Self {
            updates,
            users: Objects::default(),
            secrets: Objects::default(),
            config_maps: Objects::default(),
            arrivals: HashMap::new(),
            seen: 0,
            log,
        }
    }

    /// Whether the users have been listed, and what they refer to has been listed or refused.
    pub fn is_complete(&self) -> bool {
        let has_answered =
            |kind: &Objects| kind.by_id.is_some() || kind.connection == Connection::Failing;
        self.users.by_id.is_some()
            && self
                .needed_kinds()
                .all(|kind| has_answered(self.of_kind(kind)))
    }

    /// Whether every change that matters is being reported.
    pub fn is_current(&self) -> bool {
        self.needed_kinds()
            .chain([Kind::User])
            .all(|kind| self.of_kind(kind).connection == Connection::Watching)
    }

    /// Waits for an update that may change the file or the health.
    pub async fn change(&mut self) {
        while let Some((kind, update)) = self.updates.recv().await {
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
        self.users
            .by_id
            .as_ref()
            .is_some_and(|users| users.contains_key(id))
    }

    /// The oldest user first, so that nobody can take over a name.
    pub fn logins(&self) -> Logins {
        let mut users = Vec::from_iter(self.users());
        users.sort_by_cached_key(|(id, found)| (found.creation_timestamp(), self.arrivals.get(id)));
        let mut logins = Logins::default();
        users
            .iter()
            .filter_map(|(_, found)| object(KIND, found).ok())
            .for_each(|user| logins.add(&user, false));

        let wanted = BTreeSet::from_iter(
            logins
                .resources
                .iter()
                .flat_map(|resource| resource.references())
                .cloned(),
        );
        for kind in Kind::REFERRED_TO {
            let objects = self.of_kind(kind);
            // An object that was made since the connection failed is missing from the copy, and yet exists.
            if objects.by_id.is_none() || objects.connection == Connection::Failing {
                logins.unlisted_kinds.push(kind.name());
            }
            for found in wanted
                .iter()
                .filter_map(|id| objects.by_id.as_ref()?.get(id))
            {
                if let Ok(found) = object(kind.name(), found) {
                    logins.add(&found, false);
                }
            }
        }
        logins
    }

    /// Users who need no Secret can do without the right to read any, and likewise for ConfigMaps.
    fn needed_kinds(&self) -> impl Iterator<Item = Kind> {
        Kind::REFERRED_TO.into_iter().filter(|kind| {
            self.users()
                .any(|(_, user)| kind.named_by(user).next().is_some())
        })
    }

    fn of_kind(&self, kind: Kind) -> &Objects {
        match kind {
            Kind::User => &self.users,
            Kind::Secret => &self.secrets,
            Kind::ConfigMap => &self.config_maps,
        }
    }

    fn of_kind_mut(&mut self, kind: Kind) -> &mut Objects {
        match kind {
            Kind::User => &mut self.users,
            Kind::Secret => &mut self.secrets,
            Kind::ConfigMap => &mut self.config_maps,
        }
    }

    /// Returns whether the update may change the file or the health.
    fn apply(&mut self, kind: Kind, update: Update) -> bool {
        match update {
            Update::Listed(objects) => {
                self.of_kind_mut(kind).by_id = Some(
                    objects
                        .into_iter()
                        .map(|found| (kind.id_of(&found), found))
                        .collect(),
                );
                true
            }
            Update::Watching => {
                let before =
                    std::mem::replace(&mut self.of_kind_mut(kind).connection, Connection::Watching);
                if before == Connection::Failing {
                    (self.log)(Level::Info, &format!("watching {}s again", kind.name()));
                }
                before != Connection::Watching
            }
            Update::Failed(error) => {
                let before =
                    std::mem::replace(&mut self.of_kind_mut(kind).connection, Connection::Failing);
                if before != Connection::Failing {
                    (self.log)(
                        Level::Warn,
                        &format!(
                            "cannot watch {}s, and will keep trying: {}",
                            kind.name(),
                            describe(&error)
                        ),
                    );
                }
                before != Connection::Failing
            }
            Update::Applied(found) => self.insert(kind, *found),
            Update::Deleted(found) => {
                let id = kind.id_of(&found);
                self.of_kind_mut(kind)
                    .by_id
                    .get_or_insert_default()
                    .remove(&id);
                self.arrivals.remove(&id);
                self.matters(kind, &id)
            }
        }
    }

    fn insert(&mut self, kind: Kind, found: DynamicObject) -> bool {
        let id = kind.id_of(&found);
        let version = (found.uid(), found.metadata.generation);
        match self
            .of_kind_mut(kind)
            .by_id
            .get_or_insert_default()
            .insert(id.clone(), found)
        {
            // Our own write of a status comes back as an update.
            Some(old) if kind == Kind::User && (old.uid(), old.metadata.generation) == version => {
                return false;
            }
            None if kind == Kind::User => {
                self.seen += 1;
                self.arrivals.insert(id.clone(), self.seen);
            }
            _ => {}
        }
        self.matters(kind, &id)
    }

    /// Whether the object that changed is a user, or one refers to it.
    fn matters(&self, kind: Kind, changed: &ObjectId) -> bool {
        (self.log)(Level::Debug, &format!("{changed} changed"));
        let refers_to_it = |(id, user): (&ObjectId, &DynamicObject)| {
            id.namespace == changed.namespace
                && kind.named_by(user).any(|name| name == changed.name)
        };
        kind == Kind::User || self.users().any(refers_to_it)
    }
}

/// The client's own text for a refusal repeats the whole reply.
fn describe(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        Some(kube::Error::Api(status)) => format!("{} (HTTP {})", status.message, status.code),
        _ => format!("{error:#}"),
    }
}
