//! Plans the files that a cluster should be born with.

mod login;
mod ocp3;
pub mod plan;
mod proxy;

use std::path::Path;

use anyhow::{Result, bail};

pub use plan::{FileAction, ManifestPlan};

use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::prose;
use crate::formats::kubernetes::install_dir::OWN_MARK;
use crate::platform;
use crate::project::{Cluster, Plan, Project};
use crate::source::paths;

impl<'a> ManifestPlan<'a> {
    pub fn of(project: &'a Project, dir: &'a Path, admins: &[String]) -> Result<Self> {
        let [cluster] = project.clusters.as_slice() else {
            bail!(
                "no install-config or inventory was found; name the file, or an install directory"
            );
        };
        match &cluster.plan {
            Plan::Ocp4(ocp4) => Self::of_cluster(cluster, ocp4, dir, admins),
            Plan::Ocp3(install) => {
                ocp3::plan(install, &cluster.logins, Self::new(dir, None), admins)
            }
        }
    }

    fn of_cluster(
        subject: &'a Cluster,
        ocp4: &Ocp4Cluster,
        dir: &'a Path,
        admins: &[String],
    ) -> Result<Self> {
        let mut plan = Self::new(dir, subject.directory.as_ref());
        let is_generated = plan.is_generated();
        // Its own remark says so, and better.
        plan.cured
            .extend((!is_generated).then_some("manifests-not-loaded"));
        login::add(&mut plan, &subject.logins, admins)?;
        proxy::add(&mut plan, ocp4)?;
        if let Some(platform) = platform::of_cluster(ocp4) {
            platform.add_manifests(&mut plan, subject)?;
        }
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
