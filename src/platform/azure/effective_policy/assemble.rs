//! Gathers the groups and the settings of one effective policy, and notes what is missing.

use std::sync::Arc;

use super::engine_rules::EngineRules;
use super::{EffectivePolicy, GroupInPolicy, MAX_GENERATIONS};
use crate::diagnostic::prose::{self, quote};
use crate::net::Addresses;
use crate::platform::azure::exports::group::RuleCollectionGroup;
use crate::platform::azure::exports::id::Reference;
use crate::platform::azure::exports::policy::{AzureFirewall, FirewallFeatures, FirewallPolicy};
use crate::platform::azure::exports::resource::{ResourceList, find_by_id};
use crate::platform::azure::{AzureExport, AzureResources, ResourceId};

const LIST_GROUPS: &str =
    "`az network firewall policy rule-collection-group list -g GROUP --policy-name POLICY`";

/// The effective policy of a firewall that has no policy.
pub fn classic_rules(resources: &AzureResources, id: &ResourceId) -> EffectivePolicy {
    let firewall = find_by_id(&resources.merged.firewalls, id);
    let features = firewall
        .map(|firewall| firewall.features)
        .unwrap_or_default();
    let addresses = firewall.map(|firewall| firewall.private_addresses.clone());

    let mut groups = Vec::new();
    let mut why_unusable = None;
    let mut all_groups = resources.merged.groups.iter();
    if let Some(group) = all_groups.find(|group| group.is_classic && group.id.may_be(id)) {
        groups.push(GroupInPolicy {
            generation: 0,
            group: Arc::clone(group),
        });
    } else {
        why_unusable = Some(format!(
            "the firewall {} has no classic rules; export the rules of its policy with \
             {LIST_GROUPS}",
            quote(id.name())
        ));
    }

    let rules = EngineRules::build(resources, features, &groups);
    EffectivePolicy {
        id: id.clone(),
        is_classic: true,
        firewall_addresses: addresses.unwrap_or_default(),
        features,
        groups,
        generation: 0,
        has_policy_exports: true,
        has_group_exports: true,
        why_unusable,
        unread_rules: rules.unread,
        firewall: rules.firewall,
    }
}

/// Builds the effective policy for the policy `id`.
pub struct PolicyAssembler<'a> {
    pub resources: &'a AzureResources,
    pub id: &'a ResourceId,
    /// The exports describe no other policy that a firewall could be using.
    pub is_only_policy: bool,
}

/// The groups of a policy and its parents.
#[derive(Default)]
struct GatheredGroups {
    groups: Vec<GroupInPolicy>,
    /// Some of them are from an export, or an export shows that there are none.
    has_exports: bool,
    /// Why some groups are missing. Rules that were not exported must never read as a denial.
    why_incomplete: Vec<String>,
}

impl PolicyAssembler<'_> {
    pub fn assemble(&self) -> EffectivePolicy {
        let parent_ids = self.parent_ids();
        let gathered = self.gather_groups(&parent_ids);
        let firewalls = self.firewalls();

        // The policy itself comes first here, because its settings override its parents'.
        let ids = std::iter::once(self.id).chain(parent_ids.iter().rev());
        let policies: Vec<_> = ids.filter_map(|id| self.find_policy(id)).collect();
        let has_policy_exports = policies.len() == parent_ids.len() + 1;

        let mut why_unusable = gathered.why_incomplete.into_iter().next();
        if why_unusable.is_none() && firewalls.is_empty() {
            why_unusable = self.why_child_is_needed();
        }
        let mut features = inherited_features(&policies, &firewalls);
        // A policy that was not supplied may turn the DNS proxy on.
        if features.dns_proxy == Some(false) && (why_unusable.is_some() || !has_policy_exports) {
            features.dns_proxy = None;
        }

        let addresses = firewalls.iter().map(|firewall| &firewall.private_addresses);
        let rules = EngineRules::build(self.resources, features, &gathered.groups);
        EffectivePolicy {
            id: self.id.clone(),
            is_classic: false,
            firewall_addresses: Addresses::union(addresses),
            features,
            groups: gathered.groups,
            generation: parent_ids.len(),
            has_policy_exports,
            has_group_exports: gathered.has_exports,
            why_unusable,
            unread_rules: rules.unread,
            firewall: rules.firewall,
        }
    }

    fn find_policy(&self, id: &ResourceId) -> Option<&FirewallPolicy> {
        find_by_id(&self.resources.merged.policies, id).map(|policy| &policy.value)
    }

    /// The topmost parent comes first.
    fn parent_ids(&self) -> Vec<ResourceId> {
        let mut parent_ids = Vec::new();
        let mut current = self.id;
        while parent_ids.len() + 1 < MAX_GENERATIONS
            && let Some(policy) = self.find_policy(current)
            && let Some(parent_id) = policy.parent.id()
        {
            parent_ids.push(parent_id.clone());
            current = parent_id;
        }
        parent_ids.reverse();
        parent_ids
    }

    /// The firewalls that use the policy.
    fn firewalls(&self) -> Vec<&AzureFirewall> {
        let mut firewalls = Vec::new();
        for firewall in &self.resources.merged.firewalls {
            let is_implied = self.is_only_policy && firewall.policy == Reference::Unknown;
            if is_implied || firewall.policy.points_to(self.id) {
                firewalls.push(&firewall.value);
            }
        }
        firewalls
    }

    fn gather_groups(&self, parent_ids: &[ResourceId]) -> GatheredGroups {
        let mut gathered = GatheredGroups::default();
        for (generation, parent_id) in parent_ids.iter().enumerate() {
            self.add_parent_groups(&mut gathered, parent_id, generation);
        }
        self.add_direct_groups(&mut gathered, parent_ids.len());

        gathered.groups.sort_by_cached_key(|entry| {
            let name = entry.group.id.name().to_ascii_lowercase();
            (entry.generation, entry.group.priority, name)
        });
        gathered
    }

    fn add_parent_groups(&self, gathered: &mut GatheredGroups, id: &ResourceId, generation: usize) {
        let all_groups = self.resources.merged.groups.iter();
        let groups: ResourceList<_> = all_groups
            .filter(|group| !group.is_classic && group.id.may_be_child_of(id))
            .cloned()
            .collect();
        gathered.has_exports |= !groups.is_empty();

        let description = format!("parent policy {}", quote(id.name()));
        if let Some(why) = why_groups_are_missing(&description, self.find_policy(id), &groups) {
            gathered.why_incomplete.push(why);
        }
        gathered.add(groups, generation);
    }

    fn add_direct_groups(&self, gathered: &mut GatheredGroups, generation: usize) {
        // A group that names no policy is taken to be in each policy that it could be in.
        let settings = &self.resources.settings;
        let may_be_in_use = settings.allows_policy(self.id);
        let mut groups = ResourceList::new();
        for group in &self.resources.merged.groups {
            let is_child = !group.is_classic && group.id.may_be_child_of(self.id);
            if is_child || (may_be_in_use && group.names_no_policy()) {
                groups.push(Arc::clone(group));
            }
        }
        gathered.has_exports |= !groups.is_empty() || self.is_known_to_be_empty();

        if may_be_in_use && let Some(compiled) = &self.resources.compiled_rules {
            // The controller overwrites the group that has its name.
            groups.retain(|group| !settings.is_controller_group(&group.id));
            if let Some(group) = compiled.to_group(self.id, settings) {
                groups.push(group);
            }
            if let Some(why) = compiled.why_update_fails() {
                let why = format!(
                    "the rules in the egress controller's group are not known, because {why}"
                );
                gathered.why_incomplete.push(why);
            }
        }

        if let Some(why) = self.why_direct_groups_are_missing(&groups) {
            gathered.why_incomplete.push(why);
        }
        gathered.add(groups, generation);
    }

    fn why_direct_groups_are_missing(
        &self,
        groups: &ResourceList<RuleCollectionGroup>,
    ) -> Option<String> {
        let description = format!("policy {}", quote(self.id.name()));
        let policy = self.find_policy(self.id);
        if !policy.is_some_and(has_unknown_parent) {
            if self.is_known_to_be_empty() {
                return None;
            }
            if policy.is_some() && groups.is_empty() {
                return Some(format!(
                    "the export of the {description} contains no rules; export them with \
                     {LIST_GROUPS}"
                ));
            }
        }
        why_groups_are_missing(&description, policy, groups)
    }

    /// Whether an export shows that the policy has no groups.
    fn is_known_to_be_empty(&self) -> bool {
        let policy = self.find_policy(self.id);
        if policy.is_some_and(|policy| !policy.group_names.is_empty()) {
            return false;
        }
        let mut exports = self.resources.exports.iter();
        exports.any(|export| self.shows_no_groups(export))
    }

    fn shows_no_groups(&self, export: &AzureExport) -> bool {
        // An empty list of groups names no policy, so it counts only for the one that is in use.
        let configured_id = self.resources.settings.policy_id();
        let is_in_use = self.is_only_policy || configured_id.is_some_and(|id| id.may_be(self.id));
        if is_in_use && export.is_empty_group_list {
            return true;
        }
        // A snapshot has asked for the groups of each policy in it.
        if export.snapshot.is_some() && find_by_id(&export.resources.policies, self.id).is_some() {
            return true;
        }
        let mut empty_policies = export.policies_without_groups.iter();
        empty_policies.any(|id| id.may_be(self.id))
    }

    fn why_child_is_needed(&self) -> Option<String> {
        if !self.find_policy(self.id)?.is_only_a_parent {
            return None;
        }
        Some(format!(
            "the policy {} is the parent of other policies, which were not supplied; export the \
             policy that the firewall uses",
            quote(self.id.name())
        ))
    }
}

impl GatheredGroups {
    fn add(&mut self, groups: ResourceList<RuleCollectionGroup>, generation: usize) {
        for group in groups {
            self.groups.push(GroupInPolicy { generation, group });
        }
    }
}

fn has_unknown_parent(policy: &FirewallPolicy) -> bool {
    policy.parent == Reference::Unknown
}

/// Compares the groups that were supplied with those that the policy's own export lists.
fn why_groups_are_missing(
    description: &str,
    policy: Option<&FirewallPolicy>,
    groups: &ResourceList<RuleCollectionGroup>,
) -> Option<String> {
    let Some(policy) = policy else {
        if !groups.is_empty() {
            return None;
        }
        return Some(format!(
            "the {description} was not supplied; export it with `az network firewall policy show`, \
             and its rules with {LIST_GROUPS}"
        ));
    };
    if has_unknown_parent(policy) {
        return Some(format!(
            "the parent of the {description} is known only at deployment"
        ));
    }

    let mut missing_names = Vec::new();
    for name in &policy.group_names {
        if !groups.iter().any(|group| group.id.is_named(name)) {
            missing_names.push(quote(name));
        }
    }
    if missing_names.is_empty() {
        return None;
    }
    Some(format!(
        "the {description} has the {}, which no export shows; run {LIST_GROUPS}",
        prose::named("group", missing_names)
    ))
}

/// `policies` are the policy and then its parents, as far as they were exported.
fn inherited_features(
    policies: &[&FirewallPolicy],
    firewalls: &[&AzureFirewall],
) -> FirewallFeatures {
    let mut features = FirewallFeatures {
        dns_proxy: Some(false),
        ..FirewallFeatures::default()
    };
    for policy in policies {
        features.sku = features.sku.or(policy.features.sku);
        features.dns_proxy = match (features.dns_proxy, policy.features.dns_proxy) {
            (Some(is_on_in_child), Some(is_on_here)) => Some(is_on_in_child || is_on_here),
            _ => None,
        };
        features.waives_dns_proxy |= policy.features.waives_dns_proxy;
        features.blocks_threats |= policy.features.blocks_threats;
    }
    for firewall in firewalls {
        features.sku = features.sku.or(firewall.features.sku);
    }
    features
}
