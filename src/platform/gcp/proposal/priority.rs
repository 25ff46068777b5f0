//! Chooses the priority of a proposed rule. A rule with a lower number wins.

use super::proposed_rule::ProposedVpcRule;
use super::simulation::VpcDenial;
use crate::firewall::{Decision, Rule, Verdict};
use crate::platform::gcp::vpc::Vpc;

const NO_RULE_HELPS: &str = "No VPC rule was found that opens these flows";

/// Lowers the rule's number no further than it takes to open `denial`. If no number does, the
/// error tells the user what to do instead.
pub fn raise_above_denies(
    rule: &mut ProposedVpcRule,
    denial: &VpcDenial,
    vpc: &Vpc,
) -> Result<(), String> {
    while let Some(deny_priority) = priority_to_beat(rule, denial, vpc)? {
        match deny_priority.checked_sub(1) {
            Some(priority) if priority < rule.priority => rule.priority = priority,
            _ => return Err(NO_RULE_HELPS.to_owned()),
        }
    }
    Ok(())
}

/// The priority of a deny rule that still wins against `rule`, or `None` if there is none to beat.
fn priority_to_beat(
    rule: &ProposedVpcRule,
    denial: &VpcDenial,
    vpc: &Vpc,
) -> Result<Option<u16>, String> {
    let firewall = denial.firewall_with(std::slice::from_ref(rule), vpc);
    let decision = firewall.decide(&denial.evaluation.query);

    if decision.whole.verdict == Verdict::Deny {
        let deny_rule = decision.whole.rule.as_ref().ok_or(NO_RULE_HELPS)?;
        return beatable_priority(deny_rule, vpc).map(Some);
    }
    // A deny of a few outside addresses is deliberate, so a rule for the whole internet must not
    // override it.
    if rule.has_broad_remote_ranges() {
        return Ok(None);
    }
    Ok(weakest_partial_deny(&decision, vpc))
}

fn beatable_priority(deny_rule: &Rule, vpc: &Vpc) -> Result<u16, String> {
    match vpc.priority_of(deny_rule) {
        Some(0) => Err(format!(
            "No VPC rule can come before {deny_rule}: narrow that rule, or give it a higher \
             priority number"
        )),
        Some(priority) => Ok(priority),
        None => Err(format!(
            "No VPC rule can override {deny_rule}: ask the policy's owner for an earlier \
             `goto_next` or `allow` rule"
        )),
    }
}

/// The highest number among the VPC rules that deny some of the packets and that can be beaten.
fn weakest_partial_deny(decision: &Decision, vpc: &Vpc) -> Option<u16> {
    decision
        .parts
        .iter()
        .filter(|part| part.verdict == Verdict::Deny)
        .filter_map(|part| vpc.priority_of(part.rule.as_ref()?))
        .filter(|&priority| priority > 0)
        .max()
}
