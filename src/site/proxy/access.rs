//! A list of `allow` and `deny` lines, such as `http_access`.

use super::matcher::{Match, Matcher};
use crate::formats::site::UndecidedLine;
use crate::formats::site::squid::{Action, Rule};

pub struct Decision<'a> {
    pub action: Action,
    /// `None` if no line matches.
    pub rule: Option<&'a Rule<Action>>,
    /// Squid stopped at the rule to ask for a login, whatever the rule's action.
    pub asks_for_login: bool,
}

impl<'a> Matcher<'a> {
    /// The first line that matches decides. If none does, the answer is the opposite of the last
    /// line's action, and an empty list denies.
    pub fn decide(&mut self, rules: &'a [Rule<Action>]) -> Result<Decision<'a>, UndecidedLine> {
        let candidates = self.candidates(rules);
        if let Some(include) = candidates.include {
            return Err(include.clone());
        }
        let decision = match candidates.certain {
            Some((rule, result)) if result.may_ask_for_login => Decision {
                action: Action::Deny,
                rule: Some(rule),
                asks_for_login: true,
            },
            Some((rule, _)) => Decision {
                action: rule.action,
                rule: Some(rule),
                asks_for_login: false,
            },
            None => Decision {
                action: default_of(rules)?,
                rule: None,
                asks_for_login: false,
            },
        };
        for (rule, result) in candidates.possible {
            if may_differ(rule, &result, decision.action)
                && let Some(doubt) = result.doubt
            {
                return Err(doubt);
            }
        }
        Ok(decision)
    }
}

fn default_of(rules: &[Rule<Action>]) -> Result<Action, UndecidedLine> {
    let Some(last) = rules.last() else {
        return Ok(Action::Deny);
    };
    match &last.condition {
        Some(condition) => Err(condition.clone()),
        None => Ok(last.action.opposite()),
    }
}

fn may_differ(rule: &Rule<Action>, result: &Match, action: Action) -> bool {
    (result.may_match && rule.action != action)
        || (result.may_ask_for_login && action == Action::Allow)
}
