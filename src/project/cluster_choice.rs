//! Lets a path such as `sites.yaml#edge1` choose one of a file's clusters, by its id in the reports.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Candidate;
use super::loader::Loader;
use crate::diagnostic::prose;

pub struct ClusterChoice {
    pub file: PathBuf,
    /// All that follows the file's name and its `#`.
    name: String,
}

impl ClusterChoice {
    /// Returns `None` for an ordinary path, which may have a `#` in it too.
    pub fn in_path(path: &Path) -> Option<Self> {
        let text = path.to_str()?;
        if !text.contains('#') || path.exists() {
            return None;
        }
        for (position, _) in text.match_indices('#') {
            let file = match &text[..position] {
                "<stdin>" | "-" => Path::new("-"),
                file if Path::new(file).is_file() => Path::new(file),
                _ => continue,
            };
            return Some(Self {
                file: file.to_owned(),
                name: text[position + 1..].to_owned(),
            });
        }
        None
    }
}

/// The path of the file or the folder, without the choice of a cluster.
pub fn without_choice(path: &Path) -> PathBuf {
    match ClusterChoice::in_path(path) {
        Some(choice) => choice.file,
        None => path.to_owned(),
    }
}

/// Leaves out the other clusters of each file from which the command line chooses some.
pub fn keep_chosen(loader: &mut Loader) -> Result<()> {
    let mut chosen_by_file: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for path in loader.request.paths {
        if let Some(choice) = ClusterChoice::in_path(path) {
            let file = Candidate::named(&choice.file).name();
            let id = format!("{file}#{}", choice.name);
            chosen_by_file.entry(file).or_default().push(id);
        }
    }
    for (file, chosen) in chosen_by_file {
        let mut ids = ids_in(&file, loader);
        // The file has a finding, or a failure, that says why it has no cluster.
        if ids.is_empty() && !loader.failed_files.is_empty() {
            continue;
        }
        if loader
            .project
            .malformed
            .iter()
            .any(|it| it.fault.at.file.name == file)
        {
            continue;
        }
        if let Some(unknown) = chosen.iter().find(|id| !ids.contains(id)) {
            if ids.is_empty() {
                bail!("there is no cluster {unknown}, as {file} describes none");
            }
            bail!("there is no cluster {unknown}; name {}", prose::or(&ids));
        }
        ids.retain(|id| !chosen.contains(id));
        let others: HashSet<String> = ids.into_iter().collect();
        loader
            .clusters
            .retain(|found| !others.contains(found.cluster.identity().id));
        loader
            .project
            .unread_clusters
            .retain(|unread| !others.contains(&unread.id));
    }
    Ok(())
}

fn ids_in(file: &str, loader: &Loader) -> Vec<String> {
    let mut ids = Vec::new();
    for cluster in loader
        .clusters
        .iter()
        .filter_map(|found| found.cluster.ocp4())
    {
        if cluster.config.at.file.name == file {
            ids.push(cluster.id.clone());
        }
    }
    for unread in &loader.project.unread_clusters {
        if unread.file == file {
            ids.push(unread.id.clone());
        }
    }
    ids
}
