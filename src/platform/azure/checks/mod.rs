//! Azure's platform fields, networks and firewall policies.

pub mod egress_rules;
mod existing_network;
mod invalid_destination;
mod loose_wildcard;
mod missing_feature;
mod outbound_type;
mod platform;
mod policy_limit;
mod priority;
mod public_behind_firewall;
mod untrusted_inspection;

use super::{AzureResources, OnAzure};
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::flows::{Firewalls, FlowResults};
use crate::platform::azure::{RuleSpec, RuleType};
use crate::source::Location;

pub const CHECKS: &[crate::checks::Check] = &[
    platform::CHECK,
    outbound_type::CHECK,
    public_behind_firewall::CHECK,
    existing_network::CHECK,
    untrusted_inspection::CHECK,
    priority::CHECK,
    invalid_destination::CHECK,
    loose_wildcard::CHECK,
    missing_feature::CHECK,
    policy_limit::CHECK,
];

/// Runs `check` if the cluster is on Azure.
fn on_azure(results: &FlowResults, check: fn(&OnAzure) -> Vec<Finding>) -> Vec<Finding> {
    OnAzure::of(results)
        .map(|on_azure| check(&on_azure))
        .unwrap_or_default()
}

/// Runs `check` if the firewalls are Azure's.
fn on_resources(
    firewalls: &dyn Firewalls,
    check: fn(&AzureResources) -> Vec<Finding>,
) -> Vec<Finding> {
    firewalls.downcast().map(check).unwrap_or_default()
}

/// For a host that a rule with these terms cannot match.
pub(super) fn host_finding(at: &Location, terms: &RuleSpec, host: &str) -> Option<Finding> {
    let fault = terms.host_fault(host)?;
    let (severity, outcome) = if host.contains('/') {
        (Severity::Error, "refuses the rule")
    } else {
        (Severity::Warning, "refuses it or never matches it")
    };
    let help = match terms.kind {
        Some(RuleType::Network) if host == "*" => {
            "write `destinationAddresses: [\"*\"]`; the rule then comes before every application rule"
        }
        Some(RuleType::Network) if host.contains('*') => {
            "use an application rule, or name each host"
        }
        _ => "write one host name to an entry, such as `quay.io` or `*.quay.io`",
    };
    Some(Finding::new(
        severity,
        at,
        format!("{} {fault}, so Azure {outcome}", quote(host)),
        help,
    ))
}
