//! Rule collection groups, and the collections in them. A classic firewall's collections count as one group.

use std::sync::Arc;

use super::id::{Named, fields, key_in};
use super::rule_spec::{RuleSpec, RuleType};
use crate::firewall::Action;
use crate::source::json::Json;
use crate::source::{Doubts, File};

/// Where collections stand: in a policy, on a classic firewall, and in Terraform.
const LISTS: [(&str, Option<RuleType>); 7] = [
    ("ruleCollections", None),
    ("natRuleCollections", Some(RuleType::Nat)),
    ("networkRuleCollections", Some(RuleType::Network)),
    ("applicationRuleCollections", Some(RuleType::Application)),
    ("nat_rule_collection", Some(RuleType::Nat)),
    ("network_rule_collection", Some(RuleType::Network)),
    ("application_rule_collection", Some(RuleType::Application)),
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct RuleCollectionGroup {
    /// `None` if it could not be read, or for classic rules.
    pub priority: Option<i64>,
    pub is_classic: bool,
    /// In order of priority.
    pub collections: Vec<Named<Collection>>,
    /// Why its rules may not apply as they stand.
    pub doubts: Doubts,
    /// It holds only collections to add to the group of the same id.
    pub is_addition: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Collection {
    pub priority: Option<i64>,
    pub action: Action,
    pub rules: Vec<Named<RuleSpec>>,
    pub doubts: Doubts,
}

impl RuleCollectionGroup {
    pub fn is_one(resource: &Json) -> bool {
        LISTS.iter().any(|(key, _)| fields(resource).has(key))
    }

    pub fn read(resource: &Json, is_classic: bool, file: &Arc<File>) -> Self {
        let (group, mut doubts) = (fields(resource), Doubts::default());
        let priority = if is_classic {
            None
        } else {
            doubts.one(group, "priority", None, |text| text.parse().ok())
        };
        if resource.has("condition") {
            doubts
                .0
                .push("whether its group is deployed is not known".to_owned());
        }
        if group.get("provisioningState").is("Failed") {
            doubts.0.push(
                "its last update failed, so the firewall may be running other rules".to_owned(),
            );
        }
        let mut collections = Vec::new();
        for (key, kind) in LISTS {
            let mut unread = Doubts::default();
            let list = unread.each(group, key, |_, each| {
                Some(Collection::read(each, kind, file))
            });
            collections.extend(list.known);
            collections.extend(
                list.open.then(|| {
                    Named::new(resource, file, Collection::unknown(resource, unread, file))
                }),
            );
        }
        if matches!(group, Json::Unknown(_)) {
            let why = Doubts(vec![
                "its `properties` are known only at deployment".to_owned(),
            ]);
            collections.push(Named::new(
                resource,
                file,
                Collection::unknown(resource, why, file),
            ));
        }
        let is_addition = resource.get("addToExisting").is_true();
        Self {
            priority,
            is_classic,
            collections: Vec::new(),
            doubts,
            is_addition,
        }
        .with(collections)
    }

    pub fn with(mut self, more: impl IntoIterator<Item = Named<Collection>>) -> Self {
        self.collections.extend(more);
        self.collections
            .sort_by_key(|collection| (collection.priority, collection.kind()));
        self
    }

    pub fn rules(&self) -> impl Iterator<Item = (&Named<Collection>, &Named<RuleSpec>)> {
        self.collections
            .iter()
            .flat_map(|collection| collection.rules.iter().map(move |rule| (collection, rule)))
    }
}

impl Collection {
    pub fn read(resource: &Json, kind: Option<RuleType>, file: &Arc<File>) -> Named<Self> {
        let (collection, mut doubts, mut unread) =
            (fields(resource), Doubts::default(), Doubts::default());
        let parse = |text: &str| match text.to_ascii_lowercase().as_str() {
            "allow" | "dnat" | "snat" => Some(Action::Allow),
            "deny" => Some(Action::Deny),
            _ => None,
        };
        let action = match collection.get("action") {
            action @ Json::Map(_) => doubts.one(action, "type", None, parse),
            _ => doubts.one(collection, "action", None, parse),
        };
        let priority = doubts.one(collection, "priority", None, |text| text.parse().ok());
        let kind = kind.or(collection
            .get("ruleCollectionType")
            .is("FirewallPolicyNatRuleCollection")
            .then_some(RuleType::Nat));
        let rule =
            |_: &mut Doubts, rule: &Json| Some(Named::new(rule, file, RuleSpec::read(rule, kind)));
        let mut rules = unread.each(collection, key_in(collection, &["rules", "rule"]), rule);
        rules.known.extend(
            (rules.open || !doubts.is_empty() && rules.known.is_empty())
                .then(|| Named::new(resource, file, RuleSpec::unknown(unread))),
        );
        Named::new(
            resource,
            file,
            Self {
                priority,
                action: action.unwrap_or(Action::Opaque),
                rules: rules.known,
                doubts,
            },
        )
    }

    /// Stands for a list of collections that could not be read.
    fn unknown(group: &Json, doubts: Doubts, file: &Arc<File>) -> Self {
        Self {
            priority: None,
            action: Action::Opaque,
            rules: vec![Named::new(
                group,
                file,
                RuleSpec::unknown(Doubts::default()),
            )],
            doubts,
        }
    }

    /// That of its first rule.
    pub fn kind(&self) -> Option<RuleType> {
        self.rules.iter().find_map(|rule| rule.kind)
    }
}
