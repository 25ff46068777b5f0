//! The arguments that say which files to read, and the loading of those files.
//!
//! One bad input does not stop the others. It is reported on standard error, the command goes on
//! with the rest, and the exit code is 2.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Status, stderr};
use crate::cluster::method::Method;
use crate::cluster::product::WrittenRelease;
use crate::project::{LoadRequest, Project, without_choice};
use crate::source::{Overlay, Root};

#[derive(clap::Args)]
pub struct Inputs {
    /// Files, folders to search, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The OpenShift release to check against [default: from shiftcheck.yaml or the inventory, else
    /// the newest known]
    #[arg(long, value_name = "X.Y")]
    release: Option<WrittenRelease>,
    /// How the cluster is installed [default: from shiftcheck.yaml or the files beside the
    /// install-config, else installer]
    #[arg(long, value_name = "METHOD")]
    method: Option<Method>,
    /// Use this file, and search for no shiftcheck.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

/// What was read, and whether that was everything.
pub struct LoadedInputs {
    pub project: Project,
    /// [`Status::Failed`] if some input could not be read. Its error has been printed already.
    pub load_status: Status,
}

impl Inputs {
    /// The files and folders on the command line, including that of `--config`.
    pub fn named_paths(&self) -> Vec<PathBuf> {
        let paths = self.paths.iter().map(|path| without_choice(path));
        paths.chain(self.config.clone()).collect()
    }

    /// The files and folders to check, as they were typed.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// The top of the repository that holds the inputs, or else the working directory.
    pub fn root(&self) -> Root {
        let first = self.paths.first();
        first
            .and_then(|path| Root::of_repository(path))
            .unwrap_or_default()
    }

    pub fn load_request(&self) -> LoadRequest<'_> {
        LoadRequest {
            paths: &self.paths,
            config: self.config.as_deref(),
            release: self.release.map(|written| written.release),
            product: self.release.and_then(|written| written.product),
            method: self.method,
            destination: None,
            overlay: Overlay::NONE,
        }
    }

    /// Reads the inputs, and prints an error for each one that cannot be opened or recognised.
    /// A file that does not parse is no error here, because `check` reports it as a finding.
    pub fn load(&self) -> Result<LoadedInputs> {
        let project = Project::load(&self.load_request())?;
        let mut load_status = Status::Passed;
        for failure in &project.failures {
            stderr::print_error(failure);
            load_status = Status::Failed;
        }
        if project.is_empty() {
            bail!("nothing was checked");
        }
        Ok(LoadedInputs {
            project,
            load_status,
        })
    }

    /// Like [`Self::load`], but a file that does not parse is an error too. This is for the
    /// commands that have no findings in which to report it.
    pub fn load_reporting_parse_errors(&self) -> Result<LoadedInputs> {
        let LoadedInputs {
            project,
            mut load_status,
        } = self.load()?;
        for fault in project.parse_faults() {
            stderr::print(&fault.to_string());
            load_status = Status::Failed;
        }
        for file in project.unread_exports() {
            stderr::print(&format!("not used: {}", file.why));
        }
        if project.clusters.is_empty() {
            let unassigned = &project.unassigned;
            if !unassigned.hosts.is_empty() {
                for file in &project.unread_files {
                    stderr::print(&file.why);
                }
            }
            let has_other_inputs = !unassigned.exports.is_empty()
                || !unassigned.workloads.is_empty()
                || !unassigned.servers.is_empty();
            // The input that failed may have been the cluster that the others belong to.
            if !has_other_inputs || load_status == Status::Failed {
                bail!("no input could be read completely");
            }
        }
        Ok(LoadedInputs {
            project,
            load_status,
        })
    }

    /// Like [`Self::load_reporting_parse_errors`], but fails unless there is at least one cluster.
    pub fn load_requiring_cluster(&self) -> Result<LoadedInputs> {
        let loaded = self.load_reporting_parse_errors()?;
        if loaded.project.clusters.is_empty() {
            bail!(
                "no install-config or inventory was found; name the file, or a folder that holds it"
            );
        }
        Ok(loaded)
    }
}
