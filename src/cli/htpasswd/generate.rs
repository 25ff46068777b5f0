//! `shiftcheck htpasswd generate`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::Target;
use crate::cli::Status;
use crate::cli::output::remark;
use crate::diagnostic::prose::{count, quote};
use crate::formats::htpasswd::{self, Effect, Hasher, Logins, ResolvedUsers};
use crate::project::logins_in;
use crate::source::write;

const POLL: Duration = Duration::from_millis(500);
const NO_USERS: &str =
    "no HtpasswdUser was found; name a file or folder that holds some, or pass --cluster";

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders with HtpasswdUsers, Secrets and ConfigMaps, htpasswd files to include, or `-` [default: ., unless --cluster]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
    /// Read the resources from Kubernetes
    #[cfg(feature = "live")]
    #[arg(long)]
    cluster: bool,
    #[cfg(feature = "live")]
    #[command(flatten)]
    connection: super::Connection,
    /// How long to wait for a Secret or ConfigMap that is missing, or for the API server
    #[arg(long, value_name = "SECONDS", default_value = "0", value_parser = crate::cli::seconds)]
    wait: Duration,
}

pub fn run(args: &Args) -> Result<Status> {
    let old_users = args.target.current_users()?;
    let logins = args.wait_for_logins()?;
    let mut users = args.target.users_of_named_files(&args.paths, &logins)?;
    if logins.resources.is_empty() && users.is_empty() {
        bail!(NO_USERS);
    }
    let resolved = ResolvedUsers::of(&logins);
    for problem in &resolved.problems {
        let severity = if problem.is_fatal() {
            "error"
        } else {
            "warning"
        };
        let place = if problem.at.file.name.is_empty() {
            String::new()
        } else {
            format!("{}: ", problem.at)
        };
        remark(&format!(
            "{severity}: {place}{}; {}",
            problem.message(),
            problem.help
        ));
    }
    let path = args.target.path();
    if resolved.problems.iter().any(|problem| problem.is_fatal()) {
        remark(&format!("{} was left as it is", path.display()));
        return Ok(Status::Findings);
    }

    // Where a resource and a named file have the same user, the resource's password counts.
    let known_hashes = users.clone().into_iter().chain(old_users.clone()).collect();
    users.extend(
        Hasher::new(args.target.cost, known_hashes)
            .update(&resolved.users)?
            .clone(),
    );
    if users.is_empty() && !old_users.is_empty() {
        bail!(
            "every user was left out, so {} was left as it is",
            path.display()
        );
    }
    let is_new = write::replace(&path, &htpasswd::render(&users), args.target.mode())?;
    for user in old_users.keys().filter(|user| !users.contains_key(*user)) {
        remark(&format!(
            "warning: removed {} from {}, as no input has that user now",
            quote(user),
            path.display()
        ));
    }
    remark(&format!(
        "{} {} {}",
        path.display(),
        if is_new { "now holds" } else { "already holds" },
        count(users.len(), "user")
    ));
    Ok(Status::Passed)
}

impl Args {
    /// Tries again until `--wait` is over, for as long as the fault is one that may pass.
    fn wait_for_logins(&self) -> Result<Logins> {
        let start = Instant::now();
        loop {
            let logins = self.logins();
            if start.elapsed() >= self.wait
                || logins
                    .as_ref()
                    .is_ok_and(|logins| !lacks_only_references(logins))
            {
                return logins;
            }
            std::thread::sleep(POLL);
        }
    }

    fn logins(&self) -> Result<Logins> {
        #[cfg(feature = "live")]
        if self.cluster {
            let mut logins = logins_in(&self.paths)?;
            logins.extend(&crate::live::block_on(async {
                self.connection.open().await?.logins().await
            })?);
            if logins.resources.is_empty() {
                bail!("the cluster has no HtpasswdUser where it was asked; check --namespace");
            }
            return Ok(logins);
        }
        let logins = if self.paths.is_empty() {
            logins_in(&[".".into()])
        } else {
            logins_in(&self.paths)
        }?;
        if !logins.has_users() && logins.missed_files().is_empty() {
            bail!(NO_USERS);
        }
        Ok(logins)
    }
}

/// Whether some users wait for a Secret or a ConfigMap, and none has a fault of another kind.
fn lacks_only_references(logins: &Logins) -> bool {
    let resolved = ResolvedUsers::of(logins);
    let mut fatal = resolved
        .problems
        .iter()
        .filter(|problem| problem.is_fatal())
        .peekable();
    fatal.peek().is_some() && fatal.all(|problem| problem.effect == Effect::Missing)
}
