//! Lists and watches one kind of object, for ever.
//!
//! The watcher of the `kube` library is not used. It reconnects without notice when a connection
//! goes silent, and the health probe has to know about that.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Result, bail};
use futures::{Stream, StreamExt};
use kube::api::{DynamicObject, ListParams, WatchEvent, WatchParams};
use kube::{Api, ResourceExt};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::RETRY_DELAY;
use crate::live::kubeconfig::without_credentials;
use crate::live::kubernetes::with_timeout;

/// The server is asked to end each watch after this long.
const WATCH_SECONDS: u32 = 20;
/// A connection that stays silent for well over `WATCH_SECONDS` is dead.
const MAX_SILENCE: Duration = Duration::from_secs(30);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(5);
const PAGE_SIZE: u32 = 500;
/// The server no longer has the changes since the requested resource version, which is routine.
const HTTP_GONE: u16 = 410;

pub enum WatchUpdate {
    /// These are all the objects that there are.
    Listed(Vec<DynamicObject>),
    /// From here on, every change is reported.
    Watching,
    /// The object was added or modified.
    Applied(Box<DynamicObject>),
    Deleted(Box<DynamicObject>),
    /// Changes may be missed until the next `Watching`.
    Failed(anyhow::Error),
}

pub async fn run(api: Api<DynamicObject>, report: impl Fn(WatchUpdate)) -> Infallible {
    let mut delay = RETRY_DELAY;
    loop {
        let started_at = Instant::now();
        if let Err(error) = list_and_watch(&api, &report).await {
            report(WatchUpdate::Failed(error));
        }
        // The delay doubles only while the attempts end quickly.
        if started_at.elapsed() > MAX_RETRY_DELAY {
            delay = RETRY_DELAY;
        }
        sleep(delay).await;
        delay = MAX_RETRY_DELAY.min(delay * 2);
    }
}

/// Returns once the objects have to be listed again.
async fn list_and_watch(api: &Api<DynamicObject>, report: &impl Fn(WatchUpdate)) -> Result<()> {
    let listing = list_all_pages(api).await?;
    report(WatchUpdate::Listed(listing.objects));

    let mut resource_version = listing.resource_version;
    let params = WatchParams::default().timeout(WATCH_SECONDS);
    loop {
        let started_at = Instant::now();
        let mut events = Box::pin(with_timeout(api.watch(&params, &resource_version)).await?);
        report(WatchUpdate::Watching);
        while let Some(event) = next_event(&mut events).await? {
            match event {
                WatchEvent::Added(object) | WatchEvent::Modified(object) => {
                    resource_version = object.resource_version().unwrap_or(resource_version);
                    report(WatchUpdate::Applied(Box::new(object)));
                }
                WatchEvent::Deleted(object) => {
                    resource_version = object.resource_version().unwrap_or(resource_version);
                    report(WatchUpdate::Deleted(Box::new(object)));
                }
                WatchEvent::Bookmark(bookmark) => {
                    resource_version = bookmark.metadata.resource_version;
                }
                WatchEvent::Error(status) if status.code == HTTP_GONE => return Ok(()),
                WatchEvent::Error(status) => return Err(kube::Error::Api(status).into()),
            }
        }
        // A server that ends each watch at once must not be asked in a tight loop.
        sleep_until(started_at + RETRY_DELAY).await;
    }
}

/// Returns `None` when the server ends the watch.
async fn next_event<Event>(
    events: &mut (impl Stream<Item = kube::Result<Event>> + Unpin),
) -> Result<Option<Event>> {
    let Ok(event) = timeout(MAX_SILENCE, events.next()).await else {
        bail!(
            "the connection has been silent for {} s",
            MAX_SILENCE.as_secs()
        );
    };
    event.transpose().map_err(without_credentials)
}

/// Every object of one kind.
struct ObjectListing {
    objects: Vec<DynamicObject>,
    /// The version from which to watch for changes.
    resource_version: String,
}

async fn list_all_pages(api: &Api<DynamicObject>) -> Result<ObjectListing> {
    let mut objects = Vec::new();
    let mut params = ListParams::default().limit(PAGE_SIZE);
    loop {
        let page = with_timeout(api.list(&params)).await?;
        objects.extend(page.items);

        let continue_token = page.metadata.continue_.unwrap_or_default();
        if continue_token.is_empty() {
            return Ok(ObjectListing {
                objects,
                resource_version: page.metadata.resource_version.unwrap_or_default(),
            });
        }
        params = params.continue_token(&continue_token);
    }
}
