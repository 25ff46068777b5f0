//! Checks that compare the clusters of one run with each other.
//!
//! Examples and alternatives often repeat a name or an address on purpose, so all of these are notes.

mod duplicate_address;
mod duplicate_domain;
mod duplicate_node_range;

use super::Check;
use crate::project::Cluster;

pub const CHECKS: &[Check] = &[
    duplicate_domain::CHECK,
    duplicate_address::CHECK,
    duplicate_node_range::CHECK,
];

/// What all clusters of a run claim for themselves. It is gathered once, so that no check has to
/// compare every pair of clusters.
pub struct Fleet<'a> {
    domains: duplicate_domain::Domains<'a>,
    addresses: duplicate_address::Addresses<'a>,
    node_ranges: duplicate_node_range::NodeRanges<'a>,
}

impl<'a> Fleet<'a> {
    pub fn of(clusters: &'a [Cluster]) -> Self {
        Self {
            domains: duplicate_domain::gather(clusters),
            addresses: duplicate_address::gather(clusters),
            node_ranges: duplicate_node_range::gather(clusters),
        }
    }
}

/// A cluster that was copied and not renamed repeats everything, and gets one note for its name.
fn are_same_or_copies(a: &Cluster, b: &Cluster) -> bool {
    if std::ptr::eq(a, b) {
        return true;
    }
    match (duplicate_domain::of(a), duplicate_domain::of(b)) {
        (Some(a), Some(b)) => a.value == b.value,
        _ => false,
    }
}

#[cfg(test)]
mod testing {
    use super::Fleet;
    use crate::checks::Check;
    use crate::checks::targets::{FleetTarget, Targets};
    use crate::diagnostic::Finding;
    use crate::testing::Given;

    /// What `check` finds in each of these clusters.
    pub fn findings_by_cluster(check: &Check, clusters: &[Given]) -> Vec<Vec<Finding>> {
        let clusters: Vec<_> = clusters.iter().map(Given::whole_cluster).collect();
        let fleet = &Fleet::of(&clusters);
        let mut all = Vec::new();
        for cluster in &clusters {
            let targets = Targets {
                fleet: Some(FleetTarget { cluster, fleet }),
                ..Targets::default()
            };
            all.push(targets.run([check]));
        }
        all
    }

    pub fn counts(check: &Check, clusters: &[Given]) -> Vec<usize> {
        let all = findings_by_cluster(check, clusters);
        all.iter().map(Vec::len).collect()
    }
}
