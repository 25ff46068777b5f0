//! Applies the order of the rules: which of the matching rules a packet can reach, and what those
//! rules then decide.

use std::sync::Arc;

use super::{Action, Place, Rule, Verdict};

/// A rule that matches some of the packets in question.
#[derive(Clone, Copy)]
pub(super) struct RuleMatch<'a> {
    pub rule: &'a Arc<Rule>,
    /// The rule is sure to match all of the packets.
    pub is_certain: bool,
}

/// The matches that some packet can reach.
pub(super) struct ReachableMatches<T> {
    pub items: Vec<T>,
    /// No packet gets past these matches to the firewall's default.
    pub stop_every_packet: bool,
}

/// Keeps the `items` that some packet can reach. They must be in the order of their rules.
pub(super) fn reachable<'a, T>(
    items: impl Iterator<Item = T>,
    match_of: impl Fn(&T) -> RuleMatch<'a>,
) -> ReachableMatches<T> {
    let mut reached = Vec::new();
    let mut tier = 0;
    // The place of the last rule in this tier that is sure to match.
    let mut last_certain: Option<Place> = None;
    // Whether a packet may have left this tier for the next one.
    let mut may_leave_tier = false;
    for item in items {
        let RuleMatch { rule, is_certain } = match_of(&item);
        let place = rule.place;
        if let Some(certain) = last_certain
            && !may_leave_tier
            && (certain.tier, certain.rank) < (place.tier, place.rank)
        {
            break;
        }
        if place.tier != tier {
            tier = place.tier;
            last_certain = None;
            may_leave_tier = false;
        }
        if last_certain.is_some_and(|certain| certain.precedes(place)) {
            continue;
        }
        if is_certain {
            last_certain = Some(place);
        }
        if rule.action == Action::Next {
            may_leave_tier = true;
        }
        reached.push(item);
    }
    ReachableMatches {
        items: reached,
        stop_every_packet: last_certain.is_some() && !may_leave_tier,
    }
}

/// What happens to packets that all match the same rules.
#[derive(Clone)]
pub(super) struct MatchOutcome<'a> {
    pub verdict: Verdict,
    /// The rule that decides, or that keeps the verdict from being known.
    pub rule: Option<&'a Arc<Rule>>,
    /// Why the verdict is `Unknown`.
    pub why: Option<String>,
}

impl<'a> MatchOutcome<'a> {
    fn known(verdict: Verdict, rule: Option<&'a Arc<Rule>>) -> Self {
        Self {
            verdict,
            rule,
            why: None,
        }
    }

    fn unknown(rule: &'a Arc<Rule>, why: String) -> Self {
        Self {
            verdict: Verdict::Unknown,
            rule: Some(rule),
            why: Some(why),
        }
    }
}

/// The outcome for packets that all have these `matches`. The verdict is known only if every rule
/// that may decide gives the same one.
pub(super) fn resolve<'a>(
    matches: impl Iterator<Item = RuleMatch<'a>>,
    default: Verdict,
) -> MatchOutcome<'a> {
    let reached = reachable(matches, |matched| *matched);
    let (tier_exits, deciding): (Vec<RuleMatch>, Vec<RuleMatch>) = reached
        .items
        .iter()
        .partition(|matched| matched.rule.action == Action::Next);

    // The final rule decides if no other does. Without one, the default has that role.
    let mut final_rule = None;
    if reached.stop_every_packet {
        let last_certain = deciding.iter().rfind(|matched| matched.is_certain);
        final_rule = last_certain.map(|matched| matched.rule);
    }
    let verdict = final_rule.map_or(default, |rule| rule.action.verdict());

    let disagreeing = deciding
        .iter()
        .find(|matched| matched.rule.action.verdict() != verdict);
    if let Some(&disagreeing) = disagreeing {
        return explain_disagreement(disagreeing, &tier_exits, final_rule);
    }
    if final_rule.is_none() {
        return MatchOutcome::known(verdict, None);
    }
    let first_certain = deciding.iter().find(|matched| matched.is_certain);
    match first_certain.map(|matched| matched.rule) {
        Some(rule) if rule.action == Action::Opaque => {
            let why = format!("{rule} passes it to something that the files do not show");
            MatchOutcome::unknown(rule, why)
        }
        rule => MatchOutcome::known(verdict, rule),
    }
}

/// Says why it is not known whether the `disagreeing` rule decides. `tier_exits` are the matching
/// rules that send a packet on to the next tier.
fn explain_disagreement<'a>(
    disagreeing: RuleMatch<'a>,
    tier_exits: &[RuleMatch<'a>],
    final_rule: Option<&Arc<Rule>>,
) -> MatchOutcome<'a> {
    let rule = disagreeing.rule;
    if !disagreeing.is_certain {
        return MatchOutcome::unknown(rule, format!("{rule} may match: {}", rule.doubt));
    }
    let uncertain_exit = tier_exits
        .iter()
        .find(|exit| exit.rule.place.tier == rule.place.tier && !exit.is_certain);
    if let Some(exit) = uncertain_exit {
        let why = format!("{} may skip {rule}: {}", exit.rule, exit.rule.doubt);
        return MatchOutcome::unknown(exit.rule, why);
    }
    let why = match final_rule {
        Some(other) => format!("{rule} and {other} disagree, and their order is not defined"),
        None => format!("the place of {rule} in the order is not defined"),
    };
    MatchOutcome::unknown(rule, why)
}
