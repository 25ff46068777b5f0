//! Lists and watches one kind of object, for ever.
//!
//! kube's own watcher reconnects without a word when a connection goes silent, and the health probe has to know.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures::StreamExt;
use kube::api::{DynamicObject, ListParams, WatchEvent, WatchParams};
use kube::{Api, ResourceExt};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::RETRY;
use crate::live::kubeconfig::without_credentials;
use crate::live::kubernetes::in_time;

/// The server is asked to end each watch after this long, so a connection that stays silent for longer is dead.
const WATCH_SECONDS: u32 = 20;
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
const LONGEST_RETRY: Duration = Duration::from_secs(5);
const PAGE_SIZE: u32 = 500;
/// The server no longer has the changes since our version, which is routine.
const GONE: u16 = 410;

pub enum Update {
    /// These are all the objects that there are.
    Listed(Vec<DynamicObject>),
    /// From now on, every change is reported.
    Watching,
    Applied(Box<DynamicObject>),
    Deleted(Box<DynamicObject>),
    /// Changes may be missed until the next `Watching`.
    Failed(anyhow::Error),
}

pub async fn run(api: Api<DynamicObject>, report: impl Fn(Update)) -> Infallible {
    let mut pause = RETRY;
    loop {
        let start = Instant::now();
        if let Err(error) = list_and_watch(&api, &report).await {
            report(Update::Failed(error));
        }
        if start.elapsed() > LONGEST_RETRY {
            pause = RETRY;
        }
        sleep(pause).await;
        pause = LONGEST_RETRY.min(pause * 2);
    }
}

/// Returns once the objects have to be listed again.
async fn list_and_watch(api: &Api<DynamicObject>, report: &impl Fn(Update)) -> Result<()> {
    let (objects, mut version) = list(api).await?;
    report(Update::Listed(objects));
    let params = WatchParams::default().timeout(WATCH_SECONDS);
    loop {
        let start = Instant::now();
        let mut events = Box::pin(in_time(api.watch(&params, &version)).await?);
        report(Update::Watching);
        let silence = |_| {
            anyhow!(
                "the connection has been silent for {} s",
                LONGEST_SILENCE.as_secs()
            )
        };
        while let Some(event) = timeout(LONGEST_SILENCE, events.next())
            .await
            .map_err(silence)?
        {
            match event {
                Ok(WatchEvent::Added(object) | WatchEvent::Modified(object)) => {
                    version = object.resource_version().unwrap_or(version);
                    report(Update::Applied(object.into()));
                }
                Ok(WatchEvent::Deleted(object)) => {
                    version = object.resource_version().unwrap_or(version);
                    report(Update::Deleted(object.into()));
                }
                Ok(WatchEvent::Bookmark(bookmark)) => version = bookmark.metadata.resource_version,
                Ok(WatchEvent::Error(status)) if status.code == GONE => return Ok(()),
                Ok(WatchEvent::Error(status)) => return Err(kube::Error::Api(status).into()),
                Err(error) => return Err(without_credentials(error)),
            }
        }
        // A server that ends each watch at once must not be asked in a tight loop.
        sleep_until(start + RETRY).await;
    }
}

/// Every object, and the version from which to watch.
async fn list(api: &Api<DynamicObject>) -> Result<(Vec<DynamicObject>, String)> {
    let mut objects = Vec::new();
    let mut params = ListParams::default().limit(PAGE_SIZE);
    loop {
        let page = in_time(api.list(&params)).await?;
        objects.extend(page.items);
        match page.metadata.continue_.filter(|token| !token.is_empty()) {
            Some(token) => params = params.continue_token(&token),
            None => return Ok((objects, page.metadata.resource_version.unwrap_or_default())),
        }
    }
}
