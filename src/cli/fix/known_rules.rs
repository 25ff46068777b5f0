//! Decides whether `fix` goes by a cluster's exports, or assumes that everything is denied.
//!
//! An export that could not be used is never taken for no export, as rules that were worked out
//! from nothing might clash with it.

use crate::diagnostic::prose;
use crate::flows::{ExportStatus, UncertainFlows, snapshot_gaps};
use crate::formats::export;
use crate::project::{Cluster, Project, UnreadFile};

/// A message names no more files than this.
const MOST_FILES_NAMED: usize = 5;

pub enum KnownRules {
    Exported,
    /// There is no export, and the platform can say what to ask for in its own terms.
    NotExported {
        /// Says that some exports were read, and show nothing of this network's rules.
        remark: Option<String>,
    },
    /// Only a request for any firewall can be written, for this reason.
    NoCloudRules(&'static str),
    /// Nothing is asked for, for this reason.
    Unusable(String),
}

impl KnownRules {
    pub fn of(cluster: &Cluster, project: &Project) -> Self {
        let Some(ocp4) = cluster.ocp4() else {
            return Self::NoCloudRules("it is an inventory");
        };
        let Some(network) = cluster.networks.first() else {
            return Self::NoCloudRules("it is not on AWS, Azure or GCP");
        };
        let mut remark = None;
        match network.export_status(ocp4) {
            ExportStatus::HasRules => return Self::Exported,
            ExportStatus::Unreadable(files) => return Self::unusable(&files),
            ExportStatus::NetworkNotMadeYet => {}
            ExportStatus::HasNoRules(other_exports) => {
                if let Some(unusable) = Self::if_rules_may_be_unread(cluster, project) {
                    return unusable;
                }
                remark = remark_on_other_exports(other_exports, cluster, project);
            }
        }
        if UncertainFlows::of(ocp4) != UncertainFlows::None {
            return Self::NoCloudRules(
                "its rules depend on a placeholder, or on a value that cannot be read",
            );
        }
        Self::NotExported { remark }
    }

    fn if_rules_may_be_unread(cluster: &Cluster, project: &Project) -> Option<Self> {
        let mut files = broken_exports_of_no_cluster(cluster, project);
        files.extend(unread_exports(cluster, project).map(|file| file.name.clone()));
        if !files.is_empty() {
            return Some(Self::unusable(&files));
        }
        if let Some(gap) = snapshot_gaps(&cluster.snapshots).pop() {
            return Some(Self::Unusable(gap.why));
        }
        if !project.failures.is_empty() {
            let why = "an input that could not be read may hold its firewall rules";
            return Some(Self::Unusable(why.to_owned()));
        }
        None
    }

    fn unusable(files: &[String]) -> Self {
        Self::Unusable(format!(
            "{} cannot be read, and may hold its firewall rules; export them again, or name only \
             the install-config to assume that everything is denied",
            prose::and_at_most(files, MOST_FILES_NAMED)
        ))
    }
}

/// The files that were not used, and may hold rules for `cluster`.
pub fn unread_exports<'a>(
    cluster: &'a Cluster,
    project: &'a Project,
) -> impl Iterator<Item = &'a UnreadFile> {
    let files = cluster.unread_files.iter().chain(&project.unread_files);
    files.filter(|file| file.may_hold_rules)
}

/// A broken export cannot say which network it is about, so it may be about that of `cluster`.
fn broken_exports_of_no_cluster(cluster: &Cluster, project: &Project) -> Vec<String> {
    let mut names = Vec::new();
    let Some(platform) = cluster.ocp4().and_then(|ocp4| ocp4.config.platform.kind) else {
        return names;
    };
    for malformed in &project.malformed {
        let file = &malformed.fault.at.file;
        let has_file = |other: &Cluster| other.identity().inputs.contains(&file.name);
        if !project.clusters.iter().any(has_file)
            && export::looks_like(file)
            && export::possible_platforms(file).contains(&platform)
        {
            names.push(file.name.clone());
        }
    }
    names
}

/// The user may have meant one of them for this cluster, and exported the wrong network.
fn remark_on_other_exports(
    mut files: Vec<String>,
    cluster: &Cluster,
    project: &Project,
) -> Option<String> {
    let platform = &cluster.ocp4()?.config.platform;
    for export in &project.unassigned.exports {
        if platform.is(export.platform) && !files.contains(&export.file) {
            files.push(export.file.clone());
        }
    }
    if files.is_empty() {
        return None;
    }
    Some(format!(
        "No firewall rules of this cluster's network were found in {}.",
        prose::and_at_most(files, MOST_FILES_NAMED)
    ))
}
