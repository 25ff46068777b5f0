//! Reads AzureFirewallRules, the custom resource of the Azure Firewall egress controller.
//!
//! The doc comments on the types that derive `JsonSchema` become the descriptions in the CRD.

mod crd;
pub mod webhook;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub use crd::definition;
use schemars::JsonSchema;

use super::exports::rule_spec::RuleType;
use crate::firewall::Action;
use crate::formats::Input;
use crate::source::yaml::Node;
use crate::source::{Cursor, DecodeIssue, Decoder, Field, KeyCase, Location, Unreadable};

pub const KIND: &str = "AzureFirewallRules";
pub const API_VERSION: &str = "egress.azure-firewall-egress-controller.io/v1";

/// One AzureFirewallRules object.
#[derive(Debug)]
pub struct EgressRulesObject {
    pub api_version: Field<String>,
    pub name: Field<String>,
    pub spec: EgressRulesSpec,
    /// The required fields that are not set.
    pub missing_fields: Vec<Location>,
    pub decode_issues: Vec<DecodeIssue>,
}

/// Egress rules for Azure Firewall, by node label.
#[derive(Debug, JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub struct EgressRulesSpec {
    #[schemars(with = "Option<Vec<EgressEntry>>")]
    pub egress_rules: Vec<EgressEntry>,
}

#[derive(Debug, JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub struct EgressEntry {
    /// Must be unique among the entries of all objects.
    pub name: Field<String>,
    /// The rules apply to a node that has any one of these labels.
    #[schemars(with = "Vec<BTreeMap<String, String>>")]
    pub node_selector: Field<Vec<NodeLabel>>,
    pub rules: Vec<EgressRule>,
}

/// One label in a `nodeSelector`, which is a list of mappings.
#[derive(Debug)]
pub struct NodeLabel {
    pub key: String,
    pub value: String,
    pub at: Location,
    /// Which of the selector's mappings the label is in.
    pub mapping_index: usize,
}

type StringList = Field<Vec<Field<String>>>;

#[derive(Debug, JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub struct EgressRule {
    pub rule_name: Field<String>,
    pub rule_collection_name: Field<String>,
    /// The collection's priority, from 100 to 65000.
    pub priority: Field<i32>,
    /// `Allow` or `Deny`, for the whole collection.
    pub action: Field<String>,
    /// `Application` or `Network`.
    pub rule_type: Field<String>,
    /// `HTTP:80` or `HTTPS:443` in an application rule; `TCP`, `UDP`, `ICMP` or `ANY` in a network rule.
    pub protocol: StringList,
    pub target_fqdns: Option<StringList>,
    pub target_urls: Option<StringList>,
    pub destination_addresses: Option<StringList>,
    pub destination_fqdns: Option<StringList>,
    pub destination_ports: Option<StringList>,
}

/// Returns no objects for a file of another format.
pub fn read(input: &Input) -> Result<Vec<Arc<EgressRulesObject>>, Unreadable> {
    let file = &input.file;
    if !file.text.contains(KIND) || !file.text.contains("egressRules") {
        return Ok(Vec::new());
    }
    if let Some(fault) = &input.yaml().fault {
        return Err(fault.clone());
    }

    let mut objects = Vec::new();
    for node in input.object_nodes() {
        if node.get("kind").and_then(Node::text) != Some(KIND) {
            continue;
        }
        let decoder = Decoder::new(file, KeyCase::Exact);
        let mut object = EgressRulesObject::read(&decoder.root(node));
        object.decode_issues = decoder.take_issues();
        objects.push(Arc::new(object));
    }
    Ok(objects)
}

impl EgressRulesObject {
    fn read(root: &Cursor) -> Self {
        let mut missing_fields = Vec::new();
        let spec = root.get("spec");
        let name = required(&root.get("metadata"), "name", &mut missing_fields).string_only();
        let mut egress_rules = Vec::new();
        for entry in spec.get("egressRules").items() {
            egress_rules.push(EgressEntry::read(&entry, &mut missing_fields));
        }
        let api_version = root.get("apiVersion").text();
        spec.expect_no_other_keys(&[]);
        root.expect_no_other_keys(&["kind", "status"]);

        Self {
            api_version,
            name,
            spec: EgressRulesSpec { egress_rules },
            missing_fields,
            decode_issues: Vec::new(),
        }
    }

    pub fn rules(&self) -> impl Iterator<Item = &EgressRule> {
        self.spec.egress_rules.iter().flat_map(|entry| &entry.rules)
    }

    /// The API server checks this before the webhook sees the object.
    pub fn fits_schema(&self) -> bool {
        let mut issues = self.decode_issues.iter();
        let has_wrong_type = issues.any(|issue| matches!(issue, DecodeIssue::WrongType { .. }));
        self.api_version.is(API_VERSION) && self.missing_fields.is_empty() && !has_wrong_type
    }
}

/// Gets a field, and adds it to `missing` if it is not set.
fn required<'a>(parent: &Cursor<'a>, key: &'static str, missing: &mut Vec<Location>) -> Cursor<'a> {
    let field = parent.get(key);
    // A parent of the wrong type is reported already.
    let has_wrong_parent = parent.exists() && !parent.is_mapping();
    if !field.exists() && !has_wrong_parent {
        missing.push(field.at.clone());
    }
    field
}

impl EgressEntry {
    fn read(entry: &Cursor, missing: &mut Vec<Location>) -> Self {
        let name = required(entry, "name", missing).string_only();
        let node_selector = read_selector(&required(entry, "nodeSelector", missing));
        let rule_list = required(entry, "rules", missing);
        entry.expect_no_other_keys(&[]);

        let mut rules = Vec::new();
        for rule in rule_list.items() {
            rules.push(EgressRule::read(&rule, missing));
        }
        Self {
            name,
            node_selector,
            rules,
        }
    }
}

fn read_selector(selector: &Cursor) -> Field<Vec<NodeLabel>> {
    let mut labels = Vec::new();
    for (mapping_index, mapping) in selector.items().iter().enumerate() {
        for (key, value) in mapping.entries() {
            let Field { value, at } = value.string_only();
            labels.push(NodeLabel {
                key,
                value,
                at,
                mapping_index,
            });
        }
    }
    selector.field(labels)
}

impl NodeLabel {
    /// The IP group in which the controller keeps the addresses of the nodes with this label.
    pub fn ip_group_name(&self) -> String {
        format!("IPGroup-node-{}{}", self.key, self.value)
    }

    /// The key becomes part of the IP group's name, in which a `/` is not legal.
    pub fn may_crash_controller(&self) -> bool {
        self.key.contains('/')
    }
}

impl fmt::Display for NodeLabel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.key, self.value)
    }
}

impl EgressRule {
    fn read(cursor: &Cursor, missing: &mut Vec<Location>) -> Self {
        let rule = Self {
            rule_name: required(cursor, "ruleName", missing).string_only(),
            rule_collection_name: required(cursor, "ruleCollectionName", missing).string_only(),
            action: required(cursor, "action", missing).string_only(),
            rule_type: required(cursor, "ruleType", missing).string_only(),
            priority: read_priority(&required(cursor, "priority", missing)),
            protocol: read_strings(&required(cursor, "protocol", missing)),
            target_fqdns: read_optional_strings(cursor, "targetFqdns"),
            target_urls: read_optional_strings(cursor, "targetUrls"),
            destination_addresses: read_optional_strings(cursor, "destinationAddresses"),
            destination_fqdns: read_optional_strings(cursor, "destinationFqdns"),
            destination_ports: read_optional_strings(cursor, "destinationPorts"),
        };
        cursor.expect_no_other_keys(&[]);
        rule
    }

    /// Returns `None` for a type that the controller does not know. It compares case-sensitively.
    pub fn parsed_type(&self) -> Option<RuleType> {
        match self.rule_type.as_str() {
            "Application" => Some(RuleType::Application),
            "Network" => Some(RuleType::Network),
            _ => None,
        }
    }

    pub fn is_application_rule(&self) -> bool {
        self.parsed_type() == Some(RuleType::Application)
    }

    pub fn parsed_action(&self) -> Option<Action> {
        match self.action.to_ascii_lowercase().as_str() {
            "allow" => Some(Action::Allow),
            "deny" => Some(Action::Deny),
            _ => None,
        }
    }

    pub fn has_valid_priority(&self) -> bool {
        super::PRIORITIES.contains(&self.priority.value.into())
    }

    /// The first of the collection's settings on which this rule and `other` disagree.
    pub fn conflict_with(&self, other: &Self) -> Option<CollectionSetting> {
        if self.action.value != other.action.value {
            Some(CollectionSetting::Action)
        } else if self.rule_type.value != other.rule_type.value {
            Some(CollectionSetting::RuleType)
        } else if self.priority.value != other.priority.value {
            Some(CollectionSetting::Priority)
        } else {
            None
        }
    }

    pub fn location_of(&self, setting: CollectionSetting) -> &Location {
        match setting {
            CollectionSetting::Action => &self.action.at,
            CollectionSetting::RuleType => &self.rule_type.at,
            CollectionSetting::Priority => &self.priority.at,
        }
    }
}

/// A setting that belongs to a collection, although each of its rules repeats it.
#[derive(Debug, Clone, Copy)]
pub enum CollectionSetting {
    Action,
    RuleType,
    Priority,
}

/// A number that is missing or too large is read as one that is out of range.
fn read_priority(priority: &Cursor) -> Field<i32> {
    let number = priority.int().map_or(0, |number| number.value);
    priority.field(i32::try_from(number).unwrap_or(i32::MAX))
}

fn read_strings(list: &Cursor) -> StringList {
    list.field(list.items().iter().map(Cursor::string_only).collect())
}

fn read_optional_strings(rule: &Cursor, key: &'static str) -> Option<StringList> {
    let list = rule.get(key);
    if !list.exists() {
        return None;
    }
    Some(read_strings(&list))
}

/// The entries of a list that may not be set.
pub fn entries_of(list: &Option<StringList>) -> &[Field<String>] {
    match list {
        Some(list) => list,
        None => &[],
    }
}
