//! `shiftcheck inventory`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::output::{self, Output};
use super::{Format, Status};
use crate::formats::inventory::Inventory;
use crate::output::report;
use crate::project::Candidate;
use crate::source::{Unreadable, paths};

#[derive(clap::Args)]
pub struct Args {
    /// An inventory file or directory, or `-` for standard input
    pub path: PathBuf,
    /// Print passwords, keys and hashes
    #[arg(long)]
    show_secrets: bool,
    /// Accepted as on the other commands; the result is JSON either way
    #[arg(long, hide = true)]
    format: Option<Format>,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let source = Candidate::named(&args.path);
    let inventory = match source.path.is_dir() {
        true => Inventory::of_directory(&source.path, |_| true)?,
        false => Inventory::beside(&source.open()?, source.cluster_folder())?,
    };
    let faults = inventory.faults.iter().map(|fault| match fault {
        Unreadable::Malformed(fault) => anyhow!("{fault}"),
        Unreadable::Limit(limit) => anyhow!("{limit}"),
    });
    let sealed = inventory
        .sealed
        .iter()
        .map(|file| anyhow!("{file} is encrypted, so its variables are left out"));
    let status = faults
        .chain(sealed)
        .map(|fault| output::complain(&fault))
        .max()
        .unwrap_or(Status::Passed);
    if status == Status::Passed || !inventory.hosts.is_empty() {
        let used = Vec::from_iter(
            inventory
                .files
                .iter()
                .map(|file| paths::absolute(file.as_ref())),
        );
        output.write(
            &report::inventory::json(&inventory, args.show_secrets)?,
            &used,
        )?;
    }
    if !inventory.misreadings.is_empty() {
        output::remark(
            "Ansible reads some of this otherwise than it is written; `shiftcheck check` says where",
        );
    }
    Ok(status)
}
