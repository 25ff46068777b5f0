//! Decides which supporting files belong to which cluster.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::cluster::{can_use, is_named_by};
use super::{Candidate, Document};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::formats::settings::Settings;

pub(super) struct Found {
    pub path: PathBuf,
    pub named: bool,
    /// It was read only because `inputs` lists it.
    pub only_listed: bool,
    pub support: Document,
}

impl Found {
    pub fn new(candidate: &Candidate, only_listed: bool, support: Document) -> Self {
        Self {
            path: candidate.path.clone(),
            named: candidate.named && !only_listed,
            only_listed,
            support,
        }
    }
}

/// What files can belong to.
pub(super) struct Owner<'a> {
    pub home: &'a Path,
    pub settings: &'a Settings,
    /// `None` for an inventory.
    pub cluster: Option<&'a Ocp4Cluster>,
}

/// For each owner, the numbers of its files.
pub(super) fn bind<'a>(owners: &[Owner<'a>], files: &'a [Found]) -> Vec<Vec<usize>> {
    let homes: HashSet<&Path> = owners.iter().map(|owner| owner.home).collect();
    let nearest: Vec<_> = files
        .iter()
        .map(|file| file.path.ancestors().find(|folder| homes.contains(folder)))
        .collect();
    let (mut by_path, mut by_home) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (number, file) in files.iter().enumerate() {
        by_path.entry(&file.path).or_default().push(number);
        by_home.entry(nearest[number]).or_default().push(number);
    }
    let living_in = |home| by_home.get(&home).into_iter().flatten().copied();
    let named = Vec::from_iter((0..files.len()).filter(|&number| files[number].named));
    let own = |&Owner {
                   home,
                   settings,
                   cluster,
               }: &Owner<'a>| {
        let homeless = living_in(None).map(|number| &files[number]);
        let naming: Vec<_> = homeless
            .filter(|file| cluster.is_some_and(|cluster| is_named_by(cluster, &file.support)))
            .collect();
        // A policy names no network, so Azure's exports go with the one beside them that does.
        let is_tied = |file: &Found| {
            naming
                .iter()
                .any(|other| match (&file.support, &other.support) {
                    (Document::Azure(export), Document::Azure(_)) => {
                        export.objects.is_empty() && file.path.parent() == other.path.parent()
                    }
                    _ => file.path == other.path,
                })
        };
        let belongs = |&number: &usize| {
            let file = &files[number];
            let is_near = || nearest[number].map_or_else(|| is_tied(file), |folder| folder == home);
            // A proposal is not deployed, so it must not turn a gate green by lying in a folder.
            let is_found = || {
                !file.support.is_proposal()
                    && (settings.inputs.contains(&file.path) || (!file.only_listed && is_near()))
            };
            let is_of_inventory = matches!(
                file.support,
                Document::Facts(_) | Document::Workloads(_) | Document::Logins(..)
            );
            cluster.map_or(is_of_inventory, |cluster| can_use(cluster, &file.support))
                && (file.named || is_found())
        };
        let listed = settings
            .inputs
            .iter()
            .filter_map(|path| by_path.get(path))
            .flatten()
            .chain(&named)
            .copied();
        let candidates =
            BTreeSet::from_iter(living_in(Some(home)).chain(living_in(None)).chain(listed));
        candidates.into_iter().filter(belongs).collect()
    };
    owners.iter().map(own).collect()
}
