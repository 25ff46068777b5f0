//! Plans the files that a cluster should be born with.

mod login;
mod ocp3;
pub mod plan;
mod proxy;

use std::path::Path;

use anyhow::{Result, bail};

pub use plan::{FileAction, ManifestPlan};

use crate::diagnostic::prose;
use crate::formats::kubernetes::install_dir::OWN_MARK;
use crate::project::{Cluster, Project};
use crate::source::paths;

impl<'a> ManifestPlan<'a> {
    pub fn of(project: &'a Project, dir: &'a Path, admins: &[String]) -> Result<Self> {
        match (project.subjects.as_slice(), project.installs.as_slice()) {
            ([subject], []) => Self::of_cluster(subject, dir, admins),
            ([], [install]) => ocp3::plan(install, Self::new(dir, None), admins),
            _ => bail!(
                "no install-config or inventory was found; name the file, or an install directory"
            ),
        }
    }

    fn of_cluster(subject: &'a Cluster, dir: &'a Path, admins: &[String]) -> Result<Self> {
        let mut plan = Self::new(dir, subject.directory.as_ref());
        let is_generated = plan.is_generated();
        // Its own remark says so, and better.
        plan.cured
            .extend((!is_generated).then_some("manifests-not-loaded"));
        login::add(&mut plan, &subject.logins, admins)?;
        proxy::add(&mut plan, &subject.cluster)?;
        crate::platform::azure::manifests::add(&mut plan, subject)?;
        crate::platform::gcp::manifests::add(&mut plan, subject)?;
        let is_left = |path: &&Path| {
            path.to_string_lossy().contains(OWN_MARK) && !plan.changes.contains_key(&dir.join(path))
        };
        let left = prose::and(
            plan.objects()
                .map(|(path, _)| path)
                .filter(is_left)
                .map(Path::display),
        );
        if !left.is_empty() {
            plan.remarks.push(format!(
                "warning: an earlier run wrote {left}, which still counts; delete what you no longer want"
            ));
        }
        if !is_generated {
            plan.remarks.push(format!("warning: {} is not an install directory, so the installer ignores these files unless they are copied into one after `openshift-install create manifests`", paths::name(dir)));
        }
        Ok(plan)
    }
}

/// `name` as part of a file's or an object's name. Names that differ stay different.
pub fn slug(name: &str) -> String {
    use sha1::{Digest, Sha1};
    let plain = String::from_iter(
        name.chars()
            .map(|c| {
                if c.is_ascii_alphanumeric() {
                    c.to_ascii_lowercase()
                } else {
                    '-'
                }
            })
            .take(40),
    );
    if plain == name && !plain.ends_with('-') {
        plain
    } else {
        format!("{plain}-{:.8}", format!("{:x}", Sha1::digest(name)))
    }
}
