//! Combines the rules and policies of several exports.
//!
//! Two exports may hold the same rule. If the two copies differ, nothing shows which of them is
//! deployed, so that is an error.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::{Error, Result, anyhow};

use super::exports::policy::{GcpPolicy, PolicyType};
use super::exports::vpc_rule::VpcRule;
use super::exports::{FirewallListing, GcpExport};
use super::install_config::NetworkOrigin;
use super::names::NetworkId;
use crate::diagnostic::prose::quote;

/// A rule or a policy, with the export that holds it.
struct InExport<'a, T> {
    item: &'a T,
    export: &'a Arc<GcpExport>,
}

/// The network's VPC rules in order of name. A Terraform plan overrides the other exports.
pub fn vpc_rules(network: &NetworkId, exports: &[Arc<GcpExport>]) -> Result<Vec<VpcRule>> {
    let names_in_plans = rule_names_in_plans(exports);
    let mut rules_by_name: BTreeMap<&str, Vec<InExport<VpcRule>>> = BTreeMap::new();

    for export in exports {
        let is_proposal = export.listing == Some(FirewallListing::Proposal);
        for rule in &export.rules {
            let is_overridden = !export.is_plan() && names_in_plans.contains(&rule.name);
            if is_overridden || !network.may_be_network_of(rule.network.as_ref()) {
                continue;
            }

            let versions = rules_by_name.entry(&rule.name).or_default();
            if let Some(first) = versions.first() {
                if is_same_rule(first.item, rule) {
                    continue;
                }
                if !Arc::ptr_eq(first.export, export) && !is_proposal {
                    return Err(conflict("rule", &rule.name, first.export, export));
                }
            }
            versions.push(InExport { item: rule, export });
        }
    }

    let rules = rules_by_name.into_values().flatten();
    Ok(rules.map(|rule| rule.item.clone()).collect())
}

/// The rules that a Terraform plan keeps, creates, changes or deletes.
pub fn rule_names_in_plans(exports: &[Arc<GcpExport>]) -> HashSet<&String> {
    let mut names = HashSet::new();
    for export in exports {
        if let Some(deleted_rules) = &export.deleted_rules {
            names.extend(export.rules.iter().map(|rule| &rule.name));
            names.extend(deleted_rules);
        }
    }
    names
}

fn is_same_rule(a: &VpcRule, b: &VpcRule) -> bool {
    a.direction == b.direction && a.to_engine_rule(0, 0).acts_like(&b.to_engine_rule(0, 0))
}

/// The policies that apply to the network, in the order in which GCP tries them.
pub fn policies<'a>(
    network: &NetworkId,
    origin: NetworkOrigin,
    exports: &'a [Arc<GcpExport>],
) -> Result<Vec<&'a GcpPolicy>> {
    let mut kept: Vec<InExport<GcpPolicy>> = Vec::new();
    for export in exports {
        for policy in &export.policies {
            if !applies_to(policy, network, origin) {
                continue;
            }
            let copy = kept.iter().find(|other| {
                other.item.policy_type == policy.policy_type
                    && other.item.name == policy.name
                    && !Arc::ptr_eq(other.export, export)
            });
            match copy {
                Some(copy) if has_same_rules(copy.item, policy) => {}
                Some(copy) => return Err(conflict("policy", &policy.name, copy.export, export)),
                None => kept.push(InExport {
                    item: policy,
                    export,
                }),
            }
        }
    }

    let mut policies: Vec<&GcpPolicy> = kept.iter().map(|policy| policy.item).collect();
    policies.sort_by_key(|policy| (policy.policy_type, order_within_type(policy)));
    Ok(policies)
}

/// A new network has no policies of its own yet, but inherits those of its project's folders.
fn applies_to(policy: &GcpPolicy, network: &NetworkId, origin: NetworkOrigin) -> bool {
    let Some(policy_network) = &policy.network else {
        return true;
    };
    let is_inherited = origin == NetworkOrigin::CreatedByInstaller
        && policy.policy_type == PolicyType::Hierarchical
        && network.may_be_in_project(policy_network.project.as_deref());
    is_inherited || policy_network.may_be(network)
}

/// Hierarchical policies keep the order of the export, which lists a parent folder first.
fn order_within_type(policy: &GcpPolicy) -> i64 {
    if policy.policy_type == PolicyType::Hierarchical {
        0
    } else {
        policy.association_priority
    }
}

fn has_same_rules(a: &GcpPolicy, b: &GcpPolicy) -> bool {
    has_every_rule_of(a, b) && has_every_rule_of(b, a)
}

fn has_every_rule_of(policy: &GcpPolicy, other: &GcpPolicy) -> bool {
    let mut wanted_rules = other.rules.iter().filter(|rule| !rule.is_predefined);
    wanted_rules.all(|wanted| {
        let mut rules = policy.rules.iter();
        rules.any(|rule| rule.engine_rule.acts_like(&wanted.engine_rule))
    })
}

pub fn conflict(noun: &str, name: &str, first: &GcpExport, second: &GcpExport) -> Error {
    anyhow!(
        "{} and {} have different versions of the {noun} {}; keep only one of the files",
        first.file.name,
        second.file.name,
        quote(name)
    )
}
