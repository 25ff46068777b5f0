//! The flows that a firewall's rules deny, or may deny.

use std::sync::Arc;

use crate::firewall::{Action, Query, Rule, Verdict};
use crate::flows::{Evaluation, FlowResult, FlowResults};
use crate::net::{Application, Names};
use crate::platform::azure::effective_policy::EffectivePolicy;
use crate::platform::azure::exports::rule_spec::RuleType;

pub struct FlowDeniedByPolicy<'a> {
    pub result: &'a FlowResult,
    /// The flow as the firewall sees it.
    pub query: &'a Query,
    /// The type of rule that can allow it.
    pub rule_type: RuleType,
    /// The rules that are known to deny it. The new rule must come before them.
    pub deny_rules: Vec<Arc<Rule>>,
    /// The flow's verdict is `unknown`, as a rule or a route may let it through already. It gets a
    /// new rule only if that makes it sure to pass.
    pub may_already_pass: bool,
}

/// The denied flows come first, and then those whose verdict is unknown.
pub fn find_all<'a>(
    results: &'a FlowResults,
    policy: &EffectivePolicy,
) -> Vec<FlowDeniedByPolicy<'a>> {
    let mut flows = Vec::new();
    for verdict in [Verdict::Deny, Verdict::Unknown] {
        for result in results.flows.iter().filter(|result| result.is(verdict)) {
            for step in result.reportable_steps() {
                if step.verdict == verdict
                    && step.was_decided_by(&policy.firewall)
                    && let Some(evaluation) = &step.evaluation
                {
                    flows.push(FlowDeniedByPolicy::new(result, evaluation));
                }
            }
        }
    }
    flows
}

impl<'a> FlowDeniedByPolicy<'a> {
    fn new(result: &'a FlowResult, evaluation: &'a Evaluation) -> Self {
        let packets = &evaluation.query.packets;
        let carries_host_name =
            result.flow.application != Application::Other && packets.host != Names::nameless();
        let rule_type = if carries_host_name {
            RuleType::Application
        } else {
            RuleType::Network
        };

        let may_already_pass = result.is(Verdict::Unknown);
        let mut deny_rules = Vec::new();
        if may_already_pass {
            for rule in evaluation.firewall.rules() {
                if rule.action == Action::Deny && rule.may_match(packets) {
                    deny_rules.push(Arc::clone(rule));
                }
            }
        } else if let Some(rule) = &evaluation.decision.whole.rule {
            deny_rules.push(Arc::clone(rule));
        }

        Self {
            result,
            query: &evaluation.query,
            rule_type,
            deny_rules,
            may_already_pass,
        }
    }
}
