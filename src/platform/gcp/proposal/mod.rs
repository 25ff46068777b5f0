//! Proposes the VPC rules that open a cluster's denied flows.
//!
//! Each denial first gets a rule of its own. Those rules are then merged, and a simulation drops
//! the ones that turn out not to be needed.

mod forms;
mod missing_tags;
mod naming;
mod narrow;
mod priority;
mod proposed_rule;
mod scope;
mod simulation;
#[cfg(test)]
mod tests;
pub mod without_export;

use anyhow::Result;
use proposed_rule::ProposedVpcRule;
use simulation::{VpcDenial, VpcSimulation};

use super::direction::TrafficDirection;
use super::names::NetworkId;
use super::network::GcpNetwork;
use super::stages;
use super::vpc::Vpc;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::firewall::{Axis, Packets, Verdict};
use crate::flows::proposal::{Proposal, StillBlocked};
use crate::flows::rule_names::NamesInUse;
use crate::flows::{Balancer, Evaluation, FlowResult, FlowResults, Miss, Network, Peer, Step};

struct ProposedVpcRules {
    network: NetworkId,
    rules: Vec<ProposedVpcRule>,
    warnings: Vec<String>,
}

const PUBLIC_SOURCES: &str = "\
    the rules admit only `site.clients` to the public routes. The operators check those routes \
    from the public address of the Cloud NAT or of the proxy, and private clients arrive from a \
    public address too, so `site.clients` must have those addresses";

pub fn propose(
    results: &FlowResults,
    network: &GcpNetwork,
    vpc: &Vpc,
    in_use: &mut NamesInUse,
) -> Result<Proposal> {
    if !needs_new_tags(results, network) {
        return Ok(proposal_for(results, network, vpc, in_use));
    }
    let mut tagged = network.clone();
    let edit = missing_tags::add(&mut tagged, results.cluster, in_use);
    let networks: [Box<dyn Network>; 1] = [Box::new(tagged.clone())];
    let mut with_tags = results.follow_again(&networks)?;
    // The caller may have taken out the verdicts that depend on a placeholder.
    for (again, first) in with_tags.flows.iter_mut().zip(&results.flows) {
        if first.path.verdict() == Verdict::Unchecked {
            again.path = first.path.clone();
        }
    }
    let mut proposal = proposal_for(&with_tags, &tagged, vpc, in_use);
    proposal.config_edit = Some(edit);
    Ok(proposal)
}

/// Whether a rule is needed for VMs that have no tag to target.
fn needs_new_tags(results: &FlowResults, network: &GcpNetwork) -> bool {
    let mut denials = results.blocked().flat_map(firewall_denials);
    denials.any(|denial| {
        let scoped = scope::rule_for(&denial, results.cluster, network);
        scoped.untagged_role.is_some()
    })
}

fn proposal_for(
    results: &FlowResults,
    network: &GcpNetwork,
    vpc: &Vpc,
    in_use: &mut NamesInUse,
) -> Proposal {
    let mut still_blocked = StillBlocked::default();
    let rules = plan_rules(results, network, vpc, in_use, &mut still_blocked);
    Proposal::new(results, rules, still_blocked)
}

/// Adds each denied flow that no rule can open to `still_blocked`.
fn plan_rules(
    results: &FlowResults,
    network: &GcpNetwork,
    vpc: &Vpc,
    in_use: &mut NamesInUse,
    still_blocked: &mut StillBlocked,
) -> ProposedVpcRules {
    let cluster = results.cluster;
    let mut rules = Vec::new();
    let mut denials_to_open = Vec::new();

    for result in results.blocked() {
        for step in result.reportable_steps() {
            if step.verdict == Verdict::Deny && step.is_at(&stages::ROUTE) {
                still_blocked.add(result, remedy_for_route(step));
            }
        }

        // A flow gets rules only if they open all of its denials.
        let denials = firewall_denials(result);
        let rules_for_flow: Result<Vec<_>, _> = denials
            .iter()
            .map(|denial| rule_to_open(denial, cluster, network, vpc))
            .collect();
        match rules_for_flow {
            Ok(rules_for_flow) => {
                rules.extend(rules_for_flow);
                denials_to_open.extend(denials);
            }
            Err(remedy) => still_blocked.add(result, remedy),
        }
    }

    let simulation = VpcSimulation::new(denials_to_open, vpc);
    let mut rules = merge_by_lifetime(rules, vpc);
    drop_redundant_rules(&mut rules, &simulation);
    mark_temporary_rules(&mut rules, &simulation);
    narrow::add_advice(&mut rules, &simulation, network);
    naming::name_rules(&mut rules, &cluster.config.name, &network.inputs, in_use);

    let mut warnings = Vec::new();
    if opens_public_routes_to_clients_only(results) {
        warnings.push(PUBLIC_SOURCES.to_owned());
    }
    ProposedVpcRules {
        network: vpc.id.clone(),
        rules,
        warnings,
    }
}

fn opens_public_routes_to_clients_only(results: &FlowResults) -> bool {
    let cluster = results.cluster;
    if cluster.config.has_internal_ingress() || cluster.site().clients.is_empty() {
        return false;
    }
    let mut flows = results.blocked().map(|result| &result.flow);
    flows.any(|flow| flow.from == Peer::Clients && flow.via == Some(Balancer::Ingress))
}

/// No firewall rule helps if the route or the Cloud NAT is missing.
fn remedy_for_route(step: &Step) -> String {
    let mut near_misses = step.evaluation.iter().flat_map(Evaluation::near_misses);
    let route_for_other_tags = near_misses.find(|route| route.miss == Miss::On(Axis::Target));
    match route_for_other_tags {
        Some(route) => format!(
            "{} {}: add that tag to both pools",
            route.rule,
            route.describe()
        ),
        None => format!(
            "The cause is {}: the subnets need a default route and a Cloud NAT, or a proxy",
            step.cause()
        ),
    }
}

fn firewall_denials(result: &FlowResult) -> Vec<VpcDenial<'_>> {
    let flow = &result.flow;
    let bootstrap = Peer::Role(Role::Bootstrap);

    let mut denials = Vec::new();
    for step in result.reportable_steps() {
        let direction = if step.is_at(&stages::INGRESS) {
            TrafficDirection::Ingress
        } else if step.is_at(&stages::EGRESS) {
            TrafficDirection::Egress
        } else {
            continue;
        };
        if step.verdict == Verdict::Deny
            && let Some(evaluation) = &step.evaluation
        {
            denials.push(VpcDenial {
                flow,
                direction,
                evaluation,
                is_temporary: flow.from == bootstrap || flow.to == bootstrap,
            });
        }
    }
    denials
}

/// If no VPC rule can open `denial`, the error tells the user what to do instead.
fn rule_to_open(
    denial: &VpcDenial,
    cluster: &Ocp4Cluster,
    network: &GcpNetwork,
    vpc: &Vpc,
) -> Result<ProposedVpcRule, String> {
    let mut scoped = scope::rule_for(denial, cluster, network);
    priority::raise_above_denies(&mut scoped.rule, denial, vpc)?;

    let pool_tags = match scoped.untagged_role {
        None => return Ok(scoped.rule),
        Some(Role::Compute) => "compute[].platform.gcp.tags",
        Some(Role::Bootstrap | Role::ControlPlane) => "controlPlane.platform.gcp.tags",
    };
    Err(format!(
        "The VMs have no network tag that a rule can target: set `{pool_tags}` in the \
         install-config, and run this again"
    ))
}

/// Temporary rules are merged only with each other, so that they can be deleted after the install.
fn merge_by_lifetime(rules: Vec<ProposedVpcRule>, vpc: &Vpc) -> Vec<ProposedVpcRule> {
    let (mut temporary_rules, permanent_rules): (Vec<_>, Vec<_>) =
        rules.into_iter().partition(|rule| rule.is_temporary);

    let mut rules = proposed_rule::merge(permanent_rules);
    temporary_rules.retain(|temporary| !rules.iter().any(|rule| covers(rule, temporary, vpc)));
    rules.extend(proposed_rule::merge(temporary_rules));
    rules
}

/// Whether `rule` opens everything that `other` does.
fn covers(rule: &ProposedVpcRule, other: &ProposedVpcRule, vpc: &Vpc) -> bool {
    if rule.direction != other.direction || rule.priority > other.priority {
        return false;
    }
    let opened = rule.to_engine_rule(vpc, 0).must;
    let is_opened = |needed: &Packets| opened.iter().any(|packets| packets.covers(needed));
    other.to_engine_rule(vpc, 0).must.iter().all(is_opened)
}

/// Tries to drop the narrowest rules first, because a wide rule may be needed in any case.
fn drop_redundant_rules(rules: &mut Vec<ProposedVpcRule>, simulation: &VpcSimulation) {
    rules.sort_by_key(|rule| (rule.target_tags.is_empty(), rule.remote_ranges.size()));
    let wanted_verdicts = simulation.verdicts(rules);

    let mut index = 0;
    while index < rules.len() {
        let rule = rules.remove(index);
        let is_needed = simulation.verdicts(rules) != wanted_verdicts;
        if is_needed {
            rules.insert(index, rule);
            index += 1;
        }
    }
    rules.sort_by_key(|rule| (rule.is_temporary, rule.direction));
}

/// Decides again which rules can be deleted after the install. A rule that was made for the
/// bootstrap VM must stay if a permanent rule was dropped because of it.
fn mark_temporary_rules(rules: &mut [ProposedVpcRule], simulation: &VpcSimulation) {
    let wanted_verdicts = simulation.verdicts_after_install(rules);
    let mut remaining_rules = rules.to_vec();

    for (index, rule) in rules.iter_mut().enumerate().rev() {
        let removed_rule = remaining_rules.remove(index);
        rule.is_temporary = simulation.verdicts_after_install(&remaining_rules) == wanted_verdicts;
        if !rule.is_temporary {
            remaining_rules.insert(index, removed_rule);
        }
    }
}
