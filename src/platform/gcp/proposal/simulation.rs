//! Checks the denied flows again, as if the proposed rules were deployed.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::proposed_rule::ProposedVpcRule;
use crate::firewall::{Firewall, Verdict};
use crate::flows::{Evaluation, Flow};
use crate::platform::gcp::direction::TrafficDirection;
use crate::platform::gcp::vpc::Vpc;

/// The ingress or the egress rules of one VM deny a flow.
pub struct VpcDenial<'a> {
    pub flow: &'a Flow,
    pub direction: TrafficDirection,
    pub evaluation: &'a Evaluation,
    /// The flow is to or from the bootstrap VM, so it is needed only during the install.
    pub is_temporary: bool,
}

impl VpcDenial<'_> {
    /// The firewall that denied the flow, with those of `rules` that have its direction.
    pub fn firewall_with(&self, rules: &[ProposedVpcRule], vpc: &Vpc) -> Firewall {
        let mut added_rules = Vec::new();
        for (index, rule) in rules.iter().enumerate() {
            if rule.direction == self.direction {
                // Counting down from the top gives blocks that no existing rule has.
                let block = usize::MAX - index;
                added_rules.push(Arc::new(rule.to_engine_rule(vpc, block)));
            }
        }
        self.evaluation.firewall.with(added_rules)
    }
}

pub struct VpcSimulation<'a> {
    denials: Vec<VpcDenial<'a>>,
    vpc: &'a Vpc,
}

impl<'a> VpcSimulation<'a> {
    pub fn new(denials: Vec<VpcDenial<'a>>, vpc: &'a Vpc) -> Self {
        Self { denials, vpc }
    }

    /// The new verdict for each denial.
    pub fn verdicts(&self, rules: &[ProposedVpcRule]) -> Vec<Verdict> {
        self.decide(self.denials.iter(), rules)
    }

    /// The same, but only for the flows that are still needed once the bootstrap VM is deleted.
    pub fn verdicts_after_install(&self, rules: &[ProposedVpcRule]) -> Vec<Verdict> {
        let denials = self.denials.iter().filter(|denial| !denial.is_temporary);
        self.decide(denials, rules)
    }

    fn decide<'d>(
        &self,
        denials: impl Iterator<Item = &'d VpcDenial<'d>>,
        rules: &[ProposedVpcRule],
    ) -> Vec<Verdict> {
        // All denials of one direction come from the same firewall, so it is extended only once.
        let mut firewalls = BTreeMap::new();
        let mut verdicts = Vec::new();
        for denial in denials {
            let firewall = firewalls
                .entry(denial.direction)
                .or_insert_with(|| denial.firewall_with(rules, self.vpc));
            verdicts.push(firewall.decide(&denial.evaluation.query).whole.verdict);
        }
        verdicts
    }
}
