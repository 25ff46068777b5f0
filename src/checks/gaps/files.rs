//! The files that were not read, or that no cluster uses.

use crate::diagnostic::{Gap, gap, prose};
use crate::formats::settings::Settings;
use crate::project::{MalformedFile, Project, UnreadFile};

pub fn of_malformed_file(file: &MalformedFile) -> Gap {
    let at = &file.fault.at;
    let (line, _) = at.position();
    gap::FILE
        .because(format!(
            "all of {}, which cannot be read at line {line}",
            at.file.name
        ))
        .about_file(&at.file.name)
}

pub fn of_unread_file(file: &UnreadFile) -> Gap {
    gap::UNREAD_FILE.because(&file.why).about_file(&file.name)
}

/// Each gap comes with the settings whose `ignore` applies to it.
pub fn of_unused_files(project: &Project) -> Vec<(Gap, &Settings)> {
    let unassigned = &project.unassigned;
    let mut gaps: Vec<(Gap, &Settings)> = Vec::new();
    for failure in &project.failures {
        gaps.push((
            gap::FILE.because(format!("{failure:#}")),
            &unassigned.settings,
        ));
    }
    for file in &project.git_ignored {
        let why = format!(
            "{}, whose folder .gitignore lists; name it to have it checked",
            file.name
        );
        let gap = gap::FILE.because(why).about_file(&file.name);
        gaps.push((gap, &file.settings));
    }
    for file in &project.unread_files {
        gaps.push((of_unread_file(file), &file.settings));
    }
    for file in &project.unused_proposals {
        let why = format!(
            "{} is not deployed, and counts only when named on the command line",
            file.name
        );
        let gap = gap::PROPOSAL.because(why).about_file(&file.name);
        gaps.push((gap, &file.settings));
    }
    for conflict in &unassigned.conflicts {
        gaps.push((gap::UNREAD_FILE.because(conflict), &unassigned.settings));
    }
    let of_exports = unassigned
        .firewalls
        .iter()
        .flat_map(|firewalls| firewalls.gaps_without_cluster());
    for gap in of_exports.chain(exports_without_cluster(project)) {
        gaps.push((gap, &unassigned.settings));
    }
    if let Some(gap) = servers_without_cluster(project) {
        gaps.push((gap, &unassigned.settings));
    }
    if let Some(gap) = mirrors_without_cluster(project) {
        gaps.push((gap, &unassigned.settings));
    }
    gaps
}

fn mirrors_without_cluster(project: &Project) -> Option<Gap> {
    let files = project.unassigned.mirror_files.names();
    if files.is_empty() {
        return None;
    }
    let advice = if project.clusters.is_empty() {
        "also pass the install-config"
    } else {
        "list each under `inputs` in the shiftcheck.yaml of its cluster, or name it on the command line"
    };
    let why = format!(
        "no install-config was compared with {}; {advice}",
        prose::and(files)
    );
    Some(gap::MIRROR_WITHOUT_CLUSTER.because(why))
}

fn servers_without_cluster(project: &Project) -> Option<Gap> {
    let files = &project.unassigned.server_files;
    if files.is_empty() {
        return None;
    }
    let advice = if project.clusters.is_empty() {
        "also pass the install-config or the inventory"
    } else {
        "list each under `inputs` in the shiftcheck.yaml of its cluster, or name each file on the command line"
    };
    let files = prose::and(files);
    let why = format!("no cluster uses {files}, so no flow was followed there; {advice}");
    Some(gap::SERVER_WITHOUT_CLUSTER.because(why))
}

fn exports_without_cluster(project: &Project) -> Option<Gap> {
    if project.unassigned.exports.is_empty() {
        return None;
    }
    let exports = prose::and(project.unassigned_export_names());
    let advice = if project.unread_clusters.is_empty() {
        "also pass the install-config of the cluster that uses it"
    } else {
        "its cluster may be one that could not be read"
    };
    let why = format!("no cluster uses {exports}, so no flow was checked against it; {advice}");
    Some(gap::EXPORT_WITHOUT_CLUSTER.because(why))
}
