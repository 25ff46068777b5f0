//! What the egress controller really sends to Azure: all objects as one rule collection group, faults included.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::egress_rules::{Entry, Object, WrittenRule};
use super::exports::group::{Collection, RuleCollectionGroup};
use super::exports::id::{Named, Resource, ResourceId};
use super::exports::rule_spec::{Address, RuleSpec};
use crate::diagnostic::prose::{self, quote};
use crate::firewall::Action;
use crate::platform::azure::AzureSettings;
use crate::source::json::Json;
use crate::source::{Doubts, Field};

pub const PRIORITIES: std::ops::RangeInclusive<i64> = 100..=65000;

pub type Label = Field<(String, String)>;

#[derive(Debug)]
pub struct Compiled {
    pub objects: Vec<Arc<Object>>,
    /// Those that the cluster would hold: admitted, and not replaced by a later one of the same name.
    pub live: Vec<Arc<Object>>,
}

/// One collection as it is sent. Its first rule fixes its action and priority.
pub struct Sent<'a> {
    pub first: &'a WrittenRule,
    /// Each with the number of its object, and the labels that it is sent for.
    pub rules: Vec<(usize, &'a WrittenRule, Vec<&'a Label>)>,
}

pub(super) fn compile(objects: Vec<Arc<Object>>) -> Compiled {
    let admitted = objects
        .iter()
        .filter(|object| object.fits_schema() && object.refusals().is_empty());
    let live = prose::gather(admitted.map(|object| (object.name.as_str(), object)))
        .into_iter()
        .filter_map(|(_, mut same)| same.pop().cloned())
        .collect();
    Compiled { objects, live }
}

/// The name of the IP group that holds the nodes with this label.
pub fn ip_group((key, value): &(String, String)) -> String {
    format!("IPGroup-node-{key}{value}")
}

/// The protocol and port that an application rule's entry becomes. `None` crashes the controller.
pub fn application_protocol(text: &str) -> Option<(&'static str, i32)> {
    let mut parts = text.split(':');
    Some((
        if parts.next()? == "HTTP" {
            "Http"
        } else {
            "Https"
        },
        parts.next()?.parse().unwrap_or(0),
    ))
}

pub fn network_protocol(text: &str) -> &str {
    if ["TCP", "UDP", "ICMP"].contains(&text) {
        text
    } else {
        "Any"
    }
}

impl Compiled {
    pub fn entries(&self) -> impl Iterator<Item = (usize, &Entry)> + Clone {
        self.live.iter().enumerate().flat_map(|(number, object)| {
            object
                .spec
                .egress_rules
                .iter()
                .map(move |entry| (number, entry))
        })
    }

    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        self.entries()
            .flat_map(|(_, entry)| entry.node_selector.iter())
    }

    pub fn collections(&self) -> Vec<Sent<'_>> {
        // Sources are stored under the entry's name, so the last entry of a name supplies them for all.
        let selectors: HashMap<_, _> = self
            .entries()
            .map(|(_, entry)| (entry.name.as_str(), &entry.node_selector))
            .collect();
        let rules = self.entries().flat_map(|(number, entry)| {
            let labels = Vec::from_iter(
                selectors
                    .get(entry.name.as_str())
                    .into_iter()
                    .flat_map(|selector| selector.iter()),
            );
            let sent = if labels.is_empty() {
                &[][..]
            } else {
                &entry.rules
            };
            sent.iter().map(move |rule| {
                (
                    rule.rule_collection_name.as_str(),
                    (number, rule, labels.clone()),
                )
            })
        });
        prose::gather(rules)
            .into_iter()
            .filter_map(|(_, rules)| {
                Some(Sent {
                    first: rules.first()?.1,
                    rules,
                })
            })
            .collect()
    }

    pub fn crashes(&self) -> bool {
        let rules = self
            .collections()
            .into_iter()
            .flat_map(|sent| sent.rules)
            .filter(|(_, rule, _)| rule.is_application());
        rules
            .flat_map(|(_, rule, _)| rule.protocol.iter())
            .any(|protocol| application_protocol(protocol).is_none())
    }

    /// Why the group would not reach the firewall, so that whatever was there before stays in force.
    pub fn failure(&self) -> Option<&'static str> {
        let sent = self.collections();
        let is_invalid = |each: &Sent| {
            !PRIORITIES.contains(&(*each.first.priority).into())
                || action(each.first).is_none()
                || each.rules.iter().any(|(_, rule, _)| {
                    rule.rule_type.value != each.first.rule_type.value
                        || rule_json(rule, &[]).is_null()
                })
        };
        let priorities = std::collections::HashSet::<i32>::from_iter(
            sent.iter().map(|each| *each.first.priority),
        );
        if self.crashes() {
            Some("a protocol with no port crashes the controller")
        } else {
            (priorities.len() < sent.len() || sent.iter().any(is_invalid))
                .then_some("Azure would refuse it")
        }
    }

    /// The group as an ARM resource of `policy`.
    pub fn to_json(&self, policy: &ResourceId, settings: &AzureSettings) -> Value {
        let collection = |sent: Sent| {
            let rules = sent.rules.iter().map(|(_, rule, labels)| {
                rule_json(
                    rule,
                    &Vec::from_iter(
                        labels
                            .iter()
                            .map(|label| policy.sibling("ipGroups", &ip_group(label))),
                    ),
                )
            });
            json!({
                "ruleCollectionType": "FirewallPolicyFilterRuleCollection",
                "name": *sent.first.rule_collection_name,
                "priority": *sent.first.priority,
                "action": {"type": *sent.first.action},
                "rules": Vec::from_iter(rules),
            })
        };
        json!({
            "type": "Microsoft.Network/firewallPolicies/ruleCollectionGroups",
            "name": settings.group_name,
            "properties": {"priority": settings.group_priority, "ruleCollections": Vec::from_iter(self.collections().into_iter().map(collection))},
        })
    }

    /// The same for the engine, with labels in place of IP groups and each rule at its line in the object.
    pub(super) fn group(
        &self,
        policy: &ResourceId,
        settings: &AzureSettings,
    ) -> Option<Arc<Resource<RuleCollectionGroup>>> {
        // Two labels can spell one IP group, whose members the first of them supplies.
        let mut members = HashMap::new();
        self.labels().for_each(|label| {
            _ = members
                .entry(ip_group(label))
                .or_insert_with(|| format!("{}={}", label.0, label.1))
        });
        let has_denies = self
            .live
            .iter()
            .flat_map(|object| object.rules())
            .any(|rule| action(rule) == Some(Action::Deny));
        let collection = |sent: Sent| {
            let rules = sent.rules.iter().map(|(_, rule, labels)| {
                let sources = Vec::from_iter(labels.iter().filter_map(|label| {
                    members.get(&ip_group(label)).cloned().map(Address::Label)
                }));
                let value = RuleSpec {
                    sources: sources.into(),
                    ..RuleSpec::read(&Json::from(rule_json(rule, &[])), None)
                };
                Named {
                    name: rule.rule_name.to_string(),
                    at: rule.rule_name.at.clone(),
                    value,
                }
            });
            let (name, agreed) = (
                &sent.first.rule_collection_name,
                action(sent.first).filter(|&own| {
                    sent.rules
                        .iter()
                        .all(|(_, rule, _)| action(rule) == Some(own))
                }),
            );
            let is_contested = has_denies
                && sent.rules.iter().any(|(object, rule, _)| {
                    *rule.priority != *sent.first.priority
                        && Some(object) != sent.rules.first().map(|(first, ..)| first)
                });
            let doubt = [(agreed.is_none(), "action"), (is_contested, "priority")]
                .into_iter()
                .find(|(holds, _)| *holds)
                .map(|(_, what)| {
                    format!(
                        "the {what} of collection {} depends on which object the controller reads first",
                        quote(name)
                    )
                });
            let value = Collection {
                priority: Some((*sent.first.priority).into()),
                action: agreed.unwrap_or(Action::Opaque),
                rules: rules.collect(),
                doubts: Doubts(Vec::from_iter(doubt)),
            };
            Named {
                name: name.to_string(),
                at: name.at.clone(),
                value,
            }
        };
        let value = RuleCollectionGroup {
            priority: Some(settings.group_priority),
            ..RuleCollectionGroup::default()
        }
        .with(self.collections().into_iter().map(collection));
        Some(Arc::new(Resource {
            id: policy.child(&settings.group_name),
            at: self.objects.first()?.name.at.clone(),
            value,
        }))
    }
}

pub fn action(rule: &WrittenRule) -> Option<Action> {
    [Action::Allow, Action::Deny]
        .into_iter()
        .find(|action| rule.action.eq_ignore_ascii_case(action.name()))
}

/// Null for a type that the controller does not know.
fn rule_json(rule: &WrittenRule, ip_groups: &[String]) -> Value {
    let texts = |list: &Option<Field<Vec<Field<String>>>>| {
        Vec::from_iter(
            list.iter()
                .flat_map(|list| list.iter().map(ToString::to_string)),
        )
    };
    let pairs = rule
        .protocol
        .iter()
        .filter_map(|text| application_protocol(text))
        .map(|(kind, port)| json!({"protocolType": kind, "port": port}));
    match rule.rule_type.as_str() {
        "Application" => json!({
            "ruleType": "ApplicationRule",
            "name": *rule.rule_name,
            "sourceIpGroups": ip_groups,
            "protocols": Vec::from_iter(pairs),
            "targetFqdns": texts(&rule.target_fqdns),
            "targetUrls": texts(&rule.target_urls),
            "terminateTLS": !texts(&rule.target_urls).is_empty(),
        }),
        "Network" => json!({
            "ruleType": "NetworkRule",
            "name": *rule.rule_name,
            "sourceIpGroups": ip_groups,
            "ipProtocols": Vec::from_iter(rule.protocol.iter().map(|text| network_protocol(text))),
            "destinationAddresses": texts(&rule.destination_addresses),
            "destinationFqdns": texts(&rule.destination_fqdns),
            "destinationPorts": texts(&rule.destination_ports),
        }),
        _ => Value::Null,
    }
}
