//! The controller's group as the ARM resource that it sends.

use serde_json::{Value, json};

use super::protocol::{SentApplicationProtocol, sent_network_protocol};
use super::{CompiledRules, SentCollection};
use crate::platform::azure::egress_rules::{EgressRule, entries_of};
use crate::platform::azure::exports::rule_spec::RuleType;
use crate::platform::azure::{AzureSettings, ResourceId};
use crate::source::Field;

impl CompiledRules {
    /// The IP groups are taken to be in the resource group of `policy`.
    pub fn to_json(&self, policy: &ResourceId, settings: &AzureSettings) -> Value {
        let mut collections = Vec::new();
        for collection in self.collections() {
            collections.push(collection_json(&collection, policy));
        }
        json!({
            "type": "Microsoft.Network/firewallPolicies/ruleCollectionGroups",
            "name": settings.group_name,
            "properties": {"priority": settings.group_priority, "ruleCollections": collections},
        })
    }
}

fn collection_json(collection: &SentCollection, policy: &ResourceId) -> Value {
    let mut rules = Vec::new();
    for sent in &collection.rules {
        let mut ip_group_ids = Vec::new();
        for label in sent.labels {
            ip_group_ids.push(policy.sibling("ipGroups", &label.ip_group_name()));
        }
        rules.push(rule_json(sent.rule, &ip_group_ids));
    }

    let first = collection.first.rule;
    json!({
        "ruleCollectionType": "FirewallPolicyFilterRuleCollection",
        "name": first.rule_collection_name.value,
        "priority": first.priority.value,
        "action": {"type": first.action.value},
        "rules": rules,
    })
}

/// The controller sends null for a rule whose type it does not know.
pub(super) fn rule_json(rule: &EgressRule, ip_group_ids: &[String]) -> Value {
    match rule.parsed_type() {
        Some(RuleType::Application) => application_rule_json(rule, ip_group_ids),
        Some(RuleType::Network) => network_rule_json(rule, ip_group_ids),
        Some(RuleType::Nat) | None => Value::Null,
    }
}

fn application_rule_json(rule: &EgressRule, ip_group_ids: &[String]) -> Value {
    let mut protocols = Vec::new();
    for written in rule.protocol.iter() {
        if let Some(sent) = SentApplicationProtocol::from_written(written) {
            protocols.push(json!({"protocolType": sent.protocol.arm_name(), "port": sent.port}));
        }
    }
    let urls = entries_of(&rule.target_urls);
    json!({
        "ruleType": "ApplicationRule",
        "name": rule.rule_name.value,
        "sourceIpGroups": ip_group_ids,
        "protocols": protocols,
        "targetFqdns": string_list(entries_of(&rule.target_fqdns)),
        "targetUrls": string_list(urls),
        "terminateTLS": !urls.is_empty(),
    })
}

fn network_rule_json(rule: &EgressRule, ip_group_ids: &[String]) -> Value {
    let written = rule.protocol.iter();
    let protocols: Vec<&str> = written.map(|text| sent_network_protocol(text)).collect();
    json!({
        "ruleType": "NetworkRule",
        "name": rule.rule_name.value,
        "sourceIpGroups": ip_group_ids,
        "ipProtocols": protocols,
        "destinationAddresses": string_list(entries_of(&rule.destination_addresses)),
        "destinationFqdns": string_list(entries_of(&rule.destination_fqdns)),
        "destinationPorts": string_list(entries_of(&rule.destination_ports)),
    })
}

fn string_list(entries: &[Field<String>]) -> Value {
    entries.iter().map(|entry| entry.as_str()).collect()
}
