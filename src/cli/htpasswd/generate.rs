//! `shiftcheck htpasswd generate`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::Target;
use crate::cli::Status;
use crate::cli::output::remark;
use crate::htpasswd::{self, Effect, Logins, Roster};
use crate::prose::count;
use crate::source::write;
use crate::workspace::logins_in;

const POLL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders with HtpasswdUsers, Secrets and ConfigMaps, or `-` [default: ., unless --cluster]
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
    let (mut hasher, start) = (args.target.hasher()?, Instant::now());
    let may_mend = |roster: &Roster| {
        let mut fatal = roster.problems.iter().filter(|problem| problem.is_fatal()).peekable();
        fatal.peek().is_some() && fatal.all(|problem| problem.effect == Effect::Missing)
    };
    let roster = loop {
        let roster = args.logins().map(|logins| Roster::of(&logins));
        if start.elapsed() >= args.wait || !roster.as_ref().map_or(true, may_mend) {
            break roster?;
        }
        std::thread::sleep(POLL);
    };
    for problem in &roster.problems {
        let severity = if problem.is_fatal() { "error" } else { "warning" };
        let place = if problem.at.file.name.is_empty() { String::new() } else { format!("{}: ", problem.at) };
        remark(&format!("{severity}: {place}{}; {}", problem.message(), problem.help));
    }
    let path = args.target.path();
    if roster.problems.iter().any(|problem| problem.is_fatal()) {
        remark(&format!("{} was left as it is", path.display()));
        return Ok(Status::Findings);
    }
    let is_new = write::replace(&path, &htpasswd::render(hasher.update(&roster.users)?), args.target.mode())?;
    remark(&format!(
        "{} {} {}",
        path.display(),
        if is_new { "now holds" } else { "already holds" },
        count(roster.users.len(), "user")
    ));
    Ok(Status::Passed)
}

impl Args {
    fn logins(&self) -> Result<Logins> {
        #[cfg(feature = "live")]
        if self.cluster {
            let mut logins = logins_in(&self.paths)?;
            logins.extend(&crate::live::block_on(async { self.connection.open().await?.logins().await })?);
            if logins.resources.is_empty() {
                bail!("the cluster has no HtpasswdUser where it was asked; check --namespace");
            }
            return Ok(logins);
        }
        let logins = if self.paths.is_empty() { logins_in(&[".".into()]) } else { logins_in(&self.paths) }?;
        if logins.resources.is_empty() {
            bail!("no HtpasswdUser was found; name a file or folder that holds some, or pass --cluster");
        }
        Ok(logins)
    }
}
