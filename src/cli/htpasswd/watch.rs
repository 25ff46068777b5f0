//! `shiftcheck htpasswd watch`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::{Connection, Target, given};
use crate::cli::Status;
use crate::cli::output::remark;
use crate::formats::htpasswd::Hasher;
use crate::formats::kubernetes::manifest::ObjectId;
use crate::live::sidecar::{Level, Sidecar};
use crate::project::logins_in;

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders with further users, which are read once
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    connection: Connection,
    /// Accepted as on `generate`; a watch always reads the cluster
    #[arg(long, hide = true)]
    cluster: bool,
    /// Send SIGHUP to the process whose id is in this file, after each change
    #[arg(long, env = "PID_FILE", value_name = "FILE")]
    pid_file: Option<String>,
    /// Also keep the key `htpasswd` of this Secret current, as OpenShift needs
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = secret)]
    secret: Option<ObjectId>,
    /// Answer HTTP probes here, with 200 while the file is current and has users
    #[arg(long, value_name = "ADDRESS:PORT")]
    health: Option<SocketAddr>,
    /// TRACE, DEBUG, INFO, WARN, ERROR, FATAL or PANIC
    #[arg(long, env = "LOG_LEVEL", value_name = "LEVEL", default_value = "INFO", value_parser = level)]
    log_level: Level,
}

pub fn run(args: &Args) -> Result<Status> {
    let least = args.log_level;
    let log = Arc::new(move |level, text: &str| {
        if level >= least {
            remark(&format!("{}: {text}", format!("{level:?}").to_lowercase()));
        }
    });
    let old_users = args.target.current_users()?;
    let logins_from_files = logins_in(&args.paths)?;
    let hashes_from_files = args
        .target
        .users_of_named_files(&args.paths, &logins_from_files)?;
    crate::live::block_on(async {
        let sidecar = Sidecar {
            hasher: Hasher::new(args.target.cost, old_users.clone()),
            users: old_users,
            logins_from_files,
            hashes_from_files,
            cluster: args.connection.open().await?,
            file: args.target.path(),
            mode: args.target.mode(),
            pid_file: given(args.pid_file.as_ref()),
            secret: args.secret.clone(),
            health: args.health,
            log,
        };
        sidecar.run().await.map(|()| Status::Passed)
    })
}

fn level(text: &str) -> Result<Level, &'static str> {
    match text.to_ascii_uppercase().as_str() {
        "TRACE" | "DEBUG" => Ok(Level::Debug),
        "INFO" | "" => Ok(Level::Info),
        "WARN" | "WARNING" => Ok(Level::Warn),
        "ERROR" => Ok(Level::Error),
        "FATAL" | "PANIC" => Ok(Level::Fatal),
        _ => Err("expected TRACE, DEBUG, INFO, WARN, ERROR, FATAL or PANIC"),
    }
}

fn secret(text: &str) -> Result<ObjectId, &'static str> {
    let parts = text.split_once('/').filter(|(namespace, name)| {
        [namespace, name]
            .iter()
            .all(|part| crate::net::dns_name_fault(part).is_none())
    });
    parts
        .map(|(namespace, name)| ObjectId::new("v1", "Secret", namespace, name))
        .ok_or("expected a Secret such as openshift-config/htpasswd")
}
