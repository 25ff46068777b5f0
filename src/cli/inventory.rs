//! `shiftcheck inventory` prints an inventory as Ansible reads it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::output::Output;
use super::{Status, TextOrJson, stderr};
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
    format: Option<TextOrJson>,
}

pub fn run(args: &Args, output: &Output) -> Result<Status> {
    let inventory = read_inventory(&args.path)?;
    let status = report_unread_files(&inventory);

    // If some files could not be read, the hosts of the others are still worth printing.
    if status == Status::Passed || !inventory.hosts.is_empty() {
        let input_files: Vec<_> = inventory
            .files
            .iter()
            .map(|file| paths::absolute(file.as_ref()))
            .collect();
        let json = report::inventory::json(&inventory, args.show_secrets)?;
        output.write(&json, &input_files)?;
    }
    if !inventory.misreadings.is_empty() {
        stderr::print(
            "Ansible reads some of this differently from how it is written; `shiftcheck check` says \
             where",
        );
    }
    Ok(status)
}

fn read_inventory(path: &Path) -> Result<Inventory> {
    let source = Candidate::named(path);
    if source.path.is_dir() {
        Inventory::of_directory(&source.path, |_| true)
    } else {
        Inventory::with_variables_in(&source.open()?, source.cluster_folder())
    }
}

/// Prints an error for each file that is broken or encrypted. Any such file fails the run.
fn report_unread_files(inventory: &Inventory) -> Status {
    for unreadable in &inventory.faults {
        match unreadable {
            Unreadable::Malformed(malformed) => stderr::print(&malformed.to_string()),
            Unreadable::Limit(limit) => stderr::print(&limit.to_string()),
        }
    }
    for file in &inventory.encrypted_files {
        stderr::print(&format!(
            "{file} is encrypted, so its variables are left out"
        ));
    }
    if inventory.faults.is_empty() && inventory.encrypted_files.is_empty() {
        Status::Passed
    } else {
        Status::Failed
    }
}
