//! A proposed collection as an ARM resource.

use serde_json::{Value, json};

use crate::platform::azure::proposal::AllowCollection;
use crate::platform::azure::proposal::allow_rule::{AllowRule, AllowedService};
use crate::platform::azure::proposal::slot::{GroupPlacement, TargetGroup};

/// A resource that only adds to an existing one is marked `addToExisting`. If it were deployed as
/// it is, it would replace the existing collections.
pub fn resource(collection: &AllowCollection) -> Value {
    match &collection.slot.placement {
        GroupPlacement::Classic => firewall_addition(collection),
        GroupPlacement::New(group) => group_resource(collection, group),
        GroupPlacement::Existing(group) => {
            let mut resource = group_resource(collection, group);
            resource["addToExisting"] = json!(true);
            resource
        }
    }
}

fn firewall_addition(collection: &AllowCollection) -> Value {
    let list_key = format!("{}RuleCollections", collection.rule_type.name());
    let entry = json!({
        "name": collection.slot.name,
        "properties": collection_properties(collection),
    });
    json!({
        "type": "Microsoft.Network/azureFirewalls",
        "name": collection.owner.name(),
        "addToExisting": true,
        "properties": {list_key: [entry]},
    })
}

fn group_resource(collection: &AllowCollection, group: &TargetGroup) -> Value {
    let mut entry = collection_properties(collection);
    entry["name"] = json!(collection.slot.name);
    entry["ruleCollectionType"] = json!("FirewallPolicyFilterRuleCollection");

    let mut resource = json!({
        "type": "Microsoft.Network/firewallPolicies/ruleCollectionGroups",
        "name": collection.owner.child(&group.name).path(),
        "properties": {"priority": group.priority, "ruleCollections": [entry]},
    });
    // With an id to name the policy, the name is the group's alone, as in Azure's replies.
    if let Some(policy_id) = collection.policy_id() {
        resource["id"] = json!(format!("{policy_id}/ruleCollectionGroups/{}", group.name));
        resource["name"] = json!(group.name);
    }
    resource
}

fn collection_properties(collection: &AllowCollection) -> Value {
    let rules = collection.rules.iter();
    let rules: Vec<Value> = rules.map(|rule| rule_json(collection, rule)).collect();
    json!({"priority": collection.slot.priority, "action": {"type": "Allow"}, "rules": rules})
}

fn rule_json(collection: &AllowCollection, rule: &AllowRule) -> Value {
    let is_classic = collection.slot.is_classic();
    let protocol = rule.service.protocol_name();
    let mut json = match rule.service {
        AllowedService::Web { port, .. } => json!({
            "protocols": [{"protocolType": protocol, "port": port}],
            "targetFqdns": rule.destinations,
        }),
        AllowedService::Network { .. } => {
            let protocols_key = if is_classic {
                "protocols"
            } else {
                "ipProtocols"
            };
            json!({
                protocols_key: [protocol],
                "destinationPorts": rule.service.port_texts(),
                "destinationAddresses": rule.destinations,
            })
        }
    };
    json["name"] = json!(rule.name);
    json["description"] = json!(format!("OpenShift: {}", rule.purpose));
    json["sourceAddresses"] = json!(rule.source_cidrs());
    if !is_classic {
        json["ruleType"] = json!(collection.rule_type.arm_name());
    }
    json
}
