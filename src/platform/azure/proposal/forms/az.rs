//! A proposed collection as az commands.

use crate::diagnostic::escape::{shell, shell_variable};
use crate::platform::azure::ResourceId;
use crate::platform::azure::exports::fields::has_unresolved_part;
use crate::platform::azure::exports::rule_spec::RuleType;
use crate::platform::azure::proposal::AllowCollection;
use crate::platform::azure::proposal::allow_rule::AllowRule;
use crate::platform::azure::proposal::slot::{GroupPlacement, TargetGroup};

/// az creates a collection together with its first rule, and adds the other rules one by one.
#[derive(Clone, Copy, PartialEq)]
enum AzOperation {
    CreateCollection,
    AddRule,
}

pub fn commands(collection: &AllowCollection) -> String {
    let mut script = String::new();
    if let GroupPlacement::New(group) = &collection.slot.placement {
        script += &command(&[
            "policy rule-collection-group create".to_owned(),
            policy_flags(&collection.owner),
            format!(
                "--name {} --priority {}",
                shell(&group.name),
                group.priority
            ),
        ]);
    }

    let mut operation = AzOperation::CreateCollection;
    for rule in &collection.rules {
        let mut lines = match &collection.slot.placement {
            GroupPlacement::Classic => classic_rule_lines(collection, rule, operation),
            GroupPlacement::New(group) | GroupPlacement::Existing(group) => {
                policy_rule_lines(collection, group, rule, operation)
            }
        };
        lines.push(traffic_flags(collection, rule));
        script += &command(&lines);
        operation = AzOperation::AddRule;
    }
    script
}

fn command(lines: &[String]) -> String {
    format!("\naz network firewall {}\n", lines.join(" \\\n  "))
}

fn classic_rule_lines(
    collection: &AllowCollection,
    rule: &AllowRule,
    operation: AzOperation,
) -> Vec<String> {
    let firewall_name = value_or_variable(collection.owner.name(), "FIREWALL");
    let mut collection_flags = format!("--collection-name {}", shell(&collection.slot.name));
    if operation == AzOperation::CreateCollection {
        collection_flags += &format!(" --priority {} --action Allow", collection.slot.priority);
    }
    vec![
        format!("{}-rule create", collection.rule_type.name()),
        format!(
            "{} --firewall-name {firewall_name}",
            scope_flags(&collection.owner)
        ),
        format!("{collection_flags} --name {}", shell(&rule.name)),
    ]
}

fn policy_rule_lines(
    collection: &AllowCollection,
    group: &TargetGroup,
    rule: &AllowRule,
    operation: AzOperation,
) -> Vec<String> {
    let policy = policy_flags(&collection.owner);
    let group_flags = format!(
        "{policy} --rule-collection-group-name {}",
        shell(&group.name)
    );
    let collection_name = shell(&collection.slot.name);
    let priority = collection.slot.priority;
    let rule_name = shell(&rule.name);
    let rule_type = collection.rule_type.arm_name();
    match operation {
        AzOperation::CreateCollection => vec![
            "policy rule-collection-group collection add-filter-collection".to_owned(),
            group_flags,
            format!(
                "--name {collection_name} --collection-priority {priority} --action Allow \
                 --rule-name {rule_name} --rule-type {rule_type}"
            ),
        ],
        AzOperation::AddRule => vec![
            "policy rule-collection-group collection rule add".to_owned(),
            group_flags,
            format!(
                "--collection-name {collection_name} --name {rule_name} --rule-type {rule_type}"
            ),
        ],
    }
}

/// The flags for the rule's sources, protocol, ports and destinations.
fn traffic_flags(collection: &AllowCollection, rule: &AllowRule) -> String {
    let sources = shell_words(&rule.source_cidrs());
    let protocol = rule.service.protocol_name();
    let ports = shell_words(&rule.service.port_texts());
    let destinations = shell_words(&rule.destinations);
    if collection.rule_type == RuleType::Application {
        return format!(
            "--source-addresses {sources} --protocols {protocol}={ports} --target-fqdns \
             {destinations}"
        );
    }
    let protocol_flag = if collection.slot.is_classic() {
        "--protocols"
    } else {
        "--ip-protocols"
    };
    format!(
        "--source-addresses {sources} {protocol_flag} {protocol} --destination-ports {ports} \
         --destination-addresses {destinations}"
    )
}

fn policy_flags(policy: &ResourceId) -> String {
    let name = value_or_variable(policy.name(), "POLICY");
    format!("{} --policy-name {name}", scope_flags(policy))
}

fn scope_flags(id: &ResourceId) -> String {
    let resource_group = id.resource_group.as_deref().unwrap_or_default();
    let resource_group = value_or_variable(resource_group, "RESOURCE_GROUP");
    let mut flags = format!("--resource-group {resource_group}");
    if let Some(subscription) = &id.subscription {
        flags += &format!(" --subscription {}", shell(subscription));
    }
    flags
}

/// A value that no file gives is left to a shell variable, which stops the script if it is unset.
fn value_or_variable(value: &str, variable: &str) -> String {
    if value.is_empty() || has_unresolved_part(value) {
        shell_variable(variable)
    } else {
        shell(value)
    }
}

pub(super) fn shell_words(words: &[String]) -> String {
    let quoted: Vec<String> = words.iter().map(|word| shell(word)).collect();
    quoted.join(" ")
}
