//! Finds the rules that no packet can reach.
//!
//! It takes one packet of a rule, looks for an earlier rule that is sure to take it, and cuts that rule away, until a
//! packet gets through or none is left. Machines are tried with one tag each, since more tags only match more rules.

use std::sync::Arc;

use super::index::Index;
use super::{Action, Packets, Rule};

/// Steps for one rule, and for a whole firewall. A step is one comparison, or one edge copied.
const RULE_BUDGET: usize = 500_000;
const TOTAL_BUDGET: usize = 40_000_000;

#[derive(Debug, Default)]
pub struct DeadRules {
    pub dead: Vec<DeadRule>,
    /// Rules that the budget did not suffice for.
    pub undecided: usize,
}

#[derive(Debug)]
pub struct DeadRule {
    pub rule: Arc<Rule>,
    /// Earlier rules that together take all of its packets, in order.
    pub hidden_by: Vec<Arc<Rule>>,
}

struct Search<'a> {
    rules: &'a [Arc<Rule>],
    /// Every certain clause, with the number of its rule.
    covers: Vec<(usize, &'a Packets)>,
    index: Index,
    /// Every clause by which a packet may leave a tier, for any machine.
    exits: Vec<(usize, Packets)>,
}

struct OutOfSteps;

pub(super) fn examine(rules: &[Arc<Rule>]) -> DeadRules {
    let clauses = || {
        rules
            .iter()
            .enumerate()
            .flat_map(|(i, rule)| rule.clauses().map(move |clause| (i, clause)))
    };
    let covers: Vec<_> = clauses()
        .filter(|(_, (_, certain))| *certain)
        .map(|(i, (packets, _))| (i, packets))
        .collect();
    let exits = clauses()
        .filter(|&(i, _)| rules[i].action == Action::Next)
        .map(|(i, (each, _))| (i, each.anonymous()));
    let index = Index::new(&Vec::from_iter(covers.iter().map(|&(_, packets)| packets)));
    let search = Search {
        rules,
        covers,
        index,
        exits: exits.collect(),
    };

    let (mut dead_rules, mut total) = (DeadRules::default(), TOTAL_BUDGET);
    for (number, rule) in rules.iter().enumerate() {
        let granted = RULE_BUDGET.min(total);
        let mut steps = granted;
        match search.hiders(number, &mut steps) {
            Ok(hiders) if hiders.is_empty() => {}
            Ok(hiders) => {
                let hidden_by = hiders.into_iter().map(|i| Arc::clone(&rules[i])).collect();
                dead_rules.dead.push(DeadRule {
                    rule: Arc::clone(rule),
                    hidden_by,
                });
            }
            Err(OutOfSteps) => dead_rules.undecided += 1,
        }
        total -= granted - steps;
    }
    dead_rules
}

impl Search<'_> {
    /// The rules that hide rule `number`; none if it is alive.
    fn hiders(&self, number: usize, steps: &mut usize) -> Result<Vec<usize>, OutOfSteps> {
        let mut left: Vec<_> = self.rules[number]
            .clauses()
            .map(|(packets, _)| packets.clone())
            .collect();
        left.retain(|packets| !packets.is_empty());
        let (mut hiders, limit) = (
            Vec::new(),
            self.covers.partition_point(|&(i, _)| i < number),
        );
        while let Some(packets) = left.pop() {
            let Some((hider, cover)) = self.taker(&packets, number, limit, steps)? else {
                return Ok(Vec::new());
            };
            spend(steps, size(&packets) + size(cover))?;
            match self
                .exits_before(hider, number)
                .find(|exit| exit.intersects(&packets))
            {
                // The cover holds only for what does not leave by this exit, so the two are looked at apart.
                Some(exit) => {
                    left.extend([packets.and(exit)].into_iter().chain(packets.minus(exit)))
                }
                None => {
                    left.extend(packets.minus(cover));
                    hiders.push(hider);
                }
            }
        }
        hiders.sort_unstable();
        hiders.dedup();
        Ok(hiders)
    }

    /// An earlier rule that keeps the least packet of `packets` from rule `number`; if possible, one that keeps all.
    fn taker(
        &self,
        packets: &Packets,
        number: usize,
        limit: usize,
        steps: &mut usize,
    ) -> Result<Option<(usize, &Packets)>, OutOfSteps> {
        let (place, mut first) = (self.rules[number].place, None);
        for candidate in self.index.near(packets, limit) {
            spend(steps, 1)?;
            let (i, cover) = self.covers[candidate];
            let rule = &self.rules[i];
            let stops = rule.place.precedes(place)
                && (rule.action != Action::Next || rule.place.tier == place.tier);
            if stops && cover.holds_first_of(packets) {
                spend(steps, self.exits.len())?;
                if self
                    .exits_before(i, number)
                    .any(|exit| exit.holds_first_of(packets))
                {
                    continue;
                }
                if cover.covers(packets) {
                    return Ok(Some((i, cover)));
                }
                first = first.or(Some((i, cover)));
            }
        }
        Ok(first)
    }

    /// The ways by which a packet can get around rule `hider` and on to rule `number`.
    fn exits_before(&self, hider: usize, number: usize) -> impl Iterator<Item = &Packets> {
        let place = self.rules[hider].place;
        let is_before = move |i: usize| {
            let exit = self.rules[i].place;
            exit.tier == place.tier && (i < hider || !place.precedes(exit))
        };
        let exits = if place.tier < self.rules[number].place.tier {
            self.exits.as_slice()
        } else {
            &[]
        };
        exits
            .iter()
            .filter(move |(i, _)| is_before(*i))
            .map(|(_, exit)| exit)
    }
}

fn spend(steps: &mut usize, cost: usize) -> Result<(), OutOfSteps> {
    *steps = steps.checked_sub(cost).ok_or(OutOfSteps)?;
    Ok(())
}

fn size(packets: &Packets) -> usize {
    let addresses = packets.source.edges().len() + packets.destination.edges().len();
    addresses + packets.services.edges().len() + packets.host.edges().len()
}
