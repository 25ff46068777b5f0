//! A copy of the cluster's users, Secrets and ConfigMaps, which outlasts broken watches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures::StreamExt;
use futures::stream::{BoxStream, SelectAll};
use kube::ResourceExt;
use kube::api::DynamicObject;
use kube::runtime::watcher::{self, Event};

use super::{Level, Log, RETRY};
use crate::htpasswd::{KIND, Logins};
use crate::live::kubernetes::{Kubernetes, object};
use crate::manifest::ObjectId;

const KINDS: [&str; 3] = [KIND, "Secret", "ConfigMap"];

type Objects = BTreeMap<ObjectId, DynamicObject>;

pub struct Mirror {
    events: SelectAll<BoxStream<'static, (usize, watcher::Result<Event<DynamicObject>>)>>,
    kinds: [Kind; 3],
    /// In which order the users were first seen. Creation times are whole seconds.
    arrivals: HashMap<ObjectId, usize>,
    seen: usize,
    log: Log,
}

#[derive(Default)]
struct Kind {
    /// `None` until they have been listed once.
    objects: Option<Objects>,
    /// A listing that is under way.
    incoming: Objects,
    is_failing: bool,
}

impl Mirror {
    pub fn new(cluster: &Kubernetes, log: Log) -> Self {
        let watch = |(number, kind)| {
            let events = watcher::watcher(cluster.api(kind, cluster.namespace.as_deref()), watcher::Config::default());
            events
                .then(move |event| async move {
                    if event.is_err() {
                        tokio::time::sleep(RETRY).await;
                    }
                    (number, event)
                })
                .boxed()
        };
        Self {
            events: KINDS.into_iter().enumerate().map(watch).collect(),
            kinds: Default::default(),
            arrivals: HashMap::new(),
            seen: 0,
            log,
        }
    }

    /// Until everything has been listed, a file would lack users who exist.
    pub fn is_complete(&self) -> bool {
        self.kinds.iter().all(|kind| kind.objects.is_some())
    }

    /// Waits for an event that may change the file.
    pub async fn change(&mut self) {
        while let Some((number, event)) = self.events.next().await {
            let matters = match event {
                Ok(event) => self.apply(number, event),
                Err(error) => self.fail(number, &error),
            };
            if matters {
                return;
            }
        }
        std::future::pending().await
    }

    fn apply(&mut self, number: usize, event: Event<DynamicObject>) -> bool {
        let id = |found: &DynamicObject| {
            ObjectId::new(
                if number == 0 { "flanga.io/v1" } else { "v1" },
                KINDS[number],
                &found.namespace().unwrap_or_default(),
                &found.name_any(),
            )
        };
        let kind = &mut self.kinds[number];
        // Each try at a listing starts with `Init`, whether or not the server is back.
        kind.is_failing &= matches!(event, Event::Init);
        let changed = match event {
            Event::Init => {
                kind.incoming.clear();
                return false;
            }
            Event::InitApply(found) => {
                kind.incoming.insert(id(&found), found);
                return false;
            }
            Event::InitDone => {
                kind.objects = Some(std::mem::take(&mut kind.incoming));
                return true;
            }
            Event::Apply(found) => {
                let (id, version) = (id(&found), (found.uid(), found.metadata.generation));
                let old = kind.objects.get_or_insert_default().insert(id.clone(), found);
                // Our own write of a status comes back as an event.
                if number == 0 && old.as_ref().is_some_and(|old| (old.uid(), old.metadata.generation) == version) {
                    return false;
                }
                if number == 0 && old.is_none() {
                    self.seen += 1;
                    self.arrivals.insert(id.clone(), self.seen);
                }
                id
            }
            Event::Delete(found) => {
                kind.objects.get_or_insert_default().remove(&id(&found));
                self.arrivals.remove(&id(&found));
                id(&found)
            }
        };
        (self.log)(Level::Debug, &format!("{changed} changed"));
        number == 0
            || self.users().any(|(user, found)| user.namespace == changed.namespace && names(found, &changed.name))
    }

    fn fail(&mut self, number: usize, error: &watcher::Error) -> bool {
        let kind = &mut self.kinds[number];
        if !std::mem::replace(&mut kind.is_failing, true) {
            (self.log)(Level::Warn, &format!("cannot watch {}s, and will keep trying: {error}", KINDS[number]));
        }
        // Users who need no Secret can do without the right to read any.
        let is_forbidden =
            matches!(error, watcher::Error::InitialListFailed(kube::Error::Api(status)) if status.code == 403);
        let does_without = is_forbidden && number > 0 && kind.objects.is_none() && self.kinds[0].objects.is_some();
        if does_without {
            self.kinds[number].objects = Some(Objects::new());
        }
        does_without
    }

    pub fn users(&self) -> impl Iterator<Item = (&ObjectId, &DynamicObject)> {
        self.kinds[0].objects.iter().flatten()
    }

    /// The oldest user first, so that nobody can take over a name.
    pub fn logins(&self) -> Logins {
        let (mut users, mut logins) = (Vec::from_iter(self.users()), Logins::default());
        users.sort_by_cached_key(|(id, found)| (found.creation_timestamp(), self.arrivals.get(id)));
        users.iter().filter_map(|(_, found)| object(KIND, found).ok()).for_each(|user| logins.add(&user, false));
        let wanted = BTreeSet::from_iter(logins.resources.iter().flat_map(|resource| resource.references()).cloned());
        let stores = wanted
            .iter()
            .filter_map(|id| object(&id.kind, self.kinds.iter().find_map(|kind| kind.objects.as_ref()?.get(id))?).ok());
        stores.for_each(|store| logins.add(&store, false));
        logins
    }
}

/// Whether `user` refers to something called `name`.
fn names(user: &DynamicObject, name: &str) -> bool {
    ["username", "password"].iter().any(|field| {
        ["secretKeyRef", "configMapKeyRef"].iter().any(|way| user.data["spec"][field][way]["name"] == name)
    })
}
