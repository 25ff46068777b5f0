//! Proposes the NSG rules and the Azure Firewall rules that open a cluster's denied flows, and
//! simulates them.

mod allow_rule;
mod denied_flow;
mod forms;
mod nsg;
mod planner;
mod simulation;
mod slot;
#[cfg(test)]
mod tests;
pub mod without_export;

use std::sync::Arc;

use allow_rule::AllowRule;
use anyhow::Result;
use nsg::{NsgPlan, NsgRule};
use planner::CollectionPlanner;
use slot::CollectionSlot;

use super::exports::rule_spec::RuleType;
use super::{AzureResources, ResourceId, stages};
use crate::firewall::Verdict;
use crate::flows::proposal::{Proposal, StillBlocked};
use crate::flows::rule_names::NamesInUse;
use crate::flows::{FlowResults, Step};

#[derive(Default)]
struct ProposedAzureRules {
    /// In the order of their NSGs, directions and priorities.
    nsg_rules: Vec<NsgRule>,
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
    let nsg_plan = nsg::plan(results, resources, in_use);
    let mut still_blocked = if nsg_plan.rules.is_empty() {
        blocked_outside_firewall_rules(results, &nsg_plan)
    } else {
        let new_resources = nsg_plan.rules.iter().map(forms::nsg::resource).collect();
        let changed = simulation::resources_with(resources, &new_resources)?;
        let networks = [simulation::network_of(results.cluster, Arc::new(changed))?];
        blocked_outside_firewall_rules(&results.follow_again(&networks)?, &nsg_plan)
    };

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
    let rules = ProposedAzureRules {
        nsg_rules: nsg_plan.rules,
        collections,
    };
    Ok(Proposal::new(results, rules, still_blocked))
}

/// The flows that something other than the firewall's rules denies, such as an NSG or a route.
fn blocked_outside_firewall_rules(results: &FlowResults, nsg_plan: &NsgPlan) -> StillBlocked {
    let mut still_blocked = StillBlocked::default();
    for result in results.blocked() {
        for step in result.reportable_steps() {
            let is_by_firewall_rules = step.is_at(&stages::FIREWALL) && step.evaluation.is_some();
            if step.verdict != Verdict::Deny || is_by_firewall_rules {
                continue;
            }
            let remedy = match nsg_plan.withheld.get(&result.flow.key()) {
                Some(remedy) if step.rule_set.is_some() => remedy.clone(),
                _ => remedy_for(step),
            };
            still_blocked.add(result, remedy);
        }
    }
    still_blocked
}

fn remedy_for(step: &Step) -> String {
    let cause = step.cause();
    let is_by_nsg_rules = step.rule_set.is_some();
    // Azure's default rules take every IPv4 packet.
    if is_by_nsg_rules && step.rule.is_none() {
        return "No NSG rule is proposed for IPv6: add those rules by hand".to_owned();
    }
    if is_by_nsg_rules {
        return format!(
            "Too few priorities are free ahead of {cause}: give it a higher priority number, and \
             run this again"
        );
    }
    match step.remedy {
        Some(remedy) => format!("No firewall rule can open flows that {cause} stops: {remedy}"),
        None => format!("No firewall rule overrides {cause}: send the traffic to the firewall"),
    }
}
