//! Up to 4.16 the bootstrap VM has no user tags, so some rules are wide only to reach it. This finds how far each can be
//! narrowed once that VM is gone, and simulates the result.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::{Leg, lasting_verdicts, scope};
use crate::cluster::role::Role;
use crate::platform::gcp::{GcpNetwork, Vpc};

/// The change to make to a rule after the install. An empty set leaves that side as it is.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Narrowing {
    /// The tags to target, in place of every VM.
    pub targets: BTreeSet<String>,
    /// The tags to admit, in place of the nodes' range.
    pub senders: BTreeSet<String>,
}

#[derive(Clone, Copy)]
enum Side {
    Targets,
    Senders,
}

impl Narrowing {
    fn set(&mut self, side: Side, tags: BTreeSet<String>) {
        match side {
            Side::Targets => self.targets = tags,
            Side::Senders => self.senders = tags,
        }
    }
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
pub fn advise(rules: &mut [Draft], legs: &[Leg], deployment: &GcpNetwork, vpc: &Vpc) {
    let control_plane = scope::tags_of_role(deployment, Role::ControlPlane);
    let compute = scope::tags_of_role(deployment, Role::Compute);
    let both = &control_plane | &compute;
    let choices = [control_plane, compute, both];

    let wanted = lasting_verdicts(rules, legs, vpc);
    for index in 0..rules.len() {
        for side in wide_sides(&rules[index]) {
            for tags in choices.iter().filter(|tags| !tags.is_empty()) {
                rules[index].narrowing.set(side, tags.clone());
                if lasting_verdicts(&after_install(rules), legs, vpc) == wanted {
                    break;
                }
                rules[index].narrowing.set(side, BTreeSet::new());
            }
        }
    }
}

/// The sides of a lasting rule that tags could narrow.
fn wide_sides(rule: &Draft) -> Vec<Side> {
    let mut sides = Vec::new();
    if rule.is_temporary {
        return sides;
    }
    if rule.targets.is_empty() {
        sides.push(Side::Targets);
    }
    // A rule that admits the whole internet gains nothing from losing the nodes' range.
    if !rule.node_range.is_empty() && rule.remote.size() <= scope::WIDE {
        sides.push(Side::Senders);
    }
    sides
}

/// The rules once the temporary ones are deleted and the advice has been followed.
fn after_install(rules: &[Draft]) -> Vec<Draft> {
    rules
        .iter()
        .filter(|rule| !rule.is_temporary)
        .map(Draft::narrowed)
        .collect()
}
