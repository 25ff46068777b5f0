//! The rules that almost let a connection through, and what stops each.

use std::sync::Arc;

use super::Trial;
use crate::firewall::{Action, Axis, Packets, Rule};
use crate::net::Names;
use crate::prose::{self, quote};

#[derive(Debug)]
pub struct NearMiss {
    pub rule: Arc<Rule>,
    pub miss: Miss,
    pub why: String,
}

/// The likeliest causes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Miss {
    Outranked,
    Disabled,
    On(Axis),
}

impl Trial {
    /// The allowing rules that fail in just one way.
    pub fn near_misses(&self) -> Vec<NearMiss> {
        let (packets, decider) = (&self.decision.whole.packets, self.decision.whole.rule.as_ref());
        let miss = |rule: &Arc<Rule>| {
            let (own, misses) = rule.closest(packets)?;
            let (miss, why) = match (misses.as_slice(), decider) {
                ([], _) if rule.disabled => (Miss::Disabled, "would allow this, but is disabled".to_owned()),
                ([], Some(decider)) if decider.action == Action::Deny && decider.place <= rule.place => {
                    let is_tie = rule.standing.split(',').next() == Some(&decider.standing);
                    (
                        Miss::Outranked,
                        format!("allows this, but {}", if is_tie { "a deny wins a tie" } else { "comes later" }),
                    )
                }
                (&[axis], _) if !rule.disabled => (Miss::On(axis), describe(axis, own)),
                _ => return None,
            };
            Some(NearMiss { rule: Arc::clone(rule), miss, why })
        };
        let mut misses: Vec<_> =
            self.firewall.rules().iter().filter(|rule| rule.action == Action::Allow).filter_map(miss).collect();
        misses.sort_by_key(|each| each.miss);
        misses
    }
}

/// The tags and the account of a VM. A default account is left out until its name is known.
pub fn symbols(names: &Names) -> String {
    let is_shown =
        |name: &String| !(name.is_empty() || name.contains(' ') || (name.starts_with('<') && name.contains('@')));
    let named: Vec<_> = names.patterns().filter(is_shown).map(|name| quote(&name)).collect();
    if named.is_empty() { "no tag".to_owned() } else { prose::and(named) }
}

fn any(names: &Names) -> String {
    prose::or(names.patterns().map(|name| quote(&name)))
}

fn describe(axis: Axis, own: &Packets) -> String {
    let allows = if own.services.is_all() { "would pass this" } else { "allows this port" };
    match axis {
        Axis::Target => format!("{allows}, but targets {}", any(&own.target)),
        Axis::Sender => format!("{allows}, but only from VMs with {}", any(&own.sender)),
        Axis::Source => format!("{allows}, but only from {}", own.source),
        Axis::Destination => format!("{allows}, but only to {}", own.destination),
        Axis::Host => format!("{allows}, but only to {}", any(&own.host)),
        Axis::Service => format!("fits both ends, but allows only {}", own.services),
    }
}
