//! Turns a policy's rules into the engine's, in Azure's order: network rules before application
//! rules, a parent's before its child's, and then by the priority of the group and the collection.

use std::sync::Arc;

use super::{GroupInPolicy, MAX_GENERATIONS, matching};
use crate::diagnostic::prose::{self, quote};
use crate::firewall::{Firewall, Place, Rule, RuleKind, RuleOrigin, Verdict};
use crate::platform::azure::AzureResources;
use crate::platform::azure::exports::group::{RuleCollection, RuleCollectionGroup};
use crate::platform::azure::exports::policy::FirewallFeatures;
use crate::platform::azure::exports::resource::{ArmResource, Named};
use crate::platform::azure::exports::rule_spec::{RuleSpec, RuleType};
use crate::source::{Doubts, Shown};

pub struct EngineRules {
    pub firewall: Arc<Firewall>,
    /// Each rule that has a field which could not be read, with the reason.
    pub unread: Vec<String>,
}

impl EngineRules {
    /// `groups` must be in Azure's order.
    pub fn build(
        resources: &AzureResources,
        features: FirewallFeatures,
        groups: &[GroupInPolicy],
    ) -> Self {
        let mut rules = Vec::new();
        let mut unread = Vec::new();
        for collection in CollectionContext::all_in(groups) {
            for spec in &collection.collection.rules {
                // NAT rules are for inbound traffic.
                if spec.rule_type == Some(RuleType::Nat) {
                    continue;
                }
                let rule = collection.engine_rule(resources, features, spec);
                if !collection.doubts.is_empty() || !spec.doubts.is_empty() {
                    let reasons =
                        prose::and(collection.doubts.reasons().chain(spec.doubts.reasons()));
                    unread.push(format!("{}: {reasons}", quote(&rule.id)));
                }
                rules.push(Arc::new(rule));
            }
        }
        Self {
            firewall: Arc::new(Firewall::new(rules, Verdict::Deny)),
            unread,
        }
    }
}

/// What the rules of one collection have in common. It is worked out once for all of them.
struct CollectionContext<'a> {
    collection: &'a RuleCollection,
    group_index: usize,
    group_priority: Option<i64>,
    generation: usize,
    /// The start of each rule's id.
    id_prefix: String,
    /// The end of each rule's label, which names the group and the collection.
    label_suffix: String,
    /// The group's doubts and the collection's.
    doubts: Doubts,
}

impl<'a> CollectionContext<'a> {
    fn all_in(groups: &'a [GroupInPolicy]) -> Vec<Self> {
        let last_generation = groups.last().map_or(0, |entry| entry.generation);
        let mut contexts = Vec::new();
        for (group_index, GroupInPolicy { generation, group }) in groups.iter().enumerate() {
            let mut group_label = String::new();
            if *generation < last_generation {
                group_label += " of the parent policy";
            }
            if !group.is_classic {
                group_label += ", group ";
                group_label += &name_and_priority(group.id.name(), group.priority);
            }

            for collection in &group.collections {
                let collection_label = name_and_priority(&collection.name, collection.priority);
                let mut doubts = group.doubts.clone();
                doubts.add_all(&collection.doubts);
                contexts.push(Self {
                    collection,
                    group_index,
                    group_priority: group.priority,
                    generation: *generation,
                    id_prefix: id_prefix(group, collection),
                    label_suffix: format!("{group_label}, collection {collection_label}"),
                    doubts,
                });
            }
        }
        contexts
    }

    fn engine_rule(
        &self,
        resources: &AzureResources,
        features: FirewallFeatures,
        spec: &Named<RuleSpec>,
    ) -> Rule {
        // A rule of unknown type could be a network rule, and so may come first.
        let rule_type = spec.rule_type.unwrap_or(RuleType::Network);
        let kind = match rule_type {
            RuleType::Application => RuleKind::Application,
            RuleType::Network | RuleType::Nat => RuleKind::Network,
        };
        let id = [self.id_prefix.as_str(), &spec.name].concat();
        let label = [rule_type.name(), " rule", &self.label_suffix].concat();

        let mut doubts = self.doubts.clone();
        let packets = matching::packets_of(spec, resources, features, &mut doubts);
        Rule {
            name: Shown::new(&spec.name),
            at: Some(spec.at.named(&id)),
            id,
            origin: RuleOrigin::new(kind, label),
            action: self.collection.action,
            place: self.place(rule_type),
            disabled: false,
            must: packets.must,
            may: packets.may,
            doubt: doubts.to_string(),
        }
    }

    fn place(&self, rule_type: RuleType) -> Place {
        // Each type of rule has one tier for each generation of policy.
        let order = match rule_type {
            RuleType::Nat => 0,
            RuleType::Network => 1,
            RuleType::Application => 2,
        };
        let tier = order * MAX_GENERATIONS + self.generation;
        Place {
            tier: tier as u32,
            rank: u64::try_from(self.group_priority.unwrap_or(0)).unwrap_or(0),
            block: self.group_index,
        }
    }
}

fn name_and_priority(name: &str, priority: Option<i64>) -> String {
    match priority {
        Some(priority) => format!("{} {priority}", quote(name)),
        None => quote(name),
    }
}

/// The id of each rule in the collection is this, followed by the rule's name.
pub fn id_prefix(
    group: &ArmResource<RuleCollectionGroup>,
    collection: &Named<RuleCollection>,
) -> String {
    format!("{}/{}/", group.id.path(), collection.name)
}

/// The type of a rule that was built here.
pub fn type_of_rule(rule: &Rule) -> RuleType {
    if rule.origin.kind == RuleKind::Application {
        RuleType::Application
    } else {
        RuleType::Network
    }
}
