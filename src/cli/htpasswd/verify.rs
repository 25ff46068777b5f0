//! `shiftcheck htpasswd verify` runs the checks of htpasswd files, and reports as `check` does.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::non_empty_path;
use crate::checks;
use crate::cli::Status;
use crate::cli::output::Output;
use crate::cli::reporting::ReportOptions;
use crate::formats::htpasswd::{HtpasswdFile, Logins, ResolvedUsers, User};
use crate::project::logins_in;
use crate::source::{Field, paths};

#[derive(clap::Args)]
pub struct Args {
    /// htpasswd files, Secrets that hold one, and the HtpasswdUsers to compare them with [default:
    /// ., unless --file]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The htpasswd file, in place of those that are found
    #[arg(long, env = "HTPASSWD_FILE", value_name = "FILE")]
    file: Option<String>,
    /// Compare this user's hash with the password on the first line of standard input
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    #[command(flatten)]
    pub reporting: ReportOptions,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let logins = args.read_logins()?;
    let Some(first_file) = logins.tables.first() else {
        bail!("no htpasswd file was found; name it with --file")
    };
    let mut resolved = ResolvedUsers::of(&logins);
    if let Some(name) = &args.user {
        resolved.users.push(User {
            name: name.clone(),
            password: read_password_from_stdin()?.into(),
            origin: Field::new("standard input".to_owned(), first_file.at.clone()),
        });
    }

    let results = checks::run_on_logins(&logins, &resolved);
    let input_files: Vec<_> = logins.files().into_iter().map(PathBuf::from).collect();
    let no_flow_details = || Ok(Vec::new());
    args.reporting
        .write_reports(&results, no_flow_details, output, &input_files)
}

impl Args {
    /// The files and folders on the command line, including that of `--file`.
    pub fn named_inputs(&self) -> Vec<PathBuf> {
        let mut inputs = self.paths.clone();
        inputs.extend(non_empty_path(self.file.as_deref()));
        inputs
    }

    /// Reads the inputs. The htpasswd file is that of `--file`, or else those among the inputs,
    /// or else `./htpasswd`.
    fn read_logins(&self) -> Result<Logins> {
        let mut htpasswd_path = non_empty_path(self.file.as_deref());
        let mut logins = if self.paths.is_empty() && htpasswd_path.is_none() {
            logins_in(&[".".into()])?
        } else {
            logins_in(&self.paths)?
        };
        let default_path = PathBuf::from("htpasswd");
        if htpasswd_path.is_none() && logins.tables.is_empty() && default_path.is_file() {
            htpasswd_path = Some(default_path);
        }
        if let Some(path) = htpasswd_path {
            let file = paths::open(&paths::absolute(&path))?;
            logins.tables = vec![HtpasswdFile::of_file(&file).into()];
        }
        Ok(logins)
    }
}

fn read_password_from_stdin() -> Result<String> {
    let first_line = std::io::stdin().lines().next();
    let password = first_line.context("--user needs the password on standard input")??;
    Ok(password)
}
