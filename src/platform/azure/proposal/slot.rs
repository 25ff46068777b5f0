//! Finds a group and a priority at which a new collection comes before the rules that deny.

use crate::firewall::Rule;
use crate::flows::rule_names::{NamesInUse, PriorityScope, name_for_rules};
use crate::platform::azure::effective_policy::{EffectivePolicy, RulePosition, type_of_rule};
use crate::platform::azure::exports::rule_spec::RuleType;
use crate::platform::azure::{AzureResources, PRIORITIES};

/// The priority of a group or a collection that has no others beside it.
const FIRST_PRIORITY: i64 = 1000;
/// The room that is left after the last existing group or collection.
const PRIORITY_STEP: i64 = 100;

/// Where a new collection goes.
pub struct CollectionSlot {
    pub placement: GroupPlacement,
    /// The collection's name.
    pub name: String,
    /// The collection's priority.
    pub priority: i64,
}

pub enum GroupPlacement {
    /// In a group of its own, so that deploying it overwrites nothing.
    New(TargetGroup),
    /// In an existing group, because no free group priority comes early enough.
    Existing(TargetGroup),
    /// On the firewall itself, as classic rules have no groups.
    Classic,
}

pub struct TargetGroup {
    pub name: String,
    pub priority: i64,
}

impl CollectionSlot {
    pub fn is_classic(&self) -> bool {
        matches!(self.placement, GroupPlacement::Classic)
    }
}

pub struct SlotSearch<'a> {
    resources: &'a AzureResources,
    policy: &'a EffectivePolicy,
    rule_type: RuleType,
    /// The earliest of the rules that the new collection must come before.
    first_deny: Option<RulePosition<'a>>,
}

impl<'a> SlotSearch<'a> {
    pub fn new(
        resources: &'a AzureResources,
        policy: &'a EffectivePolicy,
        rule_type: RuleType,
        deny_rules: &[&Rule],
    ) -> Self {
        // Priorities only order the rules of one type.
        let first_deny = deny_rules
            .iter()
            .filter(|rule| type_of_rule(rule) == rule_type)
            .filter_map(|rule| policy.position_of(rule))
            .min_by_key(|position| (position.group.priority, position.collection.priority));
        Self {
            resources,
            policy,
            rule_type,
            first_deny,
        }
    }

    /// The slot is as late as it can be, so that the collection overrides no more than it must. Its
    /// name and its priority are added to `in_use`.
    pub fn find(&self, cluster_name: &str, in_use: &mut NamesInUse) -> Option<CollectionSlot> {
        let name = self.reserve_name(cluster_name, in_use);
        if !self.policy.is_classic
            && let Some(priority) = self.reserve_group_priority(in_use)
        {
            let group = TargetGroup {
                name: name.clone(),
                priority,
            };
            return Some(CollectionSlot {
                placement: GroupPlacement::New(group),
                name,
                priority: *PRIORITIES.start(),
            });
        }
        self.slot_in_existing_group(name, in_use)
    }

    fn reserve_name(&self, cluster_name: &str, in_use: &mut NamesInUse) -> String {
        for group in self.policy.direct_groups() {
            in_use.names.insert(group.id.name().to_lowercase());
            for collection in &group.collections {
                in_use.names.insert(collection.name.to_lowercase());
            }
        }
        let mut stem = format!("openshift-{}", name_for_rules(cluster_name));
        if self.rule_type == RuleType::Network {
            stem += "-network";
        }
        in_use.reserve_name(&stem)
    }

    fn reserve_group_priority(&self, in_use: &mut NamesInUse) -> Option<i64> {
        let groups = self.policy.direct_groups();
        let mut used: Vec<i64> = groups.filter_map(|group| group.priority).collect();
        if self.resources.compiled_rules.is_some() {
            used.push(self.resources.settings.group_priority);
        }
        let limit = self
            .first_deny
            .as_ref()
            .and_then(|deny| deny.group.priority);
        reserve_priority(limit, &used, PriorityScope::AmongGroups, in_use)
    }

    fn slot_in_existing_group(
        &self,
        name: String,
        in_use: &mut NamesInUse,
    ) -> Option<CollectionSlot> {
        let group = match &self.first_deny {
            Some(deny) => deny.group,
            None => self.policy.direct_groups().next()?,
        };
        // The controller would overwrite anything that is added to its group.
        if self.resources.settings.is_controller_group(&group.id) {
            return None;
        }

        let mut used = Vec::new();
        for collection in &group.collections {
            // Classic rules number the collections of each type separately.
            let competes =
                !self.policy.is_classic || collection.rule_type() == Some(self.rule_type);
            if competes && let Some(priority) = collection.priority {
                used.push(priority);
            }
        }
        let limit = self
            .first_deny
            .as_ref()
            .and_then(|deny| deny.collection.priority);
        let scope = PriorityScope::InGroup(group.id.name().to_owned());
        let priority = reserve_priority(limit, &used, scope, in_use)?;

        let placement = if self.policy.is_classic {
            GroupPlacement::Classic
        } else {
            GroupPlacement::Existing(TargetGroup {
                name: group.id.name().to_owned(),
                priority: group.priority?,
            })
        };
        Some(CollectionSlot {
            placement,
            name,
            priority,
        })
    }
}

/// Reserves a free priority just below `limit`, or with no limit one after all that are `used`.
fn reserve_priority(
    limit: Option<i64>,
    used: &[i64],
    scope: PriorityScope,
    in_use: &mut NamesInUse,
) -> Option<i64> {
    let highest = match (limit, used.iter().max()) {
        (Some(limit), _) => limit.saturating_sub(1),
        (None, Some(last)) => last.saturating_add(PRIORITY_STEP),
        (None, None) => FIRST_PRIORITY,
    };
    let highest = highest.min(*PRIORITIES.end());
    if highest < *PRIORITIES.start() {
        return None;
    }

    // A multiple of 10 is tried first, and then every number from the highest down.
    let round_number = highest - highest % 10;
    let descending = (*PRIORITIES.start()..=highest).rev();
    let is_free = |priority: &i64| {
        !used.contains(priority) && !in_use.priorities.contains(&(scope.clone(), *priority))
    };
    let mut candidates = std::iter::once(round_number).chain(descending);
    let priority = candidates.find(is_free)?;
    in_use.priorities.insert((scope, priority));
    Some(priority)
}
