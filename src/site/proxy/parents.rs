//! Whether Squid has a way to the target: directly, or through a parent proxy.

use super::matcher::Matcher;
use crate::formats::site::UndecidedLine;
use crate::formats::site::squid::{Action, Parent};
use crate::source::Location;

pub enum WayOut<'a> {
    Direct,
    /// The `cache_peer` line.
    Parent(&'a Location),
    /// The `never_direct` line, which leaves only parents, of which none takes the request.
    None(&'a Location),
}

impl<'a> Matcher<'a> {
    pub fn way_out(&mut self) -> Result<WayOut<'a>, UndecidedLine> {
        let config = self.config;
        let Some(last_rule) = config.never_direct.last() else {
            return Ok(WayOut::Direct);
        };
        let mut doubt = self.unsupplied_include().cloned();
        let mut parent_at = None;
        for parent in &config.parents {
            match self.may_use(parent) {
                Ok(true) => parent_at = parent_at.or(Some(&parent.at)),
                Ok(false) => {}
                Err(line) => doubt = doubt.or(Some(line)),
            }
        }

        let always = self.decide(&config.always_direct);
        let never = self.decide(&config.never_direct);
        let is_direct = always.as_ref().is_ok_and(|it| it.action == Action::Allow)
            || never.as_ref().is_ok_and(|it| it.action == Action::Deny);
        if is_direct {
            return Ok(WayOut::Direct);
        }
        if let Some(at) = parent_at {
            return Ok(WayOut::Parent(at));
        }
        always?;
        let rule = never?.rule.unwrap_or(last_rule);
        doubt.map_or(Ok(WayOut::None(&rule.at)), Err)
    }

    fn may_use(&mut self, parent: &'a Parent) -> Result<bool, UndecidedLine> {
        if parent.access.is_empty() {
            return Ok(true);
        }
        Ok(self.decide(&parent.access)?.action == Action::Allow)
    }
}
