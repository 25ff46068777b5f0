//! Says in few words which clusters of a fleet something holds for.

use std::collections::{BTreeSet, HashSet};

use crate::checks::CheckResults;
use crate::diagnostic::prose;

/// So few clusters are named even if they are the whole fleet.
const FEW: usize = 3;

/// A cluster is known by the position of its part in [`CheckResults::parts`].
pub struct ClusterNames<'a> {
    /// The clusters' names, their folders or their ids: the first of these that tells them apart.
    labels: Vec<&'a str>,
    has_unread_clusters: bool,
}

/// Whether the word "clusters" stands before a list of them.
#[derive(Clone, Copy)]
enum Noun {
    Included,
    LeftOut,
}

impl<'a> ClusterNames<'a> {
    pub fn of(results: &'a CheckResults) -> Self {
        let parts = results.parts.iter();
        let clusters: Vec<_> = parts.filter_map(|part| part.cluster.as_ref()).collect();
        let names: Vec<&str> = clusters.iter().map(|cluster| &*cluster.name).collect();
        let ids: Vec<&str> = clusters.iter().map(|cluster| cluster.id).collect();
        let folders: Vec<&str> = ids.iter().map(|id| folder_of(id)).collect();
        let labels = if are_distinct(&names) {
            names
        } else if are_distinct(&folders) {
            folders
        } else {
            ids
        };
        Self {
            labels,
            has_unread_clusters: !results.unread_clusters.is_empty(),
        }
    }

    /// Returns `clusters a and b`, `all 30 clusters` or `all 30 clusters except c`, and counts the
    /// end of a long list. Returns `None` for the part that holds the other files.
    pub fn describe(&self, parts: impl IntoIterator<Item = usize>) -> Option<String> {
        self.describe_at_most(parts, prose::MAX_LISTED, Noun::Included)
    }

    /// Like [`Self::describe`], and returns just `a and b`.
    pub fn list(&self, parts: impl IntoIterator<Item = usize>) -> Option<String> {
        self.describe_at_most(parts, prose::MAX_LISTED, Noun::LeftOut)
    }

    /// Like [`Self::describe`], and names every cluster.
    pub fn describe_in_full(&self, parts: impl IntoIterator<Item = usize>) -> Option<String> {
        self.describe_at_most(parts, usize::MAX, Noun::Included)
    }

    fn describe_at_most(
        &self,
        parts: impl IntoIterator<Item = usize>,
        most: usize,
        noun: Noun,
    ) -> Option<String> {
        let total = self.labels.len();
        let clusters: BTreeSet<usize> = parts.into_iter().filter(|&part| part < total).collect();
        let others = total - clusters.len();
        if clusters.is_empty() {
            return None;
        }
        if others == 0 && total > FEW {
            return Some(self.whole_fleet());
        }
        if others <= FEW && clusters.len() > prose::MAX_LISTED {
            let exceptions = (0..total).filter(|part| !clusters.contains(part));
            let exceptions = prose::and(exceptions.map(|part| self.label(part)));
            return Some(format!("{} except {exceptions}", self.whole_fleet()));
        }
        let plural = if clusters.len() == 1 { "" } else { "s" };
        let labels = clusters.into_iter().map(|part| self.label(part));
        let labels = prose::and_at_most(labels, most);
        Some(match noun {
            Noun::Included => format!("cluster{plural} {labels}"),
            Noun::LeftOut => labels,
        })
    }

    fn whole_fleet(&self) -> String {
        let total = self.labels.len();
        if self.has_unread_clusters {
            return format!("all {total} clusters that were read");
        }
        format!("all {total} clusters")
    }

    fn label(&self, part: usize) -> &str {
        self.labels.get(part).copied().unwrap_or_default()
    }
}

fn folder_of(id: &str) -> &str {
    id.rsplit_once('/').map_or(id, |(folder, _)| folder)
}

fn are_distinct(labels: &[&str]) -> bool {
    let mut seen = HashSet::new();
    labels
        .iter()
        .all(|label| !label.is_empty() && seen.insert(label))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fleet() -> ClusterNames<'static> {
        ClusterNames {
            labels: "a b c d e f g h i j k l m n o p q r s t"
                .split(' ')
                .collect(),
            has_unread_clusters: false,
        }
    }

    #[test]
    fn names_a_few_clusters_or_the_few_exceptions() {
        assert_eq!(fleet().describe([1, 1]).unwrap(), "cluster b");
        assert_eq!(fleet().describe([0, 2]).unwrap(), "clusters a and c");
        assert_eq!(fleet().describe(0..20).unwrap(), "all 20 clusters");
        assert_eq!(fleet().describe(1..20).unwrap(), "all 20 clusters except a");
    }

    #[test]
    fn counts_the_end_of_a_long_list_unless_all_are_asked_for() {
        assert!(fleet().describe(0..14).unwrap().ends_with("l and 2 more"));
        assert!(
            fleet()
                .describe_in_full(0..14)
                .unwrap()
                .ends_with("m and n")
        );
    }

    #[test]
    fn the_other_files_are_no_cluster() {
        assert_eq!(fleet().describe([20]), None);
    }
}
