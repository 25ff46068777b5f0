//! Keeps an htpasswd file current with a cluster.

mod health;
mod mirror;
mod retention;
mod status;
mod watch;

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until};

use super::kubernetes::Kubernetes;
use crate::diagnostic::prose::{count, quote};
use crate::formats::htpasswd::{self, Hasher, Hashes, HtpasswdFile, Logins, ResolvedUsers};
use crate::formats::kubernetes::manifest::ObjectId;
use crate::source::paths;
use crate::source::write::{self, Mode};
use mirror::Mirror;
use retention::Retention;

/// How long changes are gathered for one write.
const GATHER: Duration = Duration::from_millis(200);
/// The signal waits for this much quiet, but no longer than the second in all.
const DEBOUNCE: Duration = Duration::from_secs(1);
const LONGEST_DEBOUNCE: Duration = Duration::from_secs(30);
/// How often the file and the Secret are put right if something else has changed them.
const REPAIR: Duration = Duration::from_secs(5);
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
    pub logins_from_files: Logins,
    /// Users from htpasswd files, who come after the cluster's.
    pub hashes_from_files: Hashes,
    /// What the file should hold. At the start, that is what it does hold.
    pub users: Hashes,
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
    /// What the Secret is known to hold.
    stored: Option<Hashes>,
    holders: std::collections::HashMap<String, ObjectId>,
    retention: Retention,
    /// Whether the file has been brought up to date once.
    has_written: bool,
    /// The file's permissions when it was last seen.
    last_mode: Option<u32>,
    is_healthy: Arc<AtomicBool>,
}

impl Sidecar {
    /// Until SIGTERM or SIGINT.
    pub async fn run(mut self) -> Result<()> {
        let (mut terminate, mut interrupt) = (
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
        );
        let mut state = State::default();
        if let Some(address) = self.health {
            health::serve(address, Arc::clone(&state.is_healthy)).await?;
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
        let mut mirror = Mirror::new(&self.cluster, Arc::clone(&self.log));
        let statuses = status::Writer::start(self.cluster.clone(), Arc::clone(&self.log));
        let mut repairs = interval(REPAIR);
        repairs.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut write_at = None;
        loop {
            let signal_at = state.owed.map(|owed| {
                if write_at.is_some() {
                    owed.latest
                } else {
                    owed.due
                }
            });
            tokio::select! {
                biased;
                () = at(write_at) => {
                    let is_done = !mirror.is_complete() || self.reconcile(&mirror, &statuses, state).await;
                    write_at = (!is_done).then(|| Instant::now() + RETRY);
                }
                () = mirror.change() => write_at = write_at.or(Some(Instant::now() + GATHER)),
                () = at(signal_at) => self.signal(state),
                _ = repairs.tick() => {
                    state.stored = None;
                    write_at = write_at.or(Some(Instant::now()));
                }
            }
        }
    }

    /// Brings the file and the Secret up to date. Returns whether both were written.
    async fn reconcile(
        &mut self,
        mirror: &Mirror,
        statuses: &status::Writer,
        state: &mut State,
    ) -> bool {
        // Writing the Secret can take a while to fail, and the probe should not wait for that.
        state
            .is_healthy
            .fetch_and(mirror.is_current(), Ordering::Relaxed);
        let mut logins = self.logins_from_files.clone();
        logins.extend(&mirror.logins());
        let resolved = ResolvedUsers::after(&logins, &state.holders);
        state.holders.clone_from(&resolved.holders);
        state
            .retention
            .update(&resolved, |resource| mirror.has_user(resource));

        let written = self.update_file_and_secret(&resolved, state).await;
        let mut complaints = BTreeSet::from_iter(
            resolved
                .problems
                .iter()
                .map(|problem| (Level::Warn, problem.message())),
        );
        match &written {
            Ok(retained) if retained.is_empty() => {}
            Ok(retained) => {
                complaints.insert((Level::Error, state.retention.explain(retained)));
            }
            Err(error) => {
                complaints.insert((Level::Error, format!("{error:#}")));
            }
        }
        if self.users.is_empty() {
            complaints.insert((
                Level::Warn,
                format!("{} has no users, so nobody can log in", self.file.display()),
            ));
        }
        complaints
            .difference(&state.complaints)
            .for_each(|(level, text)| (self.log)(*level, text));
        state.complaints = complaints;

        let is_exact = written.as_ref().is_ok_and(BTreeSet::is_empty);
        state.is_healthy.store(
            is_exact && mirror.is_current() && !self.users.is_empty(),
            Ordering::Relaxed,
        );
        if written.is_ok() {
            statuses.report(mirror.users(), &resolved);
        }
        written.is_ok()
    }

    /// Returns the users who stay only because it is not certain that they should go.
    async fn update_file_and_secret(
        &mut self,
        resolved: &ResolvedUsers,
        state: &mut State,
    ) -> Result<BTreeSet<String>> {
        let mut wanted = self.hashes_from_files.clone();
        wanted.extend(self.hash(resolved).await?);

        let mut retained = state.retention.retained(&self.users, &wanted);
        self.update_file(
            retained.clone().into_iter().chain(wanted.clone()).collect(),
            state,
        )?;

        if let Some(secret) = &self.secret {
            // A new pod starts with no file, so the Secret may have users of whom the file knows nothing.
            if state.retention.is_in_doubt() {
                retained.extend(
                    state
                        .retention
                        .retained(&self.cluster.stored_users(secret).await?, &wanted),
                );
            }
            let users: Hashes = retained.clone().into_iter().chain(wanted).collect();
            if state.stored.as_ref() != Some(&users) {
                self.cluster
                    .store(secret, &htpasswd::render(&users))
                    .await?;
                state.stored = Some(users);
            }
        }
        Ok(retained.into_keys().collect())
    }

    /// bcrypt is slow, and the probes are answered on this thread.
    async fn hash(&mut self, resolved: &ResolvedUsers) -> Result<Hashes> {
        let mut hasher = std::mem::take(&mut self.hasher);
        let users = resolved.users.clone();
        let (hashes, hasher) =
            tokio::task::spawn_blocking(move || (hasher.update(&users).cloned(), hasher)).await?;
        self.hasher = hasher;
        hashes
    }

    fn update_file(&mut self, users: Hashes, state: &mut State) -> Result<()> {
        let is_unchanged = users == self.users;
        let mode = self.mode_to_write(state);
        if self.needs_writing(&users, state)
            && write::replace(&self.file, &htpasswd::render(&users), mode)?
        {
            let file = self.file.display();
            if is_unchanged && state.has_written {
                (self.log)(
                    Level::Warn,
                    &format!("something else changed or deleted {file}, so it was written again"),
                );
            }
            (self.log)(
                Level::Info,
                &format!("wrote {} to {file}", count(users.len(), "user")),
            );
            let latest = state
                .owed
                .map_or(Instant::now() + LONGEST_DEBOUNCE, |owed| owed.latest);
            state.owed = Some(Owed {
                due: latest.min(Instant::now() + DEBOUNCE),
                latest,
            });
        }
        for removed in self.users.keys().filter(|name| !users.contains_key(*name)) {
            (self.log)(Level::Info, &format!("removed {}", quote(removed)));
        }
        self.users = users;
        state.has_written = true;
        Ok(())
    }

    fn needs_writing(&self, users: &Hashes, state: &State) -> bool {
        if *users != self.users {
            return true;
        }
        if write::is_stream(&self.file) {
            return !state.has_written;
        }
        if !state.retention.is_in_doubt() || users.is_empty() {
            return true;
        }
        // While in doubt, a file that has these users also keeps its order and its comments.
        !paths::open(&self.file).is_ok_and(|file| HtpasswdFile::of_file(&file).hashes() == *users)
    }

    /// A deleted file comes back with the mode that it had, so that the web server can still read it.
    fn mode_to_write(&self, state: &mut State) -> Mode {
        if let Ok(file) = self.file.metadata() {
            state.last_mode = Some(file.mode() & 0o777);
            return self.mode;
        }
        match (self.mode, state.last_mode) {
            (Mode::IfNew(_), Some(last_mode)) => Mode::Always(last_mode),
            _ => self.mode,
        }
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
    kill_process(pid, Signal::HUP).context(
        "the process is gone or is another user's; a pod needs `shareProcessNamespace: true`",
    )?;
    Ok(pid.as_raw_pid())
}

async fn at(moment: Option<Instant>) {
    match moment {
        Some(moment) => sleep_until(moment).await,
        None => std::future::pending().await,
    }
}
