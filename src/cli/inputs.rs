//! The arguments that say what to read.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};

use super::{Status, output};
use crate::cluster::release::Release;
use crate::project::{LoadRequest, Project};

#[derive(clap::Args)]
pub struct Inputs {
    /// Files, folders to search, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The OpenShift release to check against [default: from shiftcheck.yaml or the inventory, else the newest known]
    #[arg(long, value_name = "X.Y")]
    release: Option<Release>,
    /// Use this file, and search for no shiftcheck.yaml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Inputs {
    pub fn named(&self) -> Vec<PathBuf> {
        self.paths.iter().chain(&self.config).cloned().collect()
    }

    pub fn request(&self) -> LoadRequest<'_> {
        LoadRequest {
            paths: &self.paths,
            config: self.config.as_deref(),
            release: self.release,
            destination: None,
        }
    }

    /// Reports each input that could not be read, which fails the run without stopping it.
    pub fn load(&self) -> Result<(Project, Status)> {
        let project = Project::load(&self.request())?;
        let status = project
            .failures
            .iter()
            .map(output::complain)
            .max()
            .unwrap_or(Status::Passed);
        if project.is_empty() {
            bail!("nothing was checked");
        }
        Ok((project, status))
    }

    /// For the commands that make no findings, to which a file that does not parse is one more failure.
    pub fn load_sound(&self) -> Result<(Project, Status)> {
        let (project, mut status) = self.load()?;
        for broken in &project.malformed {
            status = output::complain(&anyhow!("{}", broken.fault));
        }
        if project.clusters.is_empty()
            && ((project.unassigned.exports.is_empty() && project.unassigned.workloads.is_empty())
                || status == Status::Failed)
        {
            bail!("nothing could be read whole");
        }
        Ok((project, status))
    }

    /// For those of them that need a cluster.
    pub fn load_whole(&self) -> Result<(Project, Status)> {
        let (project, status) = self.load_sound()?;
        if project.clusters.is_empty() {
            bail!(
                "no install-config or inventory was found; name the file, or a folder that holds it"
            );
        }
        Ok((project, status))
    }
}
