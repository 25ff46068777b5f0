//! Keeps an htpasswd file current with a cluster.

mod health;
mod mirror;
mod status;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep_until};

use super::kubernetes::Kubernetes;
use crate::htpasswd::{self, Hasher, Logins, Roster};
use crate::manifest::ObjectId;
use crate::prose::count;
use crate::source::paths;
use crate::source::write::{self, Mode};
use mirror::Mirror;

/// How long changes are gathered for one write.
const GATHER: Duration = Duration::from_millis(200);
/// The signal waits for this much quiet, but no longer than the second in all.
const DEBOUNCE: Duration = Duration::from_secs(1);
const LONGEST_DEBOUNCE: Duration = Duration::from_secs(30);
const RETRY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
    /// Only what ends the process, which is always said.
    Fatal,
}

pub type Log = Arc<dyn Fn(Level, &str) + Send + Sync>;

pub struct Sidecar {
    pub cluster: Kubernetes,
    /// Users from files, who come before the cluster's.
    pub fixed: Logins,
    pub hasher: Hasher,
    pub file: PathBuf,
    pub mode: Mode,
    pub pid_file: Option<PathBuf>,
    pub secret: Option<ObjectId>,
    pub health: Option<std::net::SocketAddr>,
    pub log: Log,
}

/// A signal that is owed: when it is due, and when at the latest.
#[derive(Clone, Copy)]
struct Owed {
    due: Instant,
    latest: Instant,
}

#[derive(Default)]
struct State {
    owed: Option<Owed>,
    /// What is wrong just now, so that each thing is logged once.
    complaints: BTreeSet<(Level, String)>,
    stored: Option<String>,
    holders: std::collections::HashMap<String, ObjectId>,
    is_current: Arc<AtomicBool>,
}

impl Sidecar {
    /// Until SIGTERM or SIGINT.
    pub async fn run(mut self) -> Result<()> {
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let mut state = State::default();
        if let Some(address) = self.health {
            health::serve(address, Arc::clone(&state.is_current)).await?;
        }
        tokio::select! {
            () = self.follow(&mut state) => {}
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        self.signal(&mut state);
        (self.log)(Level::Info, "stopped");
        Ok(())
    }

    async fn follow(&mut self, state: &mut State) {
        let (mut mirror, statuses) = (
            Mirror::new(&self.cluster, Arc::clone(&self.log)),
            status::Writer::start(self.cluster.clone(), Arc::clone(&self.log)),
        );
        let mut write_at = None;
        loop {
            let signal_at = state.owed.map(|owed| if write_at.is_some() { owed.latest } else { owed.due });
            tokio::select! {
                biased;
                () = at(write_at) => {
                    let is_done = !mirror.is_complete() || self.reconcile(&mirror, &statuses, state).await;
                    write_at = (!is_done).then(|| Instant::now() + RETRY);
                }
                () = mirror.change() => write_at = write_at.or(Some(Instant::now() + GATHER)),
                () = at(signal_at) => self.signal(state),
            }
        }
    }

    /// Whether everything was written.
    async fn reconcile(&mut self, mirror: &Mirror, statuses: &status::Writer, state: &mut State) -> bool {
        let mut logins = self.fixed.clone();
        logins.extend(&mirror.logins());
        let roster = Roster::after(&logins, &state.holders);
        state.holders.clone_from(&roster.holders);
        let written = self.write(&roster, state).await;
        let problems = roster.problems.iter().map(|problem| (Level::Warn, problem.message()));
        let complaints = BTreeSet::from_iter(
            problems.chain(written.as_ref().err().map(|error| (Level::Error, format!("{error:#}")))),
        );
        complaints.difference(&state.complaints).for_each(|(level, text)| (self.log)(*level, text));
        state.complaints = complaints;
        state.is_current.store(written.is_ok(), Ordering::Relaxed);
        if written.is_ok() {
            statuses.report(mirror.users(), &roster);
        }
        written.is_ok()
    }

    async fn write(&mut self, roster: &Roster, state: &mut State) -> Result<()> {
        let (mut hasher, users) = (std::mem::take(&mut self.hasher), roster.users.clone());
        let (text, hasher) =
            tokio::task::spawn_blocking(move || (hasher.update(&users).map(htpasswd::render), hasher)).await?;
        self.hasher = hasher;
        let text = text?;
        if write::replace(&self.file, &text, self.mode)? {
            (self.log)(Level::Info, &format!("wrote {} to {}", count(roster.users.len(), "user"), self.file.display()));
            let latest = state.owed.map_or(Instant::now() + LONGEST_DEBOUNCE, |owed| owed.latest);
            state.owed = Some(Owed { due: latest.min(Instant::now() + DEBOUNCE), latest });
        }
        if let Some(secret) = self.secret.as_ref().filter(|_| state.stored.as_ref() != Some(&text)) {
            self.cluster.store(secret, &text).await?;
            state.stored = Some(text);
        }
        Ok(())
    }

    fn signal(&self, state: &mut State) {
        match state.owed.take().and(self.pid_file.as_deref()).map(hang_up) {
            Some(Ok(pid)) => (self.log)(Level::Info, &format!("sent SIGHUP to process {pid}")),
            Some(Err(error)) => (self.log)(Level::Warn, &format!("no signal was sent: {error:#}")),
            None => {}
        }
    }
}

fn hang_up(pid_file: &Path) -> Result<i32> {
    let number = paths::open(pid_file)?.text.trim().parse().ok();
    // Zero and less would reach whole groups of processes.
    let pid = number
        .filter(|&number| number > 0)
        .and_then(Pid::from_raw)
        .with_context(|| format!("{} holds no process id", pid_file.display()))?;
    kill_process(pid, Signal::HUP)
        .context("the process is gone or is another user's; a pod needs `shareProcessNamespace: true`")?;
    Ok(pid.as_raw_pid())
}

async fn at(moment: Option<Instant>) {
    match moment {
        Some(moment) => sleep_until(moment).await,
        None => std::future::pending().await,
    }
}
