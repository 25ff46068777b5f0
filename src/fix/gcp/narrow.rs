//! Up to 4.16 the bootstrap VM has no user tags, so some rules are wide only to reach it. This finds how far each can be
//! narrowed once that VM is gone, and simulates the result.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::{Leg, lasting_verdicts, scope};
use crate::gcp::{Deployment, Vpc};
use crate::role::Role;

/// The change to make to a rule after the install. An empty set leaves that side as it is.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Narrowing {
    /// The tags to target, in place of every VM.
    pub targets: BTreeSet<String>,
    /// The tags to admit, in place of the nodes' range.
    pub senders: BTreeSet<String>,
}

impl Draft {
    /// The rule as it is once the advice has been followed.
    pub fn narrowed(&self) -> Self {
        let mut rule = self.clone();
        rule.targets.extend(self.narrowing.targets.iter().cloned());
        if !self.narrowing.senders.is_empty() {
            rule.senders.extend(self.narrowing.senders.iter().cloned());
            rule.remote = rule.remote.minus(&self.node_range);
        }
        rule
    }
}

/// Gives each lasting rule the fewest tags with which every lasting flow keeps its verdict.
pub fn advise(rules: &mut [Draft], legs: &[Leg], deployment: &Deployment, vpc: &Vpc) {
    let control_plane = scope::tags_of_role(deployment, Role::ControlPlane);
    let compute = scope::tags_of_role(deployment, Role::Compute);
    let both = &control_plane | &compute;
    let choices = [control_plane, compute, both];

    let wanted = lasting_verdicts(rules, legs, vpc);
    let keeps_verdicts = |rules: &[Draft]| {
        let after_install = Vec::from_iter(rules.iter().filter(|rule| !rule.is_temporary).map(Draft::narrowed));
        lasting_verdicts(&after_install, legs, vpc) == wanted
    };
    for index in 0..rules.len() {
        if rules[index].is_temporary {
            continue;
        }
        let may_narrow_targets = rules[index].targets.is_empty();
        // A rule that admits the whole internet gains nothing from losing the nodes' range.
        let may_narrow_senders = !rules[index].node_range.is_empty() && rules[index].remote.size() <= scope::WIDE;
        let mut narrow = |side: fn(&mut Narrowing) -> &mut BTreeSet<String>| {
            for tags in choices.iter().filter(|tags| !tags.is_empty()) {
                side(&mut rules[index].narrowing).clone_from(tags);
                if keeps_verdicts(rules) {
                    return;
                }
            }
            side(&mut rules[index].narrowing).clear();
        };
        if may_narrow_targets {
            narrow(|narrowing| &mut narrowing.targets);
        }
        if may_narrow_senders {
            narrow(|narrowing| &mut narrowing.senders);
        }
    }
}
