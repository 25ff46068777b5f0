//! `shiftcheck htpasswd`.

mod generate;
mod verify;
#[cfg(feature = "live")]
mod watch;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Status;
use super::output::Output;
use crate::htpasswd::{Hasher, MAX_COST, MIN_COST, Table};
use crate::source::paths;
use crate::source::write::{self, Mode};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build the file from HtpasswdUser resources, once
    Generate(generate::Args),
    /// Keep the file current with a cluster's HtpasswdUser resources
    #[cfg(feature = "live")]
    Watch(watch::Args),
    /// Find hashes, names and lines that OpenShift refuses, and hashes that do not match their passwords
    Verify(verify::Args),
}

pub fn run(command: &Command, output: &Output) -> Result<Status> {
    match command {
        _ if output.file().is_some() && !matches!(command, Command::Verify(_)) => {
            bail!("name the htpasswd file with --file; --output is for reports")
        }
        Command::Generate(args) => generate::run(args),
        #[cfg(feature = "live")]
        Command::Watch(args) => watch::run(args),
        Command::Verify(args) => verify::run(args, output),
    }
}

/// The file to write.
#[derive(clap::Args)]
struct Target {
    /// The htpasswd file [default: ./htpasswd]
    #[arg(long, env = "HTPASSWD_FILE", value_name = "FILE")]
    file: Option<String>,
    /// The bcrypt cost; when it is given, cheaper hashes are replaced [default: 10]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(i64::from(MIN_COST)..=i64::from(MAX_COST)))]
    cost: Option<u32>,
    /// The file's mode, in octal [default: 600 for a new file; an old one keeps its own]
    #[arg(long, value_parser = octal)]
    mode: Option<u32>,
}

/// The cluster to read.
#[cfg(feature = "live")]
#[derive(clap::Args)]
struct Connection {
    /// The kubeconfig to use [default: the pod's service account]
    #[arg(long, env = "KUBE_CONFIG", value_name = "FILE")]
    kubeconfig: Option<String>,
    /// Read this namespace only [default: all]
    #[arg(long, short)]
    namespace: Option<String>,
}

impl Target {
    fn path(&self) -> PathBuf {
        given(self.file.as_ref()).unwrap_or_else(|| "htpasswd".into())
    }

    fn mode(&self) -> Mode {
        self.mode.map_or(Mode::IfNew(write::PRIVATE), Mode::Always)
    }

    /// Starts from the hashes that the file has. One that is something else is not ours to replace.
    fn hasher(&self) -> Result<Hasher> {
        let path = paths::absolute(&self.path());
        if !paths::folder(&path).is_dir() {
            bail!("cannot write {}: its folder does not exist", self.path().display());
        }
        let old = path.is_file().then(|| paths::open(&path)).transpose()?;
        if old.as_ref().is_some_and(|old| {
            !old.text.trim().is_empty()
                && !Table::looks_like(old, true)
                && (old.text.contains(": ") || !old.text.contains(':'))
        }) {
            bail!("{} is not an htpasswd file; name another with --file, or remove it", self.path().display());
        }
        Ok(Hasher::new(self.cost, old.map_or_else(BTreeMap::new, |old| Table::of_file(&old).hashes())))
    }
}

#[cfg(feature = "live")]
impl Connection {
    async fn open(&self) -> Result<crate::live::kubernetes::Kubernetes> {
        let namespace = self.namespace.clone().filter(|name| !name.is_empty());
        crate::live::kubernetes::Kubernetes::connect(given(self.kubeconfig.as_ref()).as_deref(), namespace).await
    }
}

/// To the operator, a variable that is empty is not set.
fn given(path: Option<&String>) -> Option<PathBuf> {
    path.filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn octal(text: &str) -> Result<u32, &'static str> {
    u32::from_str_radix(text, 8).ok().filter(|&mode| mode <= 0o777).ok_or("expected a mode such as 640")
}
