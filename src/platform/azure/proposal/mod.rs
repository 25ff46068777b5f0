//! Proposes the Azure Firewall rules that open a cluster's denied flows, and simulates them.

mod allow_rule;
mod denied_flow;
mod forms;
mod planner;
mod slot;
#[cfg(test)]
mod tests;

use allow_rule::AllowRule;
use anyhow::Result;
use planner::CollectionPlanner;
use slot::CollectionSlot;

use super::exports::rule_spec::RuleType;
use super::{AzureResources, ResourceId, stages};
use crate::firewall::Verdict;
use crate::flows::proposal::{Proposal, StillBlocked};
use crate::flows::rule_names::NamesInUse;
use crate::flows::{FlowResults, StageKind, Step};

struct ProposedCollections {
    collections: Vec<AllowCollection>,
}

/// A proposed rule collection. Its action is always Allow.
struct AllowCollection {
    /// The policy to add it to, or the firewall if that has classic rules.
    owner: ResourceId,
    rule_type: RuleType,
    slot: CollectionSlot,
    rules: Vec<AllowRule>,
}

pub fn propose(
    results: &FlowResults,
    resources: &AzureResources,
    in_use: &mut NamesInUse,
) -> Result<Proposal> {
    let cluster_name = results.cluster.config.name.to_string();
    let mut still_blocked = blocked_outside_firewall_rules(results);
    let mut collections = Vec::new();
    for policy in &resources.effective_policies {
        let mut planner = CollectionPlanner {
            resources,
            policy,
            cluster_name: &cluster_name,
            still_blocked: &mut still_blocked,
        };
        let flows = denied_flow::find_all(results, policy);
        collections.extend(planner.plan(flows, in_use)?);
    }
    let rules = ProposedCollections { collections };
    Ok(Proposal::new(results, rules, still_blocked))
}

/// The flows that something other than the firewall's rules denies, such as an NSG or a route.
fn blocked_outside_firewall_rules(results: &FlowResults) -> StillBlocked {
    let mut still_blocked = StillBlocked::default();
    for result in results.blocked() {
        for step in result.reportable_steps() {
            let is_by_firewall_rules = step.is_at(&stages::FIREWALL) && step.evaluation.is_some();
            if step.verdict == Verdict::Deny && !is_by_firewall_rules {
                still_blocked.add(result, remedy_for(step));
            }
        }
    }
    still_blocked
}

fn remedy_for(step: &Step) -> String {
    let cause = step.cause();
    if let Some(remedy) = step.remedy {
        return format!("No firewall rule can open flows that {cause} stops: {remedy}");
    }
    match step.stage.kind {
        StageKind::Egress => format!(
            "No firewall rule overrides an NSG: ahead of {cause}, add an outbound allow rule for \
             the final destination, not the firewall's address"
        ),
        StageKind::Ingress => format!(
            "No firewall rule overrides an NSG: ahead of {cause}, add an inbound allow rule for \
             these ports"
        ),
        _ => format!("No firewall rule overrides {cause}: send the traffic to the firewall"),
    }
}
