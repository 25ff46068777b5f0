//! `ssl_bump`: whether Squid passes a TLS connection through, opens it or closes it.

use super::matcher::{Matcher, Phase};
use crate::formats::site::UndecidedLine;
use crate::formats::site::squid::{BumpAction, Rule};
use crate::source::Location;

pub enum Handling<'a> {
    Tunnel,
    /// The client gets a certificate that the proxy has made.
    Bump(&'a Location),
    Terminate(&'a Location),
}

impl<'a> Matcher<'a> {
    /// Squid runs the list afresh at each of three steps, and the first match acts.
    pub fn handling_of_tls(&mut self) -> Result<Handling<'a>, UndecidedLine> {
        if !self.request.target.tls || !self.port.is_some_and(|port| port.may_bump) {
            return Ok(Handling::Tunnel);
        }
        let Some(first) = self.rule_at_step(1)? else {
            return Ok(Handling::Tunnel);
        };
        if !matches!(first.action, BumpAction::Peek | BumpAction::Stare) {
            return Ok(handling_by(first));
        }
        let Some(second) = self.rule_at_step(2)? else {
            return Ok(Handling::Tunnel);
        };
        if second.action != BumpAction::Stare {
            return Ok(handling_by(second));
        }
        Ok(handling_by(self.rule_at_step(3)?.unwrap_or(second)))
    }

    fn rule_at_step(&mut self, step: u8) -> Result<Option<&'a Rule<BumpAction>>, UndecidedLine> {
        self.enter(Phase::BumpStep(step));
        let rules = self.config.ssl_bump.iter();
        let candidates = self.candidates(rules.filter(|rule| can_act_at(rule.action, step)));
        if let Some(include) = candidates.include {
            return Err(include.clone());
        }
        let certain = candidates.certain.filter(|(_, result)| result.may_match);
        let rule = certain.map(|(rule, _)| rule);
        let action = rule.map_or(BumpAction::Splice, |rule| rule.action);
        for (other, result) in candidates.possible {
            if other.action != action
                && let Some(doubt) = result.doubt
            {
                return Err(doubt);
            }
        }
        Ok(rule)
    }
}

/// The third step is followed only after `stare`, when it is too late to splice.
fn can_act_at(action: BumpAction, step: u8) -> bool {
    match action {
        BumpAction::Bump | BumpAction::Terminate => true,
        BumpAction::Peek | BumpAction::Stare | BumpAction::Splice => step <= 2,
        BumpAction::SpliceAtOnce | BumpAction::BumpAtOnce => step == 1,
    }
}

/// After `peek` at the second step, Squid cannot read a TLS 1.3 server's certificate, and splices.
fn handling_by(rule: &Rule<BumpAction>) -> Handling<'_> {
    match rule.action {
        BumpAction::Peek | BumpAction::Splice | BumpAction::SpliceAtOnce => Handling::Tunnel,
        BumpAction::Stare | BumpAction::Bump | BumpAction::BumpAtOnce => Handling::Bump(&rule.at),
        BumpAction::Terminate => Handling::Terminate(&rule.at),
    }
}
