//! Finds the clusters that a run has no report for, because they must not pass where an input is
//! required.

use std::collections::HashMap;

use anyhow::Result;

use super::{RequiredOf, RequiredTarget, Requirements, applies};
use crate::formats::settings::Settings;
use crate::project::Project;
use crate::source::{File, Location};

/// Each target comes with the settings that apply to it. `settings_by_file` has those of the files
/// that were not read.
pub fn unchecked_clusters<'a>(
    project: &'a Project,
    requirements: Requirements,
    settings_by_file: &HashMap<&str, &'a Settings>,
) -> Result<Vec<(RequiredTarget<'a>, &'a Settings)>> {
    let default_settings = project.unassigned.settings.as_ref();
    let mut targets = Vec::new();
    for cluster in &project.unread_clusters {
        let settings = settings_by_file.get(cluster.file.as_str()).copied();
        let settings = settings.unwrap_or(default_settings);
        let mut inputs = requirements.with(settings);
        inputs.retain(|&input| applies::may_apply_on(input, cluster.platform));
        let subject = RequiredOf::UnreadCluster(start_of_file(&cluster.file)?);
        targets.push((RequiredTarget { inputs, subject }, settings));
    }
    if let Some(at) = where_a_cluster_is_missed(project, requirements)? {
        let inputs = requirements.with(default_settings);
        let subject = RequiredOf::NoCluster(at);
        targets.push((RequiredTarget { inputs, subject }, default_settings));
    }
    targets.retain(|(target, _)| !target.inputs.is_empty());
    Ok(targets)
}

/// Returns `None` if the run found a cluster, or was not meant to find one.
fn where_a_cluster_is_missed(
    project: &Project,
    requirements: Requirements,
) -> Result<Option<Location>> {
    let Requirements::Enforced(from_flag) = requirements else {
        return Ok(None);
    };
    if !project.clusters.is_empty() || !project.unread_clusters.is_empty() {
        return Ok(None);
    }
    // A folder of exports may be checked by itself, below settings that are meant for clusters.
    if let Some(setting) = project.unassigned.settings.require.first()
        && project.has_all_clusters_of(&setting.at.file)
    {
        return Ok(Some(setting.at.clone()));
    }
    if from_flag.is_empty() {
        return Ok(None);
    }
    let files = project.unassigned.file_names();
    let file = files.first().map_or(".", String::as_str);
    Ok(Some(start_of_file(file)?))
}

/// A place in a file whose text is not at hand.
fn start_of_file(name: &str) -> Result<Location> {
    let file = File::read(name, std::io::empty())?;
    Ok(Location::new(&file, 0..0).without_excerpt())
}
