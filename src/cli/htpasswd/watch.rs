//! `shiftcheck htpasswd watch` keeps the htpasswd file current with a cluster's HtpasswdUsers.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::cluster_options::ClusterOptions;
use super::file_options::FileOptions;
use super::{included_files, non_empty_path};
use crate::cli::{Status, stderr};
use crate::formats::htpasswd::Hasher;
use crate::formats::kubernetes::manifest::ObjectId;
use crate::live::sidecar::{Log, LogLevel, Sidecar};
use crate::net::dns_name_fault;
use crate::project::logins_in;

#[derive(clap::Args)]
pub struct Args {
    /// Files or folders with further users, which are read once
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    file_options: FileOptions,
    #[command(flatten)]
    cluster_options: ClusterOptions,
    /// Accepted as on `generate`; a watch always reads the cluster
    #[arg(long, hide = true)]
    cluster: bool,
    /// Send SIGHUP to the process whose id is in this file, after each change
    #[arg(long, env = "PID_FILE", value_name = "FILE")]
    pid_file: Option<String>,
    /// Also keep the key `htpasswd` of this Secret current, as OpenShift needs
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = parse_secret_name)]
    secret: Option<ObjectId>,
    /// Answer HTTP probes here, with 200 while the file is current and has users
    #[arg(long, value_name = "ADDRESS:PORT")]
    health: Option<SocketAddr>,
    /// TRACE, DEBUG, INFO, WARN, ERROR, FATAL or PANIC
    #[arg(
        long,
        env = "LOG_LEVEL",
        value_name = "LEVEL",
        default_value = "INFO",
        value_parser = parse_level
    )]
    log_level: LogLevel,
}

pub fn run(args: &Args) -> Result<Status> {
    let path = args.file_options.path();
    let old_users = args.file_options.current_users()?;
    let logins_from_files = logins_in(&args.paths)?;
    let hashes_from_files = included_files::users(&args.paths, &logins_from_files, &path)?;
    crate::live::block_on(async {
        let sidecar = Sidecar {
            hasher: Hasher::new(args.file_options.cost, old_users.clone()),
            users: old_users,
            logins_from_files,
            hashes_from_files,
            cluster: args.cluster_options.connect().await?,
            file: path,
            mode: args.file_options.mode(),
            pid_file: non_empty_path(args.pid_file.as_deref()),
            secret: args.secret.clone(),
            health: args.health,
            log: log_to_stderr(args.log_level),
        };
        sidecar.run().await
    })?;
    Ok(Status::Passed)
}

/// A log that drops the lines below `lowest_level`.
fn log_to_stderr(lowest_level: LogLevel) -> Log {
    Arc::new(move |level, text: &str| {
        if level >= lowest_level {
            stderr::print(&format!("{}: {text}", log_prefix(level)));
        }
    })
}

fn log_prefix(level: LogLevel) -> &'static str {
    match level {
        LogLevel::Debug => "debug",
        LogLevel::Info => "info",
        LogLevel::Warn => "warn",
        LogLevel::Error => "error",
        LogLevel::Fatal => "fatal",
    }
}

fn parse_level(text: &str) -> Result<LogLevel, &'static str> {
    match text.to_ascii_uppercase().as_str() {
        "TRACE" | "DEBUG" => Ok(LogLevel::Debug),
        "INFO" | "" => Ok(LogLevel::Info),
        "WARN" | "WARNING" => Ok(LogLevel::Warn),
        "ERROR" => Ok(LogLevel::Error),
        "FATAL" | "PANIC" => Ok(LogLevel::Fatal),
        _ => Err("expected TRACE, DEBUG, INFO, WARN, ERROR, FATAL or PANIC"),
    }
}

/// Takes `NAMESPACE/NAME`.
fn parse_secret_name(text: &str) -> Result<ObjectId, &'static str> {
    if let Some((namespace, name)) = text.split_once('/')
        && dns_name_fault(namespace).is_none()
        && dns_name_fault(name).is_none()
    {
        return Ok(ObjectId::new("v1", "Secret", namespace, name));
    }
    Err("expected a Secret such as openshift-config/htpasswd")
}
