//! Keeps an htpasswd file, and optionally a Secret, current with a cluster's HtpasswdUsers.

mod cache;
mod health;
mod reconcile;
mod reload;
mod retention;
mod status;
mod watch;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until};

use super::kubernetes::Kubernetes;
use crate::formats::htpasswd::{Hasher, Hashes, Logins};
use crate::formats::kubernetes::manifest::ObjectId;
use crate::source::write::FileMode;
use cache::ClusterCache;
use reconcile::ReconcileState;
use status::StatusWriter;

/// How long changes are gathered, so that one write covers them all.
const BATCH_DELAY: Duration = Duration::from_millis(200);
/// How often the file and the Secret are put right if something else has changed them.
const REPAIR_INTERVAL: Duration = Duration::from_secs(5);
/// How long to wait before a failed write or request is tried again.
const RETRY_DELAY: Duration = Duration::from_millis(500);

/// How important a line of the log is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogLevel {
    Debug,
    Info,
    Warn,
    Error,
    /// Only the error that ends the process has this level, and it is always printed.
    Fatal,
}

/// Writes one line of the log.
pub type Log = Arc<dyn Fn(LogLevel, &str) + Send + Sync>;

pub struct Sidecar {
    pub cluster: Kubernetes,
    /// HtpasswdUsers from files. They take precedence over the cluster's.
    pub logins_from_files: Logins,
    /// Users from htpasswd files. The cluster's users take precedence over them.
    pub hashes_from_files: Hashes,
    /// The users that the file should hold. At the start, these are the users that it does hold.
    pub users: Hashes,
    pub hasher: Hasher,
    /// The htpasswd file to write.
    pub file: PathBuf,
    pub mode: FileMode,
    /// The file with the id of the process that gets SIGHUP after each change.
    pub pid_file: Option<PathBuf>,
    /// The Secret whose `htpasswd` key is also kept current.
    pub secret: Option<ObjectId>,
    /// Where to answer health probes.
    pub health: Option<SocketAddr>,
    pub log: Log,
}

impl Sidecar {
    /// Runs until SIGTERM or SIGINT.
    pub async fn run(mut self) -> Result<()> {
        let mut terminate = signal(SignalKind::terminate())?;
        let mut interrupt = signal(SignalKind::interrupt())?;
        let mut state = ReconcileState::default();
        if let Some(address) = self.health {
            health::serve(address, Arc::clone(&state.is_healthy)).await?;
        }

        tokio::select! {
            () = self.follow_cluster(&mut state) => {}
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        self.send_pending_reload(&mut state);
        self.log(LogLevel::Info, "stopped");
        Ok(())
    }

    /// Reconciles after each change in the cluster, and at regular intervals. It never returns.
    async fn follow_cluster(&mut self, state: &mut ReconcileState) {
        let mut cache = ClusterCache::start(&self.cluster, Arc::clone(&self.log));
        let mut statuses = StatusWriter::start(self.cluster.clone(), Arc::clone(&self.log));
        let mut repair_timer = interval(REPAIR_INTERVAL);
        repair_timer.set_missed_tick_behavior(MissedTickBehavior::Delay);

        let mut write_at = None;
        loop {
            // If another write is coming, the reload waits for it as long as it may.
            let reload_at = match state.pending_reload {
                Some(reload) if write_at.is_some() => Some(reload.deadline),
                Some(reload) => Some(reload.due),
                None => None,
            };
            tokio::select! {
                biased;
                () = wait_until(write_at) => {
                    write_at = None;
                    if cache.is_synced() {
                        let was_written = self.reconcile(&cache, &mut statuses, state).await;
                        if !was_written {
                            write_at = Some(Instant::now() + RETRY_DELAY);
                        }
                    }
                }
                () = cache.wait_for_change() => {
                    write_at.get_or_insert(Instant::now() + BATCH_DELAY);
                }
                () = wait_until(reload_at) => self.send_pending_reload(state),
                _ = repair_timer.tick() => {
                    state.users_in_secret = None;
                    write_at.get_or_insert(Instant::now());
                }
            }
        }
    }

    fn send_pending_reload(&self, state: &mut ReconcileState) {
        if state.pending_reload.take().is_none() {
            return;
        }
        let Some(pid_file) = &self.pid_file else {
            return;
        };
        match reload::send_sighup(pid_file) {
            Ok(pid) => self.log(LogLevel::Info, &format!("sent SIGHUP to process {pid}")),
            Err(error) => self.log(LogLevel::Warn, &format!("no signal was sent: {error:#}")),
        }
    }

    fn log(&self, level: LogLevel, message: &str) {
        (self.log)(level, message);
    }
}

/// Waits for ever if there is no `moment`.
async fn wait_until(moment: Option<Instant>) {
    match moment {
        Some(moment) => sleep_until(moment).await,
        None => std::future::pending().await,
    }
}
