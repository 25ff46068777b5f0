//! All the rules that one firewall applies: those of its policy, of that policy's parents and of
//! the egress controller, or else its classic rules.

mod assemble;
mod discover;
mod engine_rules;
mod gaps;
mod matching;
pub mod missing_feature;

use std::sync::Arc;

pub use discover::find_all;
pub use engine_rules::type_of_rule;

use super::ResourceId;
use super::exports::group::{RuleCollection, RuleCollectionGroup};
use super::exports::policy::FirewallFeatures;
use super::exports::resource::{ArmResource, Named};
use super::exports::rule_spec::RuleSpec;
use crate::firewall::{Firewall, Rule};
use crate::net::Addresses;

/// A policy with its parents is at most this many. A longer chain is taken to be a loop.
const MAX_GENERATIONS: usize = 8;

#[derive(Debug)]
pub struct EffectivePolicy {
    /// The id of the policy, or of the firewall if its rules are classic. It is empty if no export
    /// says which policy the groups belong to.
    pub id: ResourceId,
    pub is_classic: bool,
    /// The private addresses of the firewalls that use it.
    pub firewall_addresses: Addresses,
    pub features: FirewallFeatures,
    /// In the order in which Azure tries them. A rule's `place.block` is its group's index here.
    pub groups: Vec<GroupInPolicy>,
    /// The number of parents that the policy has above it.
    pub generation: usize,
    /// The policy and its parents were themselves exported, so they are known to have no further
    /// groups.
    pub has_policy_exports: bool,
    /// The groups were exported, or an export shows that there are none. If not, only the egress
    /// controller's group is known.
    pub has_group_exports: bool,
    /// Why no verdict can be drawn from these rules.
    pub why_unusable: Option<String>,
    /// Each rule that has a field which could not be read, with the reason.
    pub unread_rules: Vec<String>,
    /// The rules in the engine's terms.
    pub firewall: Arc<Firewall>,
}

#[derive(Debug)]
pub struct GroupInPolicy {
    /// The generation of the policy that the group is in. The topmost parent's is 0.
    pub generation: usize,
    pub group: Arc<ArmResource<RuleCollectionGroup>>,
}

/// Where in a policy one of the engine's rules is written.
pub struct RulePosition<'a> {
    pub is_in_parent_policy: bool,
    pub group: &'a ArmResource<RuleCollectionGroup>,
    pub collection: &'a Named<RuleCollection>,
}

impl EffectivePolicy {
    /// The groups of the policy itself, without those of its parents.
    pub fn direct_groups(&self) -> impl Iterator<Item = &ArmResource<RuleCollectionGroup>> {
        self.groups
            .iter()
            .filter(|entry| entry.generation == self.generation)
            .map(|entry| entry.group.as_ref())
    }

    /// The rules of every group, as they are written.
    pub fn written_rules(&self) -> impl Iterator<Item = &Named<RuleSpec>> {
        self.groups.iter().flat_map(|entry| entry.group.rules())
    }

    /// `rule` must be one of the rules of `self.firewall`.
    pub fn position_of(&self, rule: &Rule) -> Option<RulePosition<'_>> {
        let GroupInPolicy { generation, group } = self.groups.get(rule.place.block)?;
        let collection = group.collections.iter().find(|collection| {
            collection.rule_type() == Some(type_of_rule(rule))
                && rule
                    .id
                    .starts_with(&engine_rules::id_prefix(group, collection))
        })?;
        Some(RulePosition {
            is_in_parent_policy: *generation < self.generation,
            group,
            collection,
        })
    }
}
