//! The rules that almost let a connection through, and what stops each.

use std::sync::Arc;

use super::Evaluation;
use crate::diagnostic::prose::{self, quote};
use crate::firewall::{Action, Axis, Packets, Rule};
use crate::net::Names;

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

impl Evaluation {
    /// The rules that are tried before the deciding one, or all if none decides. Those that come close have the reason
    /// why they do not match.
    pub fn passed_over(&self) -> Vec<(&Arc<Rule>, Option<String>)> {
        let (packets, decider) = (&self.query.packets, self.decision.whole.rule.as_ref());
        let earlier = self
            .firewall
            .rules()
            .iter()
            .take_while(|rule| decider.is_none_or(|decider| !Arc::ptr_eq(rule, decider)));
        let why = |rule: &Rule| match rule.closest(packets) {
            None => Some("matches nothing".to_owned()),
            Some((own, misses)) => match misses.as_slice() {
                [] if rule.must.iter().any(|own| own.intersects(packets)) => {
                    Some("matches only in part".to_owned())
                }
                [] => Some(format!("may match: {}", rule.doubt)),
                [Axis::Host] if !are_kin(&own.host, &packets.host) => None,
                &[axis] => Some(format!("is only {}", scope(axis, own))),
                _ => None,
            },
        };
        earlier.map(|rule| (rule, why(rule))).collect()
    }

    /// The allowing rules that fail in just one way.
    pub fn near_misses(&self) -> Vec<NearMiss> {
        let (packets, decider) = (
            &self.decision.whole.packets,
            self.decision.whole.rule.as_ref(),
        );
        let miss = |rule: &Arc<Rule>| {
            let (own, misses) = rule.closest(packets)?;
            let (miss, why) = match (misses.as_slice(), decider) {
                ([], _) if rule.disabled => (
                    Miss::Disabled,
                    "would allow this, but is disabled".to_owned(),
                ),
                ([], Some(decider))
                    if decider.action == Action::Deny && decider.place <= rule.place =>
                {
                    let cause = match (
                        rule.standing.split(',').next(),
                        decider.standing.split(',').next(),
                    ) {
                        (own, other)
                            if own == other
                                && own.is_some_and(|own| own.starts_with("priority")) =>
                        {
                            "a deny wins a tie"
                        }
                        _ if rule.standing.starts_with("application")
                            && decider.standing.starts_with("network") =>
                        {
                            "every network rule comes first"
                        }
                        _ => "comes later",
                    };
                    (Miss::Outranked, format!("allows this, but {cause}"))
                }
                (&[axis], _)
                    if !rule.disabled
                        && (axis != Axis::Host || are_kin(&own.host, &packets.host)) =>
                {
                    (Miss::On(axis), describe(axis, own))
                }
                _ => return None,
            };
            Some(NearMiss {
                rule: Arc::clone(rule),
                miss,
                why,
            })
        };
        let mut misses: Vec<_> = self
            .firewall
            .rules()
            .iter()
            .filter(|rule| rule.action == Action::Allow)
            .filter_map(miss)
            .collect();
        misses.sort_by_key(|each| each.miss);
        misses
    }
}

/// The tags and the account of a VM. A default account is left out until its name is known.
pub fn symbols(names: &Names) -> String {
    let is_shown = |name: &String| {
        !(name.is_empty() || name.contains(' ') || (name.starts_with('<') && name.contains('@')))
    };
    let named: Vec<_> = names
        .patterns()
        .filter(is_shown)
        .map(|name| quote(&name))
        .collect();
    if named.is_empty() {
        "no tag".to_owned()
    } else {
        prose::and(named)
    }
}

fn any(names: &Names) -> String {
    prose::or(names.patterns().map(|name| quote(&name)))
}

fn describe(axis: Axis, own: &Packets) -> String {
    let allows = if own.services.is_all() {
        "would pass this"
    } else {
        "allows this port"
    };
    match axis {
        Axis::Target => format!("{allows}, but targets {}", any(&own.target)),
        Axis::Service => format!("fits both ends, but is only {}", scope(axis, own)),
        _ => format!("{allows}, but only {}", scope(axis, own)),
    }
}

fn scope(axis: Axis, own: &Packets) -> String {
    match axis {
        Axis::Target => format!("on VMs with {}", any(&own.target)),
        Axis::Sender => format!("from machines with {}", any(&own.sender)),
        Axis::Source => format!("from {}", own.source),
        Axis::Destination => format!("to {}", own.destination),
        Axis::Host if own.host == Names::nameless() => "to an address".to_owned(),
        Axis::Host => format!("to {}", any(&own.host)),
        Axis::Service => format!("for {:#}", own.services),
    }
}

/// Whether two sets of hosts have a domain in common.
fn are_kin(a: &Names, b: &Names) -> bool {
    let domain = |host: String| {
        Vec::from_iter(host.rsplit('.').take(2))
            .concat()
            .replace('*', "")
    };
    b.patterns()
        .map(domain)
        .any(|own| own.is_empty() || a.patterns().map(domain).any(|other| other == own))
}
