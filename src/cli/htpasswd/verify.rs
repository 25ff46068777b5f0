//! `shiftcheck htpasswd verify`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::checks;
use crate::cli::Status;
use crate::cli::output::Output;
use crate::cli::reporting::Reporting;
use crate::formats::htpasswd::{HtpasswdFile, ResolvedUsers, User};
use crate::project::logins_in;
use crate::source::{Field, paths};

#[derive(clap::Args)]
pub struct Args {
    /// htpasswd files, Secrets that hold one, and the HtpasswdUsers to compare them with [default: ., unless --file]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The htpasswd file, in place of those that are found
    #[arg(long, env = "HTPASSWD_FILE", value_name = "FILE")]
    file: Option<String>,
    /// Compare this user's hash with the password on the first line of standard input
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    #[command(flatten)]
    pub reporting: Reporting,
}

impl Args {
    pub fn named_inputs(&self) -> Vec<PathBuf> {
        self.paths
            .iter()
            .cloned()
            .chain(super::given(self.file.as_ref()))
            .collect()
    }
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let file = super::given(args.file.as_ref());
    let mut logins = if args.paths.is_empty() && file.is_none() {
        logins_in(&[".".into()])
    } else {
        logins_in(&args.paths)
    }?;
    let default = PathBuf::from("htpasswd");
    if let Some(path) =
        file.or_else(|| (logins.tables.is_empty() && default.is_file()).then_some(default))
    {
        logins.tables = vec![HtpasswdFile::of_file(&paths::open(&paths::absolute(&path))?).into()];
    }
    let Some(table) = logins.tables.first() else {
        bail!("no htpasswd file was found; name it with --file")
    };
    let mut resolved = ResolvedUsers::of(&logins);
    if let Some(name) = &args.user {
        let password = std::io::stdin()
            .lines()
            .next()
            .context("--user needs the password on standard input")??;
        resolved.users.push(User {
            name: name.clone(),
            password: password.into(),
            origin: Field::new("standard input".to_owned(), table.at.clone()),
        });
    }
    let used = Vec::from_iter(logins.files().into_iter().map(PathBuf::from));
    args.reporting.deliver(
        &checks::run_on_logins(&logins, &resolved),
        || Ok(Vec::new()),
        output,
        &used,
    )
}
