//! The rules that may match a query, without trying them all.

use std::sync::{Arc, OnceLock};

use super::index::Index;
use super::{Packets, Rule};

/// The clusters of a fleet share one, and each adds a few rules of its own beside it.
pub(super) struct Lookup {
    rules: Vec<Arc<Rule>>,
    /// With the number of each clause's rule.
    index: OnceLock<(Index, Vec<usize>)>,
}

impl Lookup {
    pub fn new(rules: Vec<Arc<Rule>>) -> Self {
        Self {
            rules,
            index: OnceLock::new(),
        }
    }

    /// In order, and with some that do not match.
    pub fn near(&self, packets: &Packets) -> Vec<&Arc<Rule>> {
        let (index, owners) = self.index.get_or_init(|| {
            let clauses = self
                .rules
                .iter()
                .enumerate()
                .flat_map(|(number, rule)| rule.clauses().map(move |(own, _)| (own, number)));
            let (boxes, owners): (Vec<_>, _) = clauses.unzip();
            (Index::new(&boxes), owners)
        });
        let mut numbers = Vec::from_iter(index.meeting(packets).map(|clause| owners[clause]));
        numbers.dedup();
        numbers
            .into_iter()
            .map(|number| &self.rules[number])
            .collect()
    }
}

impl std::fmt::Debug for Lookup {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Lookup").finish_non_exhaustive()
    }
}
