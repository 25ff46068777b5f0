//! `shiftcheck htpasswd`.

mod generate;
mod verify;
#[cfg(feature = "live")]
mod watch;

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Status;
use super::output::{Output, remark};
use crate::formats::htpasswd::{
    self, Hashes, HtpasswdFile, Logins, MAX_COST, MIN_COST, NameFault, Scheme, SkippedFile,
};
use crate::project::Candidate;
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

    /// The users that the file has now. A file of another kind is not ours to replace.
    fn current_users(&self) -> Result<Hashes> {
        let path = paths::absolute(&self.path());
        if !paths::folder(&path).is_dir() {
            bail!(
                "cannot write {}: its folder does not exist",
                self.path().display()
            );
        }
        if !path.exists() || write::is_stream(&path) {
            return Ok(Hashes::new());
        }
        let file = paths::open(&path)?;
        if !HtpasswdFile::may_be_replaced(&file) {
            bail!(
                "{} is not an htpasswd file; name another with --file, or remove it",
                self.path().display()
            );
        }
        Ok(HtpasswdFile::of_file(&file).hashes())
    }

    /// The users of the htpasswd files among `inputs`, which were read as `logins`. One that was only found in a folder
    /// may be another program's, so it gives nobody a login.
    fn users_of_named_files(&self, inputs: &[PathBuf], logins: &Logins) -> Result<Hashes> {
        if inputs
            .iter()
            .any(|input| write::is_same_file(input, &self.path()))
        {
            bail!(
                "{} is both an input and the file to write; name a copy of it as the input",
                self.path().display()
            );
        }
        for file in logins.missed_files() {
            remark(&format!("{file}; {}", SkippedFile::HELP));
        }
        let mut named = Vec::new();
        for table in &logins.tables {
            let name = &table.at.file.name;
            if table.is_secret {
                remark(&format!(
                    "the users in the htpasswd Secret at {} are not included",
                    table.at
                ));
            } else if inputs
                .iter()
                .any(|input| Candidate::named(input).name() == *name)
            {
                refuse_bad_lines(table)?;
                named.push(&**table);
            } else if !write::is_same_file(name.as_ref(), &self.path()) {
                remark(&format!(
                    "the users of {name} are not included; name the file to include them"
                ));
            }
        }
        htpasswd::users_of_files(named)
    }
}

/// Copying such a line would give a login that never works, or put a plain password into the file.
fn refuse_bad_lines(table: &HtpasswdFile) -> Result<()> {
    let is_bad = |entry: &&htpasswd::HtpasswdLine| {
        !entry.user.starts_with('#')
            && (matches!(entry.hash.scheme(), Scheme::Plain | Scheme::Damaged)
                || matches!(NameFault::of(&entry.user), Some(NameFault::Unwritable(_))))
    };
    let bad_entries = table.entries.iter().filter(is_bad).map(|entry| &entry.at);
    match bad_entries
        .chain(table.strays.iter().map(|(_, at)| at))
        .next()
    {
        Some(at) => {
            bail!("{at}: this line is not a user and a hash; `shiftcheck htpasswd verify` says why")
        }
        None => Ok(()),
    }
}

#[cfg(feature = "live")]
impl Connection {
    async fn open(&self) -> Result<crate::live::kubernetes::Kubernetes> {
        let namespace = self.namespace.clone().filter(|name| !name.is_empty());
        crate::live::kubernetes::Kubernetes::connect(
            given(self.kubeconfig.as_ref()).as_deref(),
            namespace,
        )
        .await
    }
}

/// To the operator, a variable that is empty is not set.
fn given(path: Option<&String>) -> Option<PathBuf> {
    path.filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn octal(text: &str) -> Result<u32, &'static str> {
    u32::from_str_radix(text, 8)
        .ok()
        .filter(|&mode| mode <= 0o777)
        .ok_or("expected a mode such as 640")
}
