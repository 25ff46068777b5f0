//! Judges a set of packets by splitting it at the rules' edges.

use std::collections::HashMap;
use std::sync::Arc;

use super::order::{self, Hit, Outcome};
use super::packets::Cut;
use super::{Action, Firewall, Packets, Rule, Verdict};

/// Comparisons of a rule with a part, for one query.
const BUDGET: usize = 2_000_000;
/// With more rules than this in play, halving them beats taking them one by one.
const FEW: usize = 8;

/// Every service is needed. Of the addresses, only one is real and it is not known which, unless a flag says that
/// each is needed. `sender` and `target` hold all that the two machines carry.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Query {
    pub packets: Packets,
    pub each_source: bool,
    pub each_destination: bool,
}

#[derive(Debug, Clone)]
pub struct DecisionPart {
    /// The least box around what the rule decided.
    pub packets: Packets,
    pub verdict: Verdict,
    /// `None` where the default decides.
    pub rule: Option<Arc<Rule>>,
    /// For `Unknown`.
    pub why: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Decision {
    /// The verdict, with the part that it rests on. For `Deny`, that is all that is needed and surely denied.
    pub whole: DecisionPart,
    /// One for each rule and verdict, in the order of the rules.
    pub parts: Vec<DecisionPart>,
}

struct Clause<'a> {
    hit: Hit<'a>,
    packets: Packets,
}

impl Query {
    /// `packets` for any value of what is not known.
    fn needed(&self, packets: &Packets) -> Packets {
        let mut needed = Packets {
            services: packets.services.clone(),
            ..Packets::all()
        };
        if self.each_source {
            needed.source = packets.source.clone();
        }
        if self.each_destination {
            needed.destination = packets.destination.clone();
        }
        needed
    }
}

impl Firewall {
    pub fn decide(&self, query: &Query) -> Decision {
        let known = || {
            self.decisions
                .lock()
                .unwrap_or_else(std::sync::PoisonError::into_inner)
        };
        if let Some(decision) = known().get(query) {
            return decision.clone();
        }
        let decision = self.work_out(query);
        known().insert(query.clone(), decision.clone());
        decision
    }

    fn work_out(&self, query: &Query) -> Decision {
        let all = &query.packets;
        let clauses = self.near(all).into_iter().flat_map(|rule| {
            rule.clauses()
                .map(move |(packets, certain)| (rule, packets, certain))
        });
        // The machines' tags are known, so once they have matched they play no further part.
        let matching = clauses.filter(|(_, packets, _)| packets.intersects(all));
        let matching = matching.map(|(rule, packets, certain)| Clause {
            hit: Hit { rule, certain },
            packets: packets.anonymous(),
        });
        let (matching, _) = order::reachable(matching, |clause| clause.hit_on(all));
        let clauses = Vec::from_iter(&matching);

        let mut tally = Tally {
            query,
            parts: Vec::new(),
            places: HashMap::new(),
            is_mixed: false,
            closed: vec![all.clone()],
        };
        let (mut cells, mut budget) = (vec![(all.clone(), clauses)], BUDGET);
        while let Some((cell, clauses)) = cells.pop().filter(|_| !tally.is_unknown()) {
            let Some(left) = budget.checked_sub(clauses.len() + tally.closed.len()) else {
                let why = Some("too many rules overlap it to be worked through".to_owned());
                tally.add(
                    all.clone(),
                    Outcome {
                        verdict: Verdict::Unknown,
                        rule: None,
                        why,
                    },
                );
                break;
            };
            budget = left;
            let touching = clauses
                .into_iter()
                .filter(|clause| clause.packets.intersects(&cell));
            let (clauses, _) = order::reachable(touching, |clause| clause.hit_on(&cell));
            let (whole, mut partial): (Vec<&Clause>, Vec<_>) = clauses
                .iter()
                .partition(|clause| clause.packets.covers(&cell));
            let outcome = order::resolve(whole.iter().map(|clause| clause.hit), self.default);

            // Rules that all agree need not be told apart, where the user would not recognise the difference.
            let agrees = |clause: &&Clause| {
                let action = clause.hit.rule.action;
                matches!(action, Action::Allow | Action::Deny)
                    && action.verdict() == outcome.verdict
                    && query.needed(&clause.packets).covers(&cell)
            };
            if partial.iter().all(agrees) {
                partial.clear();
            }
            let (pivot, how) = if partial.len() > FEW {
                (partial.len() / 2, Cut::Through)
            } else {
                (0, Cut::Around)
            };
            match partial
                .get(pivot)
                .and_then(|clause| cell.split(&clause.packets, how))
            {
                Some([a, b]) => cells.extend([(b, clauses.clone()), (a, clauses)]),
                None => tally.add(cell, outcome),
            }
        }
        tally.conclude(self.default)
    }
}

impl<'a> Clause<'a> {
    fn hit_on(&self, cell: &Packets) -> Hit<'a> {
        Hit {
            certain: self.hit.certain && self.packets.covers(cell),
            ..self.hit
        }
    }
}

struct Tally<'a> {
    query: &'a Query,
    parts: Vec<DecisionPart>,
    /// Where each verdict and rule is in `parts`.
    places: HashMap<(Verdict, Option<*const Rule>), usize>,
    /// Some part is not allowed.
    is_mixed: bool,
    /// What is needed, and has not been seen to pass for any value of what is not known.
    closed: Vec<Packets>,
}

impl Tally<'_> {
    fn add(&mut self, packets: Packets, Outcome { verdict, rule, why }: Outcome) {
        if verdict != Verdict::Deny {
            let open = self.query.needed(&packets);
            self.closed = self
                .closed
                .drain(..)
                .flat_map(|closed| closed.minus(&open))
                .collect();
        }
        self.is_mixed |= verdict != Verdict::Allow;
        let place = *self
            .places
            .entry((verdict, rule.map(Arc::as_ptr)))
            .or_insert(self.parts.len());
        match self.parts.get_mut(place) {
            Some(part) => part.packets = part.packets.hull(&packets),
            None => self.parts.push(DecisionPart {
                packets,
                verdict,
                rule: rule.cloned(),
                why,
            }),
        }
    }

    /// No further part can change that.
    fn is_unknown(&self) -> bool {
        self.closed.is_empty() && self.is_mixed
    }

    fn conclude(mut self, default: Verdict) -> Decision {
        self.parts.sort_by_key(|part| {
            (
                part.rule.is_none(),
                part.rule.as_ref().map(|rule| rule.place),
            )
        });
        let (all, parts) = (self.query.packets.clone(), self.parts);
        let of = |verdict| parts.iter().filter(move |part| part.verdict == verdict);
        let closed = self.closed.iter().cloned().reduce(|a, b| a.hull(&b));
        let whole = if let Some(packets) = closed {
            // The last is the one that a fix must beat in any case.
            let last = of(Verdict::Deny).rfind(|part| part.packets.intersects(&packets));
            DecisionPart {
                packets,
                verdict: Verdict::Deny,
                rule: last.and_then(|part| part.rule.clone()),
                why: None,
            }
        } else if let Some(doubtful) = of(Verdict::Unknown).next() {
            doubtful.clone()
        } else if of(Verdict::Deny).next().is_some() {
            // The broadest rule is the last, so the one before it is the exception.
            let last = parts.last().map_or(default, |part| part.verdict);
            let rule = parts
                .iter()
                .find(|part| part.verdict != last)
                .and_then(|part| part.rule.clone());
            DecisionPart {
                packets: all,
                verdict: Verdict::Unknown,
                rule,
                why: None,
            }
        } else {
            DecisionPart {
                packets: all,
                verdict: Verdict::Allow,
                rule: parts.first().and_then(|part| part.rule.clone()),
                why: None,
            }
        };
        Decision { whole, parts }
    }
}
