//! Finds the rules that no packet can reach.
//!
//! The search takes one packet of a rule and looks for an earlier rule that is sure to match it. It
//! subtracts the packets of that earlier rule, and repeats until a packet gets through or none is
//! left. Machines are tried with one tag each, because more tags only match more rules.

use std::sync::Arc;

use super::index::BoxIndex;
use super::{Action, Packets, Rule};

/// A step is one comparison, or one edge that is copied.
const MAX_STEPS_PER_RULE: usize = 500_000;
const MAX_STEPS_PER_FIREWALL: usize = 40_000_000;

/// The result of searching one firewall.
#[derive(Debug, Default)]
pub struct DeadRules {
    pub dead: Vec<DeadRule>,
    /// The number of rules for which the search ran out of steps.
    pub undecided: usize,
}

/// A rule that no packet can reach.
#[derive(Debug)]
pub struct DeadRule {
    pub rule: Arc<Rule>,
    /// The earlier rules that together match all of its packets, in order.
    pub hidden_by: Vec<Arc<Rule>>,
}

/// Rules are known here by their number, which is their position in `rules`.
struct DeadRuleSearch<'a> {
    rules: &'a [Arc<Rule>],
    /// In the order of the rules.
    certain_clauses: Vec<CertainClause<'a>>,
    /// The index of `certain_clauses`.
    index: BoxIndex,
    tier_exits: Vec<TierExit>,
}

/// A box of packets that a rule is sure to match.
#[derive(Clone, Copy)]
struct CertainClause<'a> {
    rule_number: usize,
    packets: &'a Packets,
}

/// A box of packets that a rule may send on to the next tier. It is taken to apply to any machine.
struct TierExit {
    rule_number: usize,
    packets: Packets,
}

/// Bounds the time that the search spends on one rule.
struct StepBudget {
    left: usize,
}

struct OutOfSteps;

/// `rules` must be in the order in which they are tried.
pub(super) fn find(rules: &[Arc<Rule>]) -> DeadRules {
    let search = DeadRuleSearch::new(rules);
    let mut found = DeadRules::default();
    let mut firewall_steps_left = MAX_STEPS_PER_FIREWALL;
    for (number, rule) in rules.iter().enumerate() {
        let granted = MAX_STEPS_PER_RULE.min(firewall_steps_left);
        let mut budget = StepBudget { left: granted };
        match search.hiding_rules(number, &mut budget) {
            Ok(hiding) if hiding.is_empty() => {}
            Ok(hiding) => found.dead.push(DeadRule {
                rule: Arc::clone(rule),
                hidden_by: hiding.into_iter().map(|i| Arc::clone(&rules[i])).collect(),
            }),
            Err(OutOfSteps) => found.undecided += 1,
        }
        firewall_steps_left -= granted - budget.left;
    }
    found
}

impl<'a> DeadRuleSearch<'a> {
    fn new(rules: &'a [Arc<Rule>]) -> Self {
        let mut certain_clauses = Vec::new();
        let mut tier_exits = Vec::new();
        for (rule_number, rule) in rules.iter().enumerate() {
            for (packets, is_certain) in rule.clauses() {
                if is_certain {
                    certain_clauses.push(CertainClause {
                        rule_number,
                        packets,
                    });
                }
                if rule.action == Action::Next {
                    tier_exits.push(TierExit {
                        rule_number,
                        packets: packets.for_any_machine(),
                    });
                }
            }
        }
        let boxes: Vec<_> = certain_clauses
            .iter()
            .map(|clause| clause.packets)
            .collect();
        Self {
            rules,
            index: BoxIndex::new(&boxes),
            certain_clauses,
            tier_exits,
        }
    }

    /// The numbers of the rules that together hide rule `number`. There are none if a packet can
    /// reach it.
    fn hiding_rules(
        &self,
        number: usize,
        budget: &mut StepBudget,
    ) -> Result<Vec<usize>, OutOfSteps> {
        let mut remaining: Vec<_> = self.rules[number]
            .clauses()
            .map(|(packets, _)| packets.clone())
            .filter(|packets| !packets.is_empty())
            .collect();
        let earlier_clause_count = self
            .certain_clauses
            .partition_point(|clause| clause.rule_number < number);

        let mut hiding = Vec::new();
        while let Some(packets) = remaining.pop() {
            let found = self.hiding_clause(&packets, number, earlier_clause_count, budget)?;
            let Some(clause) = found else {
                return Ok(Vec::new());
            };
            budget.spend(edge_count(&packets) + edge_count(clause.packets))?;
            let bypass = self
                .bypasses(clause.rule_number, number)
                .find(|exit| exit.intersects(&packets));
            if let Some(exit) = bypass {
                // The clause hides only the packets that do not take this exit, so the packets
                // that take it are looked at separately.
                remaining.push(packets.and(exit));
                remaining.extend(packets.minus(exit));
            } else {
                remaining.extend(packets.minus(clause.packets));
                hiding.push(clause.rule_number);
            }
        }
        hiding.sort_unstable();
        hiding.dedup();
        Ok(hiding)
    }

    /// An earlier clause that keeps the first packet of `packets` from rule `number`. A clause that
    /// covers all of `packets` is preferred.
    fn hiding_clause(
        &self,
        packets: &Packets,
        number: usize,
        earlier_clause_count: usize,
        budget: &mut StepBudget,
    ) -> Result<Option<CertainClause<'a>>, OutOfSteps> {
        let place = self.rules[number].place;
        let mut first_partial = None;
        for candidate in self.index.may_hold_first_of(packets, earlier_clause_count) {
            budget.spend(1)?;
            let clause = self.certain_clauses[candidate];
            let earlier = &self.rules[clause.rule_number];
            // A rule that sends packets on to the next tier hides only the rest of its own tier.
            let can_hide = earlier.place.precedes(place)
                && (earlier.action != Action::Next || earlier.place.tier == place.tier);
            if !can_hide || !clause.packets.holds_first_of(packets) {
                continue;
            }
            budget.spend(self.tier_exits.len())?;
            let is_bypassed = self
                .bypasses(clause.rule_number, number)
                .any(|exit| exit.holds_first_of(packets));
            if is_bypassed {
                continue;
            }
            if clause.packets.covers(packets) {
                return Ok(Some(clause));
            }
            if first_partial.is_none() {
                first_partial = Some(clause);
            }
        }
        Ok(first_partial)
    }

    /// The tier exits by which a packet can get around rule `earlier` and on to rule `later`.
    fn bypasses(&self, earlier: usize, later: usize) -> impl Iterator<Item = &Packets> {
        let is_in_later_tier = self.rules[earlier].place.tier < self.rules[later].place.tier;
        let exits = if is_in_later_tier {
            self.tier_exits.as_slice()
        } else {
            &[]
        };
        exits
            .iter()
            .filter(move |exit| self.may_be_taken_before(exit, earlier))
            .map(|exit| &exit.packets)
    }

    /// Whether `exit` is in the tier of rule `number`, and may be tried before that rule.
    fn may_be_taken_before(&self, exit: &TierExit, number: usize) -> bool {
        let place = self.rules[number].place;
        let exit_place = self.rules[exit.rule_number].place;
        exit_place.tier == place.tier && (exit.rule_number < number || !place.precedes(exit_place))
    }
}

impl StepBudget {
    fn spend(&mut self, steps: usize) -> Result<(), OutOfSteps> {
        self.left = self.left.checked_sub(steps).ok_or(OutOfSteps)?;
        Ok(())
    }
}

/// An estimate of the steps that it takes to copy a box.
fn edge_count(packets: &Packets) -> usize {
    packets.source.edges().len()
        + packets.destination.edges().len()
        + packets.services.edges().len()
        + packets.host.edges().len()
}
