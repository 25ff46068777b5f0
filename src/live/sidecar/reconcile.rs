//! One pass of the sidecar: works out the users, writes the file and the Secret, and reports the
//! result in the log, the health probe and the users' statuses.

use std::collections::{BTreeSet, HashMap};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use super::cache::ClusterCache;
use super::reload::PendingReload;
use super::retention::Retention;
use super::status::StatusWriter;
use super::{LogLevel, Sidecar};
use crate::diagnostic::prose::{count, quote};
use crate::formats::htpasswd::{self, Hashes, HtpasswdFile, ResolvedUsers};
use crate::formats::kubernetes::manifest::ObjectId;
use crate::source::paths;
use crate::source::write::{self, FileMode};

/// What the sidecar remembers from one pass to the next.
#[derive(Default)]
pub struct ReconcileState {
    pub pending_reload: Option<PendingReload>,
    /// The users that the Secret is known to hold. If this is `None`, the next pass writes it.
    pub users_in_secret: Option<Hashes>,
    /// What the health probe reports.
    pub is_healthy: Arc<AtomicBool>,
    /// The problems of the last pass, so that each is logged only once.
    logged_problems: BTreeSet<LogLine>,
    /// The HtpasswdUser that had each username in the last pass.
    name_owners: HashMap<String, ObjectId>,
    retention: Retention,
    /// Whether the file has been brought up to date at least once.
    has_updated_file: bool,
    /// The file's permissions when it was last seen.
    last_file_mode: Option<u32>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LogLine {
    level: LogLevel,
    message: String,
}

impl Sidecar {
    /// Brings the file and the Secret up to date. Returns whether both were written.
    pub(super) async fn reconcile(
        &mut self,
        cache: &ClusterCache,
        statuses: &mut StatusWriter,
        state: &mut ReconcileState,
    ) -> bool {
        // Writing the Secret can take a while to fail, and the probe should not wait for that.
        if !cache.is_watching() {
            state.is_healthy.store(false, Ordering::Relaxed);
        }

        let resolved = self.resolve_users(cache, state);
        let write_result = self.update_file_and_secret(&resolved, state).await;
        let problems = self.list_problems(&resolved, &write_result, &state.retention);
        for problem in problems.difference(&state.logged_problems) {
            self.log(problem.level, &problem.message);
        }
        state.logged_problems = problems;

        let Ok(retained_names) = write_result else {
            state.is_healthy.store(false, Ordering::Relaxed);
            return false;
        };
        let is_healthy = retained_names.is_empty() && cache.is_watching() && !self.users.is_empty();
        state.is_healthy.store(is_healthy, Ordering::Relaxed);
        statuses.report(cache.users(), &resolved);
        true
    }

    fn resolve_users(&self, cache: &ClusterCache, state: &mut ReconcileState) -> ResolvedUsers {
        let mut logins = self.logins_from_files.clone();
        logins.extend(&cache.logins());
        let resolved = ResolvedUsers::with_previous_owners(&logins, &state.name_owners);
        state.name_owners.clone_from(&resolved.name_owners);
        state.retention.update(&resolved, |id| cache.has_user(id));
        resolved
    }

    /// Everything that is wrong after this pass.
    fn list_problems(
        &self,
        resolved: &ResolvedUsers,
        write_result: &Result<BTreeSet<String>>,
        retention: &Retention,
    ) -> BTreeSet<LogLine> {
        let mut problems = BTreeSet::new();
        let mut add = |level, message| problems.insert(LogLine { level, message });

        for problem in &resolved.problems {
            add(LogLevel::Warn, problem.message());
        }
        match write_result {
            Ok(retained_names) if retained_names.is_empty() => {}
            Ok(retained_names) => {
                add(LogLevel::Error, retention.explain(retained_names));
            }
            Err(error) => {
                add(LogLevel::Error, format!("{error:#}"));
            }
        }
        if self.users.is_empty() {
            let message = format!("{} has no users, so nobody can log in", self.file.display());
            add(LogLevel::Warn, message);
        }
        problems
    }

    /// Returns the names of the users who stay only because it is not certain that they should go.
    async fn update_file_and_secret(
        &mut self,
        resolved: &ResolvedUsers,
        state: &mut ReconcileState,
    ) -> Result<BTreeSet<String>> {
        let mut wanted = self.hashes_from_files.clone();
        wanted.extend(self.hash_passwords(resolved).await?);

        let mut retained = state.retention.retained_users(&self.users, &wanted);
        let mut file_users = retained.clone();
        file_users.extend(wanted.clone());
        self.update_file(file_users, state)?;

        if let Some(secret) = &self.secret {
            // A new pod starts with no file, so the Secret may have users that the file lacks.
            if state.retention.may_retain_users() {
                let stored = self.cluster.read_htpasswd_secret(secret).await?;
                retained.extend(state.retention.retained_users(&stored, &wanted));
            }
            let mut secret_users = retained.clone();
            secret_users.extend(wanted);
            if state.users_in_secret.as_ref() != Some(&secret_users) {
                let text = htpasswd::render(&secret_users);
                self.cluster.write_htpasswd_secret(secret, &text).await?;
                state.users_in_secret = Some(secret_users);
            }
        }
        Ok(retained.into_keys().collect())
    }

    /// Hashes on another thread, because bcrypt is slow and this thread answers the health probes.
    async fn hash_passwords(&mut self, resolved: &ResolvedUsers) -> Result<Hashes> {
        let mut hasher = std::mem::take(&mut self.hasher);
        let users = resolved.users.clone();
        let task = tokio::task::spawn_blocking(move || {
            let hashes = hasher.update(&users).cloned();
            (hasher, hashes)
        });
        let (hasher, hashes) = task.await?;
        self.hasher = hasher;
        hashes
    }

    fn update_file(&mut self, users: Hashes, state: &mut ReconcileState) -> Result<()> {
        let mode = self.mode_to_write(state);
        if self.needs_writing(&users, state) {
            let has_changed = write::replace(&self.file, htpasswd::render(&users), mode)?;
            if has_changed {
                self.log_write(&users, state);
                state.pending_reload = Some(PendingReload::after_write(state.pending_reload));
            }
        }
        for name in self.users.keys() {
            if !users.contains_key(name) {
                self.log(LogLevel::Info, &format!("removed {}", quote(name)));
            }
        }
        self.users = users;
        state.has_updated_file = true;
        Ok(())
    }

    fn log_write(&self, users: &Hashes, state: &ReconcileState) {
        let file = self.file.display();
        if state.has_updated_file && *users == self.users {
            let message =
                format!("something else changed or deleted {file}, so it was written again");
            self.log(LogLevel::Warn, &message);
        }
        let message = format!("wrote {} to {file}", count(users.len(), "user"));
        self.log(LogLevel::Info, &message);
    }

    fn needs_writing(&self, users: &Hashes, state: &ReconcileState) -> bool {
        if *users != self.users {
            return true;
        }
        if write::is_stream(&self.file) {
            return !state.has_updated_file;
        }
        if !state.retention.may_retain_users() || users.is_empty() {
            return true;
        }
        // While users may be retained, a file that already has these users is left alone, so that
        // it also keeps its order and its comments.
        match paths::open(&self.file) {
            Ok(file) => HtpasswdFile::of_file(&file).hashes() != *users,
            Err(_) => true,
        }
    }

    /// A deleted file comes back with the mode that it had, so that the web server can still read
    /// it.
    fn mode_to_write(&self, state: &mut ReconcileState) -> FileMode {
        if let Ok(metadata) = self.file.metadata() {
            state.last_file_mode = Some(metadata.mode() & 0o777);
            return self.mode;
        }
        match (self.mode, state.last_file_mode) {
            (FileMode::IfNew(_), Some(last_mode)) => FileMode::Always(last_mode),
            _ => self.mode,
        }
    }
}
