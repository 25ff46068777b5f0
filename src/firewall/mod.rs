//! The one engine: ordered rules in, verdicts and dead rules out. It knows no cloud.

mod dead;
mod evaluate;
mod index;
mod lookup;
mod order;
mod packets;
#[cfg(test)]
mod properties;
mod rule;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

pub use dead::{DeadRule, DeadRules};
pub use evaluate::{Decision, DecisionPart, Query};
pub use packets::{Axis, Packets};
pub use rule::{Action, Place, Rule, RuleKind, RuleOrigin};
use serde::Serialize;

/// From best to worst, so that the verdict of several stages is their maximum.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Allow,
    /// No rules were supplied.
    Unchecked,
    Unknown,
    Deny,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Unchecked => "unchecked",
            Self::Unknown => "unknown",
            Self::Deny => "deny",
        }
    }
}

#[derive(Debug)]
pub struct Firewall {
    /// In the order in which they are tried.
    rules: Vec<Arc<Rule>>,
    lookup: Arc<lookup::Lookup>,
    /// Those that are not in the lookup.
    added: Vec<Arc<Rule>>,
    /// For what no rule decides.
    default: Verdict,
    dead_rules: OnceLock<DeadRules>,
    /// Roles that share a subnet, and clusters that share a firewall, ask the same questions.
    decisions: Mutex<HashMap<Query, Decision>>,
}

impl Firewall {
    /// Rules of one place keep the order that they are given in.
    pub fn new(rules: impl IntoIterator<Item = Arc<Rule>>, default: Verdict) -> Self {
        let mut rules = Vec::from_iter(rules);
        rules.sort_by_key(|rule| rule.place);
        Self {
            lookup: Arc::new(lookup::Lookup::new(rules.clone())),
            added: Vec::new(),
            rules,
            default,
            dead_rules: OnceLock::new(),
            decisions: Mutex::default(),
        }
    }

    pub fn with(&self, more: impl IntoIterator<Item = Arc<Rule>>) -> Self {
        let more = Vec::from_iter(more);
        let whole = Self::new(self.rules.iter().chain(&more).cloned(), self.default);
        Self {
            lookup: Arc::clone(&self.lookup),
            added: [self.added.clone(), more].concat(),
            ..whole
        }
    }

    /// In order, every rule that matches any of `packets`, and a few more.
    fn near(&self, packets: &Packets) -> Vec<&Arc<Rule>> {
        let mut rules = self.lookup.near(packets);
        rules.extend(&self.added);
        rules.sort_by_key(|rule| rule.place);
        rules
    }

    pub fn rules(&self) -> &[Arc<Rule>] {
        &self.rules
    }

    /// The rules that can never match. Worked out once, however many clusters share the firewall.
    pub fn dead_rules(&self) -> &DeadRules {
        self.dead_rules.get_or_init(|| dead::examine(&self.rules))
    }
}
