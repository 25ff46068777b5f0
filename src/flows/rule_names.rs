//! Keeps the names and priorities of proposed rules apart from those that are in use.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The longest that a cluster's name may be within a rule's name.
const MAX_NAME_LENGTH: usize = 20;

/// The names and priorities that exist already, or have been proposed for another cluster.
#[derive(Debug, Clone, Default)]
pub struct NamesInUse {
    pub names: BTreeSet<String>,
    pub priorities: BTreeSet<(PriorityScope, i64)>,
    /// The rules themselves, in their platform's own type, where the clusters in a network share them.
    pub rules_by_network: BTreeMap<String, Arc<dyn Any + Send + Sync>>,
}

/// Where a priority must be unique.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum PriorityScope {
    AmongGroups,
    InGroup(String),
    /// Among the inbound rules of the filter with this id.
    Inbound(String),
    Outbound(String),
}

impl NamesInUse {
    /// Reserves `priority` in all of `scopes`, unless one of them has it already. Returns whether
    /// it did.
    pub fn reserve_priority(&mut self, scopes: &[PriorityScope], priority: i64) -> bool {
        let mut reservations = Vec::new();
        for scope in scopes {
            reservations.push((scope.clone(), priority));
        }
        if reservations
            .iter()
            .any(|reservation| self.priorities.contains(reservation))
        {
            return false;
        }
        self.priorities.extend(reservations);
        true
    }

    /// Reserves the first free name among `stem`, `stem-2`, `stem-3` and so on.
    pub fn reserve_name(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        let mut number = 1;
        while !self.names.insert(name.clone()) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        name
    }
}

/// A cluster's name in a form that every cloud accepts within a rule's name. It is short, starts
/// with a letter, and has only lower-case letters, digits and hyphens.
pub fn name_for_rules(cluster: &str) -> String {
    let words: Vec<&str> = cluster
        .split(|c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit())
        .filter(|word| !word.is_empty())
        .collect();
    let joined = words.join("-");
    let from_first_letter = joined.trim_start_matches(|c: char| !c.is_ascii_lowercase());
    let shortened: String = from_first_letter.chars().take(MAX_NAME_LENGTH).collect();
    match shortened.trim_end_matches('-') {
        "" => "cluster".to_owned(),
        name => name.to_owned(),
    }
}
