//! Proposes the NSG rules that open a cluster's denied flows.

mod opening;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use opening::{NsgEnd, Opening};

use crate::diagnostic::prose::{self, quote};
use crate::firewall::Action;
use crate::flows::FlowResults;
use crate::flows::rule_names::{NamesInUse, PriorityScope, name_for_rules};
use crate::net::Protocol;
use crate::platform::azure::exports::security_rule::{NsgDirection, SecurityRule};
use crate::platform::azure::{AzureResources, ResourceId};

/// The priorities that Azure accepts for a rule of an NSG.
pub const PRIORITIES: RangeInclusive<u64> = 100..=4096;
/// Azure refuses a longer description.
const MAX_DESCRIPTION_LENGTH: usize = 140;

/// A proposed rule. Its access is always Allow.
pub struct NsgRule {
    pub nsg: ResourceId,
    pub name: String,
    pub priority: u64,
    opening: Opening,
    /// The denies that it comes before only because no later priority is free.
    passed_denies: Vec<String>,
}

/// A flow gets no rule if no priority is free ahead of the rule that denies it.
pub fn plan(
    results: &FlowResults,
    resources: &AzureResources,
    in_use: &mut NamesInUse,
) -> Vec<NsgRule> {
    let mut openings = Vec::new();
    for result in results.blocked() {
        for step in result.reportable_steps() {
            openings.extend(opening::for_denial(&result.flow, step));
        }
    }
    let mut openings = opening::merge(openings);
    if openings.is_empty() {
        return Vec::new();
    }
    for rule in &resources.merged.security_rules {
        in_use.names.insert(rule.id.name().to_lowercase());
    }

    // The rules that have the least room ahead of their deny choose first.
    openings.sort_by_key(|opening| opening.denied_at);
    let cluster_name = name_for_rules(&results.cluster.config.name);
    let mut rules = Vec::new();
    for opening in openings {
        if let Some(nsg) = resources.merged.nsgs.get(opening.nsg)
            && let Some(priority) = reserve_priority(&opening, &nsg.id, resources, in_use)
        {
            rules.push(NsgRule {
                nsg: nsg.id.clone(),
                name: in_use.reserve_name(&name_for(&opening, &cluster_name)),
                priority,
                passed_denies: passed_denies(&opening, priority, &nsg.id, resources),
                opening,
            });
        }
    }
    rules.sort_by_key(|rule| (rule.opening.nsg, rule.direction(), rule.priority));
    rules
}

/// The priority is as late as it can be, so that the rule overrides no more than it must.
fn reserve_priority(
    opening: &Opening,
    nsg: &ResourceId,
    resources: &AzureResources,
    in_use: &mut NamesInUse,
) -> Option<u64> {
    let mut used = Vec::new();
    for rule in resources.security_rules_of(nsg) {
        if may_have_direction(rule, opening.direction) {
            used.extend(rule.priority);
        }
    }
    // Another cluster's exports may give more or less of the id, so only the name is compared.
    let nsg_name = nsg.name().to_lowercase();
    let scope = match opening.direction {
        NsgDirection::Inbound => PriorityScope::Inbound(nsg_name),
        NsgDirection::Outbound => PriorityScope::Outbound(nsg_name),
    };

    let latest = opening.denied_at.saturating_sub(1).min(*PRIORITIES.end());
    for priority in (*PRIORITIES.start()..=latest).rev() {
        let reservation = (scope.clone(), i64::try_from(priority).ok()?);
        if !used.contains(&priority) && in_use.priorities.insert(reservation) {
            return Some(priority);
        }
    }
    None
}

fn may_have_direction(rule: &SecurityRule, direction: NsgDirection) -> bool {
    rule.direction.is_none_or(|own| own == direction)
}

/// The names of the denies between the new rule and the one that it must come before.
fn passed_denies(
    opening: &Opening,
    priority: u64,
    nsg: &ResourceId,
    resources: &AzureResources,
) -> Vec<String> {
    let between = priority..opening.denied_at;
    let mut names = Vec::new();
    for rule in resources.security_rules_of(nsg) {
        let mut services = rule.services.known.iter();
        if rule.action == Action::Deny
            && may_have_direction(rule, opening.direction)
            && rule.priority.is_some_and(|own| between.contains(&own))
            && services.any(|services| services.intersects(&opening.services))
        {
            names.push(quote(rule.id.name()));
        }
    }
    names
}

fn name_for(opening: &Opening, cluster_name: &str) -> String {
    let direction = match opening.direction {
        NsgDirection::Inbound => "in",
        NsgDirection::Outbound => "out",
    };
    let traffic = match opening.destination {
        NsgEnd::Internet => "internet",
        _ => opening.flow_id,
    };
    format!("openshift-{cluster_name}-{direction}-{traffic}")
}

impl NsgRule {
    pub fn direction(&self) -> NsgDirection {
        self.opening.direction
    }

    pub fn sources(&self) -> Vec<String> {
        self.opening.source.prefixes()
    }

    pub fn destinations(&self) -> Vec<String> {
        self.opening.destination.prefixes()
    }

    /// The protocol as an NSG names it. It is `*` for one that an NSG has no name for.
    pub fn protocol_name(&self) -> &'static str {
        name_of_protocol(self.opening.protocol).unwrap_or("*")
    }

    /// Single ports and ranges, or just `*`.
    pub fn ports(&self) -> Vec<String> {
        let has_name = name_of_protocol(self.opening.protocol).is_some();
        match self.opening.services.by_protocol().first() {
            Some((_, Some(ports))) if has_name => ports.pieces().collect(),
            _ => vec!["*".to_owned()],
        }
    }

    pub fn purposes(&self) -> String {
        self.opening.purposes.join("; ")
    }

    /// As many of the purposes as Azure has room for.
    pub fn description(&self) -> String {
        let mut purposes = self.opening.purposes.clone();
        let mut description = format!("OpenShift: {}", purposes.join("; "));
        while description.len() > MAX_DESCRIPTION_LENGTH && purposes.pop().is_some() {
            description = format!("OpenShift: {}; and more", purposes.join("; "));
        }
        description
    }

    /// Each reason why the rule opens more than its flows need.
    pub fn why_wider_than_needed(&self) -> Vec<String> {
        let mut reasons = Vec::new();
        for reason in &self.opening.too_wide_because {
            reasons.push(format!("{}: {reason}", self.name));
        }
        if name_of_protocol(self.opening.protocol).is_none() {
            reasons.push(format!(
                "{}: an NSG has no name for the protocol {}, so the rule opens every protocol",
                self.name, self.opening.protocol
            ));
        }
        if !self.passed_denies.is_empty() {
            reasons.push(format!(
                "{}: no later priority is free, so the rule comes before {} too",
                self.name,
                prose::and(&self.passed_denies)
            ));
        }
        reasons
    }
}

fn name_of_protocol(protocol: Protocol) -> Option<&'static str> {
    match protocol {
        Protocol::TCP => Some("Tcp"),
        Protocol::UDP => Some("Udp"),
        Protocol(1) => Some("Icmp"),
        Protocol(50) => Some("Esp"),
        Protocol(51) => Some("Ah"),
        _ => None,
    }
}
