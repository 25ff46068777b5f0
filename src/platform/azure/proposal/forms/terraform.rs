//! A proposed collection as Terraform configuration.

use crate::diagnostic::escape::{comments, hcl, hcl_body, hcl_list};
use crate::diagnostic::prose::quote;
use crate::platform::azure::exports::rule_spec::RuleType;
use crate::platform::azure::proposal::AllowCollection;
use crate::platform::azure::proposal::allow_rule::AllowRule;
use crate::platform::azure::proposal::slot::{GroupPlacement, TargetGroup};

/// The spaces for each level of nesting.
const INDENT: usize = 2;

pub fn configuration(collection: &AllowCollection) -> String {
    match &collection.slot.placement {
        GroupPlacement::Classic => classic_resource(collection),
        GroupPlacement::New(group) => group_resource(collection, group),
        GroupPlacement::Existing(group) => {
            let group = quote(&group.name);
            let instruction = format!("Add this block to the resource of the group {group}.");
            format!(
                "\n{}{}",
                comments([instruction]),
                collection_block(collection)
            )
        }
    }
}

fn classic_resource(collection: &AllowCollection) -> String {
    let firewall = &collection.owner;
    let resource_group = match &firewall.resource_group {
        Some(name) => hcl(name),
        None => "var.resource_group_name".to_owned(),
    };
    let mut arguments = collection_arguments(collection);
    arguments.push(("azure_firewall_name", hcl(firewall.name())));
    arguments.push(("resource_group_name", resource_group));

    let body = hcl_body(INDENT, &arguments) + &rule_blocks(collection, INDENT);
    let resource_type = format!("azurerm_firewall_{}", collection_keyword(collection));
    resource(&resource_type, &collection.slot.name, &body)
}

fn group_resource(collection: &AllowCollection, group: &TargetGroup) -> String {
    let policy_id = match collection.policy_id() {
        Some(id) => hcl(&id),
        None => "var.firewall_policy_id".to_owned(),
    };
    let arguments = [
        ("name", hcl(&group.name)),
        ("firewall_policy_id", policy_id),
        ("priority", group.priority.to_string()),
    ];
    let body = hcl_body(INDENT, &arguments) + &collection_block(collection);
    let resource_type = "azurerm_firewall_policy_rule_collection_group";
    resource(resource_type, &collection.slot.name, &body)
}

/// The collection as a block inside a group's resource.
fn collection_block(collection: &AllowCollection) -> String {
    let arguments = hcl_body(2 * INDENT, &collection_arguments(collection));
    let body = arguments + &rule_blocks(collection, 2 * INDENT);
    block(INDENT, &collection_keyword(collection), &body)
}

fn collection_keyword(collection: &AllowCollection) -> String {
    format!("{}_rule_collection", collection.rule_type.name())
}

fn collection_arguments(collection: &AllowCollection) -> Vec<(&'static str, String)> {
    vec![
        ("name", hcl(&collection.slot.name)),
        ("priority", collection.slot.priority.to_string()),
        ("action", hcl("Allow")),
    ]
}

fn rule_blocks(collection: &AllowCollection, indent: usize) -> String {
    let mut blocks = String::new();
    for rule in &collection.rules {
        let body = if collection.rule_type == RuleType::Network {
            network_rule_body(rule, indent + INDENT)
        } else {
            application_rule_body(collection, rule, indent + INDENT)
        };
        blocks += &block(indent, "rule", &body);
    }
    blocks
}

fn network_rule_body(rule: &AllowRule, indent: usize) -> String {
    let arguments = [
        ("name", hcl(&rule.name)),
        ("source_addresses", hcl_list(rule.source_cidrs())),
        ("protocols", hcl_list([rule.service.protocol_name()])),
        ("destination_addresses", hcl_list(&rule.destinations)),
        ("destination_ports", hcl_list(rule.service.port_texts())),
    ];
    hcl_body(indent, &arguments)
}

fn application_rule_body(collection: &AllowCollection, rule: &AllowRule, indent: usize) -> String {
    let (hosts_key, protocol_key) = if collection.slot.is_classic() {
        ("target_fqdns", "protocol")
    } else {
        ("destination_fqdns", "protocols")
    };
    let arguments = [
        ("name", hcl(&rule.name)),
        ("source_addresses", hcl_list(rule.source_cidrs())),
        (hosts_key, hcl_list(&rule.destinations)),
    ];
    let protocol_arguments = [
        ("type", hcl(&rule.service.protocol_name())),
        ("port", rule.service.port_texts().concat()),
    ];
    let protocol_body = hcl_body(indent + INDENT, &protocol_arguments);
    hcl_body(indent, &arguments) + &block(indent, protocol_key, &protocol_body)
}

fn resource(resource_type: &str, name: &str, body: &str) -> String {
    let header = format!("resource \"{resource_type}\" {}", hcl(name));
    block(0, &header, body)
}

fn block(indent: usize, header: &str, body: &str) -> String {
    let margin = " ".repeat(indent);
    format!("\n{margin}{header} {{\n{body}{margin}}}\n")
}
