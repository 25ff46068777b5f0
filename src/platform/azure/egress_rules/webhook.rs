//! What the egress controller's admission webhook refuses.

use std::collections::HashMap;

use super::{EgressRule, EgressRulesObject};
use crate::diagnostic::prose::quote;
use crate::source::Location;

/// One reason for which the webhook refuses an object.
pub struct WebhookRefusal<'a> {
    pub at: &'a Location,
    pub cause: String,
    pub help: &'static str,
    /// The setting of an earlier rule that this one conflicts with.
    pub conflicts_with: Option<&'a Location>,
}

/// The webhook stops at the first of these. They are all listed, so that one edit can fix them.
pub fn refusals(object: &EgressRulesObject) -> Vec<WebhookRefusal<'_>> {
    let mut first_by_priority = HashMap::new();
    let mut first_by_collection = HashMap::new();
    let mut refusals = Vec::new();
    for rule in object.rules() {
        let collection = rule.rule_collection_name.as_str();
        let first_with_priority = *first_by_priority.entry(*rule.priority).or_insert(rule);
        let first_in_collection = *first_by_collection.entry(collection).or_insert(rule);

        if !first_with_priority.rule_collection_name.is(collection) {
            refusals.push(priority_is_taken(rule, first_with_priority));
        } else if let Some(refusal) = conflict_in_collection(rule, first_in_collection) {
            refusals.push(refusal);
        }

        // The webhook takes every other type for a network rule.
        let wrong_field = if rule.is_application_rule() {
            check_application_fields(rule)
        } else {
            check_network_fields(rule)
        };
        if let Some(refusal) = wrong_field {
            refusals.push(refusal);
        }
    }
    refusals
}

fn priority_is_taken<'a>(rule: &'a EgressRule, earlier: &'a EgressRule) -> WebhookRefusal<'a> {
    WebhookRefusal {
        at: &rule.priority.at,
        cause: format!(
            "priority {} is already used by collection {}",
            rule.priority,
            quote(&earlier.rule_collection_name)
        ),
        help: "give each collection a unique priority, whatever its rule type",
        conflicts_with: Some(&earlier.priority.at),
    }
}

fn conflict_in_collection<'a>(
    rule: &'a EgressRule,
    first: &'a EgressRule,
) -> Option<WebhookRefusal<'a>> {
    let setting = rule.conflict_with(first)?;
    let at = rule.location_of(setting);
    let collection = quote(&rule.rule_collection_name);
    Some(WebhookRefusal {
        at,
        cause: format!(
            "collection {collection} already has a different `{}`",
            at.key()
        ),
        help: "`action`, `priority` and `ruleType` apply to the whole collection; move this rule \
               to another collection",
        conflicts_with: Some(first.location_of(setting)),
    })
}

/// Here and for a network rule, an empty list counts as set.
fn check_application_fields(rule: &EgressRule) -> Option<WebhookRefusal<'_>> {
    if rule.target_fqdns.is_none() {
        let help = "an application rule needs this field even with `targetUrls`; `targetFqdns: []` \
                    is enough";
        return Some(missing_field(rule, "`targetFqdns`", help));
    }
    let network_fields = [
        &rule.destination_addresses,
        &rule.destination_fqdns,
        &rule.destination_ports,
    ];
    let field = network_fields.into_iter().find_map(Option::as_ref)?;
    let help = "in an application rule, put the hosts in `targetFqdns` and the port in `protocol`";
    Some(forbidden_field(rule, &field.at, help))
}

fn check_network_fields(rule: &EgressRule) -> Option<WebhookRefusal<'_>> {
    if let Some(field) = rule.target_fqdns.as_ref().or(rule.target_urls.as_ref()) {
        let help = "this field needs `ruleType: Application`, which is case-sensitive";
        return Some(forbidden_field(rule, &field.at, help));
    }
    if rule.destination_addresses.is_some()
        && let Some(fqdns) = &rule.destination_fqdns
    {
        return Some(WebhookRefusal {
            at: &fqdns.at,
            cause: "`destinationFqdns` cannot be used together with `destinationAddresses`"
                .to_owned(),
            help: "split the rule in two",
            conflicts_with: None,
        });
    }
    if rule.destination_addresses.is_none() && rule.destination_fqdns.is_none() {
        let help = "add `destinationAddresses` or `destinationFqdns`";
        return Some(missing_field(rule, "destination", help));
    }
    if rule.destination_ports.is_none() {
        let help = "add the field, even for ICMP: `destinationPorts: [\"*\"]`";
        return Some(missing_field(rule, "`destinationPorts`", help));
    }
    None
}

fn missing_field<'a>(rule: &'a EgressRule, field: &str, help: &'static str) -> WebhookRefusal<'a> {
    WebhookRefusal {
        at: &rule.rule_name.at,
        cause: format!("rule {} has no {field}", quote(&rule.rule_name)),
        help,
        conflicts_with: None,
    }
}

fn forbidden_field<'a>(
    rule: &EgressRule,
    at: &'a Location,
    help: &'static str,
) -> WebhookRefusal<'a> {
    let rule_type = quote(&rule.rule_type);
    WebhookRefusal {
        at,
        cause: format!("a rule of type {rule_type} cannot have `{}`", at.key()),
        help,
        conflicts_with: None,
    }
}
