//! Finds the rules that may match a query, without trying every rule.

use std::sync::{Arc, OnceLock};

use super::index::BoxIndex;
use super::{Packets, Rule};

/// A list of rules with an index that is built on first use. The clusters of a fleet share one
/// lookup, and each cluster keeps the few rules that it adds outside of it.
pub(super) struct RuleLookup {
    rules: Vec<Arc<Rule>>,
    index: OnceLock<ClauseIndex>,
}

/// An index of the clauses of all rules. A clause is one of the boxes that a rule matches.
struct ClauseIndex {
    boxes: BoxIndex,
    /// For each clause, the number of its rule.
    rule_numbers: Vec<usize>,
}

impl RuleLookup {
    pub fn new(rules: Vec<Arc<Rule>>) -> Self {
        Self {
            rules,
            index: OnceLock::new(),
        }
    }

    /// Every rule that matches any of `packets`, and some that do not, in the order of the rules.
    pub fn candidates(&self, packets: &Packets) -> Vec<&Arc<Rule>> {
        let index = self.index.get_or_init(|| ClauseIndex::new(&self.rules));
        let mut rule_numbers: Vec<_> = index
            .boxes
            .may_intersect(packets)
            .map(|clause| index.rule_numbers[clause])
            .collect();
        rule_numbers.dedup();
        rule_numbers
            .into_iter()
            .map(|number| &self.rules[number])
            .collect()
    }
}

impl ClauseIndex {
    fn new(rules: &[Arc<Rule>]) -> Self {
        let mut boxes = Vec::new();
        let mut rule_numbers = Vec::new();
        for (number, rule) in rules.iter().enumerate() {
            for (packets, _) in rule.clauses() {
                boxes.push(packets);
                rule_numbers.push(number);
            }
        }
        Self {
            boxes: BoxIndex::new(&boxes),
            rule_numbers,
        }
    }
}

impl std::fmt::Debug for RuleLookup {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("RuleLookup").finish_non_exhaustive()
    }
}
