//! The controller's group in the form of an exported one, so that its rules are judged like any
//! others. Node labels stand in for the IP groups, and each rule points at its line in its object.

use std::collections::HashMap;
use std::sync::Arc;

use super::arm_json::rule_json;
use super::{CompiledRules, SentCollection, SentRule};
use crate::diagnostic::prose::quote;
use crate::firewall::Action;
use crate::platform::azure::egress_rules::NodeLabel;
use crate::platform::azure::exports::group::{RuleCollection, RuleCollectionGroup};
use crate::platform::azure::exports::resource::{ArmResource, Named};
use crate::platform::azure::exports::rule_spec::RuleSpec;
use crate::platform::azure::{AzureSettings, ResourceId, RuleAddress};
use crate::source::Doubts;
use crate::source::json::Json;

impl CompiledRules {
    pub fn to_group(
        &self,
        policy: &ResourceId,
        settings: &AzureSettings,
    ) -> Option<Arc<ArmResource<RuleCollectionGroup>>> {
        let converter = CollectionConverter::new(self);
        let mut collections = Vec::new();
        for collection in self.collections() {
            collections.push(converter.collection(&collection));
        }

        let mut group = RuleCollectionGroup {
            priority: Some(settings.group_priority),
            ..RuleCollectionGroup::default()
        };
        group.add_collections(collections);
        Some(Arc::new(ArmResource {
            id: policy.child(&settings.group_name),
            at: self.objects.first()?.name.at.clone(),
            value: group,
        }))
    }
}

/// Holds the facts about all objects that the conversion of one collection depends on.
struct CollectionConverter<'a> {
    /// Two labels can give the same IP group name. The group then holds the first label's nodes.
    label_by_ip_group: HashMap<String, &'a NodeLabel>,
    /// If no rule denies, the order of the collections makes no difference.
    has_deny_rule: bool,
}

impl<'a> CollectionConverter<'a> {
    fn new(compiled: &'a CompiledRules) -> Self {
        let mut label_by_ip_group = HashMap::new();
        for label in compiled.labels() {
            label_by_ip_group
                .entry(label.ip_group_name())
                .or_insert(label);
        }
        let mut rules = compiled.entries().flat_map(|entry| &entry.rules);
        Self {
            label_by_ip_group,
            has_deny_rule: rules.any(|rule| rule.parsed_action() == Some(Action::Deny)),
        }
    }

    fn collection(&self, sent: &SentCollection) -> Named<RuleCollection> {
        let name = &sent.first.rule.rule_collection_name;
        let action = common_action(sent);
        let mut doubts = Doubts::default();
        if action.is_none() {
            doubts.add(depends_on_order("action", name));
        } else if self.has_deny_rule && objects_disagree_on_priority(sent) {
            doubts.add(depends_on_order("priority", name));
        }

        Named {
            name: name.value.clone(),
            at: name.at.clone(),
            value: RuleCollection {
                priority: Some(sent.first.rule.priority.value.into()),
                action: action.unwrap_or(Action::Opaque),
                rules: sent.rules.iter().map(|rule| self.rule(rule)).collect(),
                doubts,
            },
        }
    }

    fn rule(&self, sent: &SentRule) -> Named<RuleSpec> {
        let mut sources = Vec::new();
        for label in sent.labels {
            if let Some(member_label) = self.label_by_ip_group.get(&label.ip_group_name()) {
                sources.push(RuleAddress::NodeLabel(member_label.to_string()));
            }
        }
        let mut spec = RuleSpec::read(&Json::from(rule_json(sent.rule, &[])), None);
        spec.sources = sources.into();

        let name = &sent.rule.rule_name;
        Named {
            name: name.value.clone(),
            at: name.at.clone(),
            value: spec,
        }
    }
}

/// The collection's action, if all of its rules agree on one.
fn common_action(collection: &SentCollection) -> Option<Action> {
    let action = collection.first.rule.parsed_action();
    let mut actions = collection
        .rules
        .iter()
        .map(|sent| sent.rule.parsed_action());
    if actions.all(|other| other == action) {
        action
    } else {
        None
    }
}

/// The webhook has already made the rules of each single object agree.
fn objects_disagree_on_priority(collection: &SentCollection) -> bool {
    let priority = collection.first.rule.priority.value;
    let mut rules = collection.rules.iter();
    rules.any(|sent| sent.rule.priority.value != priority)
}

fn depends_on_order(setting: &str, collection: &str) -> String {
    format!(
        "the {setting} of collection {} depends on which object the controller reads first",
        quote(collection)
    )
}
