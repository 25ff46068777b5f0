//! AzureFirewallRules, the resource of the Azure Firewall egress controller: its schema, and what its webhook refuses.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use schemars::JsonSchema;
use serde_json::{Value, json};

use crate::diagnostic::prose::quote;
use crate::formats::Input;
use crate::source::yaml::Node;
use crate::source::{Cursor, DecodeIssue, Field, Keys, Location, Reader, Unreadable};

const GROUP: &str = "egress.azure-firewall-egress-controller.io";
pub const KIND: &str = "AzureFirewallRules";
pub const API_VERSION: &str = "egress.azure-firewall-egress-controller.io/v1";

#[derive(Debug)]
pub struct Object {
    pub api_version: Field<String>,
    pub name: Field<String>,
    pub spec: Spec,
    /// Required fields that are not set.
    pub missing: Vec<Location>,
    pub decode_issues: Vec<DecodeIssue>,
}

/// Egress rules for Azure Firewall, by node label.
#[derive(Debug, JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub struct Spec {
    #[schemars(with = "Option<Vec<Entry>>")]
    pub egress_rules: Vec<Entry>,
}

#[derive(Debug, JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub struct Entry {
    /// Must differ from every other entry's, in all objects.
    pub name: Field<String>,
    /// A node is covered if it has any one of these labels.
    #[schemars(with = "Vec<BTreeMap<String, String>>")]
    pub node_selector: Field<Vec<Field<(String, String)>>>,
    pub rules: Vec<WrittenRule>,
}

type Texts = Field<Vec<Field<String>>>;

#[derive(Debug, JsonSchema)]
#[schemars(rename_all = "camelCase")]
pub struct WrittenRule {
    pub rule_name: Field<String>,
    pub rule_collection_name: Field<String>,
    /// The collection's, from 100 to 65000.
    pub priority: Field<i32>,
    /// `Allow` or `Deny`, for the whole collection.
    pub action: Field<String>,
    /// `Application` or `Network`.
    pub rule_type: Field<String>,
    /// `HTTP:80` or `HTTPS:443` in an application rule; `TCP`, `UDP`, `ICMP` or `ANY` in a network rule.
    pub protocol: Texts,
    pub target_fqdns: Option<Texts>,
    pub target_urls: Option<Texts>,
    pub destination_addresses: Option<Texts>,
    pub destination_fqdns: Option<Texts>,
    pub destination_ports: Option<Texts>,
}

/// Why the webhook refuses an object.
pub struct Refusal<'a> {
    pub at: &'a Location,
    pub cause: String,
    pub help: &'static str,
    /// The earlier rule that this one clashes with.
    pub other: Option<&'a Location>,
}

pub fn read(input: &Input) -> Result<Vec<Arc<Object>>, Unreadable> {
    let file = &input.file;
    if !file.text.contains(KIND) || !file.text.contains("egressRules") {
        return Ok(Vec::new());
    }
    if let Some(fault) = &input.yaml().fault {
        return Err(fault.clone());
    }
    let own = input
        .object_nodes()
        .filter(|node| node.get("kind").and_then(Node::text) == Some(KIND));
    let object = |node| {
        let reader = Reader::new(file, Keys::Exact);
        let object = Object::read(&reader.root(node));
        Arc::new(Object {
            decode_issues: reader.finish(),
            ..object
        })
    };
    Ok(own.map(object).collect())
}

impl Object {
    fn read(root: &Cursor) -> Self {
        let (mut missing, spec) = (Vec::new(), root.get("spec"));
        let name = required(&root.get("metadata"), "name", &mut missing).string_only();
        let egress_rules = spec
            .get("egressRules")
            .items()
            .iter()
            .map(|entry| Entry::read(entry, &mut missing))
            .collect();
        let api_version = root.get("apiVersion").text();
        spec.close(&[]);
        root.close(&["kind", "status"]);
        Self {
            api_version,
            name,
            spec: Spec { egress_rules },
            missing,
            decode_issues: Vec::new(),
        }
    }

    pub fn rules(&self) -> impl Iterator<Item = &WrittenRule> {
        self.spec.egress_rules.iter().flat_map(|entry| &entry.rules)
    }

    /// The API server checks this before the webhook sees the object.
    pub fn fits_schema(&self) -> bool {
        self.api_version.is(API_VERSION)
            && self.missing.is_empty()
            && !self
                .decode_issues
                .iter()
                .any(|issue| matches!(issue, DecodeIssue::WrongType { .. }))
    }

    /// The webhook stops at the first; these are all that it would come to.
    pub fn refusals(&self) -> Vec<Refusal<'_>> {
        let (mut by_priority, mut by_name, mut refusals) =
            (HashMap::new(), HashMap::new(), Vec::new());
        for rule in self.rules() {
            let name = &rule.rule_collection_name;
            let (holder, first): (&WrittenRule, &WrittenRule) = (
                by_priority.entry(*rule.priority).or_insert(rule),
                by_name.entry(name.as_str()).or_insert(rule),
            );
            if holder.rule_collection_name.value != name.value {
                let cause = format!(
                    "priority {} is already that of collection {}",
                    rule.priority,
                    quote(&holder.rule_collection_name)
                );
                refusals.push(Refusal {
                    at: &rule.priority.at,
                    cause,
                    help: "give each collection its own priority, whatever its type",
                    other: Some(&holder.priority.at),
                });
            } else if let Some((at, other)) = rule.departure_from(first) {
                let cause = format!(
                    "collection {} already has another `{}`",
                    quote(name),
                    at.key()
                );
                refusals.push(Refusal {
                    at,
                    cause,
                    help: "action, priority and ruleType belong to the collection; put this rule in another",
                    other: Some(other),
                });
            }
            refusals.extend(rule.misfit());
        }
        refusals
    }
}

fn required<'a>(parent: &Cursor<'a>, key: &'static str, missing: &mut Vec<Location>) -> Cursor<'a> {
    let field = parent.get(key);
    missing.extend(
        (!field.exists() && (parent.is_mapping() || !parent.exists())).then(|| field.at.clone()),
    );
    field
}

impl Entry {
    fn read(entry: &Cursor, missing: &mut Vec<Location>) -> Self {
        let [name, selector, rules] =
            ["name", "nodeSelector", "rules"].map(|key| required(entry, key, missing));
        let labels = selector
            .items()
            .into_iter()
            .flat_map(|labels| labels.entries())
            .map(|(key, value)| value.string_only().map(|value| (key, value)));
        entry.close(&[]);
        let rules = rules
            .items()
            .iter()
            .map(|rule| WrittenRule::read(rule, missing))
            .collect();
        Self {
            name: name.string_only(),
            node_selector: selector.field(labels.collect()),
            rules,
        }
    }
}

impl WrittenRule {
    fn read(rule: &Cursor, missing: &mut Vec<Location>) -> Self {
        let [rule_name, rule_collection_name, action, rule_type] =
            ["ruleName", "ruleCollectionName", "action", "ruleType"]
                .map(|key| required(rule, key, missing).string_only());
        let [priority, protocol] = ["priority", "protocol"].map(|key| required(rule, key, missing));
        let texts =
            |list: Cursor| list.field(list.items().iter().map(Cursor::string_only).collect());
        let [
            target_fqdns,
            target_urls,
            destination_addresses,
            destination_fqdns,
            destination_ports,
        ] = [
            "targetFqdns",
            "targetUrls",
            "destinationAddresses",
            "destinationFqdns",
            "destinationPorts",
        ]
        .map(|key| Some(rule.get(key)).filter(Cursor::exists).map(texts));
        rule.close(&[]);
        let priority = priority.field(
            priority
                .int()
                .map_or(0, |number| i32::try_from(*number).unwrap_or(i32::MAX)),
        );
        Self {
            rule_name,
            rule_collection_name,
            priority,
            action,
            rule_type,
            protocol: texts(protocol),
            target_fqdns,
            target_urls,
            destination_addresses,
            destination_fqdns,
            destination_ports,
        }
    }

    pub fn is_application(&self) -> bool {
        self.rule_type.is("Application")
    }

    /// The first of the collection's settings in which it differs from `first`, here and there.
    pub fn departure_from<'a>(&'a self, first: &'a Self) -> Option<(&'a Location, &'a Location)> {
        let pairs = [
            (
                self.action.value != first.action.value,
                &self.action.at,
                &first.action.at,
            ),
            (
                self.rule_type.value != first.rule_type.value,
                &self.rule_type.at,
                &first.rule_type.at,
            ),
            (
                self.priority.value != first.priority.value,
                &self.priority.at,
                &first.priority.at,
            ),
        ];
        pairs
            .into_iter()
            .find(|(differs, ..)| *differs)
            .map(|(_, here, there)| (here, there))
    }

    /// A field that its type needs and it lacks, or has and must not. An empty list counts as set.
    fn misfit(&self) -> Option<Refusal<'_>> {
        let lacks = |what: &str, help| {
            Some(Refusal {
                at: &self.rule_name.at,
                cause: format!("rule {} has no {what}", quote(&self.rule_name)),
                help,
                other: None,
            })
        };
        let (addresses, names, ports) = (
            &self.destination_addresses,
            &self.destination_fqdns,
            &self.destination_ports,
        );
        let (foreign, help) = match self.is_application() {
            true if self.target_fqdns.is_none() => {
                return lacks(
                    "`targetFqdns`",
                    "an application rule needs it even beside `targetUrls`; `targetFqdns: []` will do",
                );
            }
            true => (
                addresses.as_ref().or(names.as_ref()).or(ports.as_ref()),
                "an application rule takes `targetFqdns`, and its port in `protocol`",
            ),
            false => (
                self.target_fqdns.as_ref().or(self.target_urls.as_ref()),
                "only `ruleType: Application`, spelt just so, takes it",
            ),
        };
        match (foreign, addresses, names) {
            (Some(field), ..) => Some(Refusal {
                at: &field.at,
                cause: format!(
                    "a rule of type {} cannot have `{}`",
                    quote(&self.rule_type),
                    field.at.key()
                ),
                help,
                other: None,
            }),
            _ if self.is_application() => None,
            (_, Some(_), Some(field)) => Some(Refusal {
                at: &field.at,
                cause: "`destinationFqdns` cannot stand beside `destinationAddresses`".to_owned(),
                help: "make them two rules",
                other: None,
            }),
            (_, None, None) => lacks(
                "destination",
                "add `destinationAddresses` or `destinationFqdns`",
            ),
            _ if ports.is_none() => lacks(
                "`destinationPorts`",
                "add it, for ICMP too: `destinationPorts: [\"*\"]`",
            ),
            _ => None,
        }
    }
}

/// The CustomResourceDefinition that these types describe.
pub fn definition() -> Value {
    let settings = schemars::generate::SchemaSettings::openapi3()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut spec = settings.into_generator().into_root_schema_for::<Spec>();
    spec.remove("title");
    let (plural, text, object) = (
        KIND.to_lowercase(),
        json!({"type": "string"}),
        json!({"type": "object"}),
    );
    let schema = json!({"type": "object", "properties": {"apiVersion": text, "kind": text, "metadata": object, "spec": spec, "status": object}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{GROUP}")},
        "spec": {
            "group": GROUP,
            "names": {"kind": KIND, "listKind": format!("{KIND}List"), "plural": plural, "singular": plural},
            "scope": "Cluster",
            "versions": [{"name": "v1", "served": true, "storage": true, "subresources": {"status": {}}, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}
