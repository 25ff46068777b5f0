//! What the order of rules means: which of the matching ones can be reached, and what they then decide.

use std::sync::Arc;

use super::{Action, Place, Rule, Verdict};

/// A rule that matches some packets.
#[derive(Clone, Copy)]
pub(super) struct Hit<'a> {
    pub rule: &'a Arc<Rule>,
    /// It is sure to match all of them.
    pub certain: bool,
}

/// Takes from `items`, which are in order, those that some packet can reach. The flag says that none gets past them.
pub(super) fn reachable<'a, T>(
    items: impl Iterator<Item = T>,
    hit: impl Fn(&T) -> Hit<'a>,
) -> (Vec<T>, bool) {
    let (mut reached, mut tier) = (Vec::new(), 0);
    // Within the tier: the last rule that is sure to match, and whether a packet may have left for the next tier.
    let (mut stop, mut leaves) = (None::<Place>, false);
    for item in items {
        let Hit { rule, certain } = hit(&item);
        let place = rule.place;
        if stop.is_some_and(|stop| !leaves && (stop.tier, stop.rank) < (place.tier, place.rank)) {
            break;
        }
        if place.tier != tier {
            (tier, stop, leaves) = (place.tier, None, false);
        }
        if stop.is_none_or(|stop| !stop.precedes(place)) {
            stop = if certain { Some(place) } else { stop };
            leaves |= rule.action == Action::Next;
            reached.push(item);
        }
    }
    (reached, stop.is_some() && !leaves)
}

#[derive(Clone)]
pub(super) struct Outcome<'a> {
    pub verdict: Verdict,
    /// The rule that decides, or that keeps the verdict from being known.
    pub rule: Option<&'a Arc<Rule>>,
    pub why: Option<String>,
}

/// The outcome for packets that all match the same rules.
pub(super) fn resolve<'a>(hits: impl Iterator<Item = Hit<'a>>, default: Verdict) -> Outcome<'a> {
    let (reached, ends) = reachable(hits, |hit| *hit);
    let (skips, deciders): (Vec<&Hit>, Vec<&Hit>) = reached
        .iter()
        .partition(|hit| hit.rule.action == Action::Next);
    let last = deciders
        .iter()
        .rfind(|hit| ends && hit.certain)
        .map(|hit| hit.rule);
    let verdict = last.map_or(default, |rule| rule.action.verdict());
    let unknown = |rule: &'a Arc<Rule>, why: String| Outcome {
        verdict: Verdict::Unknown,
        rule: Some(rule),
        why: Some(why),
    };

    if let Some(&&Hit { rule, certain }) = deciders
        .iter()
        .find(|hit| hit.rule.action.verdict() != verdict)
    {
        let skip = skips
            .iter()
            .find(|skip| skip.rule.place.tier == rule.place.tier && !skip.certain);
        return match (certain, skip, last) {
            (false, ..) => unknown(rule, format!("{rule} may match: {}", rule.doubt)),
            (true, Some(skip), _) => unknown(
                skip.rule,
                format!("{} may skip {rule}: {}", skip.rule, skip.rule.doubt),
            ),
            (true, None, Some(other)) => unknown(
                rule,
                format!("{rule} and {other} disagree, and their order is not defined"),
            ),
            (true, None, None) => unknown(
                rule,
                format!("the place of {rule} in the order is not defined"),
            ),
        };
    }
    match deciders
        .iter()
        .find(|hit| last.is_some() && hit.certain)
        .map(|hit| hit.rule)
    {
        Some(rule) if rule.action == Action::Opaque => unknown(
            rule,
            format!("{rule} hands it to something that cannot be seen"),
        ),
        rule => Outcome {
            verdict,
            rule,
            why: None,
        },
    }
}
