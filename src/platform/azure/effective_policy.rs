//! All the rules that one firewall applies, in Azure's order: network before application, parent before child, then by
//! the priorities of group and collection.

use std::sync::Arc;

use super::exports::export::AzureExport;
use super::exports::group::{Collection, RuleCollectionGroup};
use super::exports::id::{Named, Resource, ResourceId, Resources, find};
use super::exports::policy::{Features, Link};
use super::exports::rule_spec::RuleType;
use super::gap_kinds;
use super::resources::AzureResources;
use crate::diagnostic::Gap;
use crate::diagnostic::prose::{self, quote};
use crate::firewall::{Firewall, Place, Rule, Verdict};
use crate::firewall::{RuleKind, RuleOrigin};
use crate::net::Addresses;

/// More policies in one line of descent than this are a loop.
const MAX_LAYERS: usize = 8;
const LIST_GROUPS: &str =
    "`az network firewall policy rule-collection-group list -g GROUP --policy-name POLICY`";

#[derive(Debug)]
pub struct EffectivePolicy {
    /// The policy's, or the firewall's if its rules are classic. It has no name if nothing says whose the groups are.
    pub id: ResourceId,
    pub is_classic: bool,
    /// The private addresses of the firewalls that use it.
    pub addresses: Addresses,
    pub features: Features,
    /// Each with the number of policies above its own. A rule's block is the place of its group here.
    pub groups: Vec<(usize, Arc<Resource<RuleCollectionGroup>>)>,
    /// That number for the policy itself.
    pub depth: usize,
    /// The policy and its parents were themselves supplied, and so are known to have no other groups.
    pub is_whole: bool,
    /// Its groups were exported, or an export shows that it has none. If not, it has only the controller's group.
    pub is_exported: bool,
    /// Why no verdict can be drawn from these rules.
    pub missing: Option<String>,
    /// Why there are known to be more rules, so that a denial is not certain.
    pub unseen: Option<&'static str>,
    /// Each rule that has a field which could not be read, and why.
    pub unread: Vec<String>,
    pub firewall: Arc<Firewall>,
}

pub(super) fn all_in(resources: &AzureResources) -> Vec<EffectivePolicy> {
    let is_parent = |id: &ResourceId| {
        resources.policies.iter().any(|policy| {
            policy.parent.id().is_some_and(|parent| parent.may_be(id)) && !policy.id.may_be(id)
        })
    };
    let in_use = resources
        .appliances
        .iter()
        .filter_map(|appliance| appliance.policy.id().cloned());
    let owners = resources
        .groups
        .iter()
        .filter(|group| !group.is_classic)
        .filter_map(|group| group.id.parent());
    let known = resources
        .policies
        .iter()
        .map(|policy| policy.id.clone())
        .chain(owners)
        .filter(|id| !is_parent(id));
    let mut policies = unique(known.chain(in_use));
    let has_strays = resources.compiled.is_some()
        || resources
            .groups
            .iter()
            .any(|group| !group.is_classic && group.id.parent().is_none());
    let chosen = resources.settings.policy.as_deref().map(ResourceId::parse);
    let has_empty_list = resources.empty_group_list().is_some();
    if policies.is_empty() && (has_strays || has_empty_list || !resources.policies.is_empty()) {
        policies.push(
            resources
                .policies
                .first()
                .map(|policy| policy.id.clone())
                .or(chosen.clone())
                .unwrap_or_default(),
        );
    }

    let bare = resources
        .appliances
        .iter()
        .filter(|appliance| appliance.policy == Link::None || policies.is_empty())
        .map(|appliance| appliance.id.clone());
    let classic = unique(
        resources
            .groups
            .iter()
            .filter(|group| group.is_classic)
            .map(|group| group.id.clone())
            .chain(bare),
    );
    // A group that does not name its policy is taken to be in each that it could be in.
    let takes_strays = |id: &ResourceId| chosen.as_ref().is_none_or(|chosen| chosen.may_be(id));
    let of_policies = policies
        .iter()
        .map(|id| EffectivePolicy::of_policy(resources, id, policies.len() == 1, takes_strays(id)));
    of_policies
        .chain(
            classic
                .iter()
                .map(|id| EffectivePolicy::of_classic(resources, id)),
        )
        .collect()
}

fn unique(ids: impl Iterator<Item = ResourceId>) -> Vec<ResourceId> {
    ids.fold(Vec::new(), |mut distinct, id| {
        distinct.extend(
            distinct
                .iter()
                .all(|other: &ResourceId| !other.may_be(&id))
                .then_some(id),
        );
        distinct
    })
}

impl EffectivePolicy {
    fn of_policy(
        resources: &AzureResources,
        id: &ResourceId,
        is_only: bool,
        takes_strays: bool,
    ) -> Self {
        let parent = |id: &ResourceId| find(&resources.policies, id)?.parent.id().cloned();
        let mut layers: Vec<_> = std::iter::successors(Some(id.clone()), parent)
            .take(MAX_LAYERS)
            .collect();
        layers.reverse();
        let (mut groups, mut missing, depth) = (Vec::new(), Vec::new(), layers.len() - 1);
        let is_chosen = takes_strays && resources.settings.policy.is_some();
        let is_known_empty = is_known_empty(resources, id, is_only || is_chosen);
        let mut is_exported = is_known_empty;
        for (layer, id) in layers.iter().enumerate() {
            let takes_strays = takes_strays && layer == depth;
            let is_own = |group: &&Arc<Resource<RuleCollectionGroup>>| {
                !group.is_classic
                    && group
                        .id
                        .parent()
                        .map_or(takes_strays, |parent| parent.may_be(id))
            };
            let mut own: Resources<_> = resources.groups.iter().filter(is_own).cloned().collect();
            is_exported |= !own.is_empty();
            if let Some(compiled) = resources.compiled.as_ref().filter(|_| takes_strays) {
                own.retain(|group| {
                    !group
                        .id
                        .name()
                        .eq_ignore_ascii_case(&resources.settings.group_name)
                });
                own.extend(compiled.group(id, &resources.settings));
                missing.extend(compiled.failure().map(|why| {
                    format!("the egress controller's group is not known, because {why}")
                }));
            }
            missing.extend(absence(
                resources,
                id,
                &own,
                layer < depth,
                is_known_empty && layer == depth,
            ));
            groups.extend(own.into_iter().map(|group| (layer, group)));
        }

        let users = || {
            resources.appliances.iter().filter(|each| {
                each.policy
                    .id()
                    .map_or(is_only && each.policy == Link::Unknown, |own| {
                        own.may_be(id)
                    })
            })
        };
        let policies = || {
            layers
                .iter()
                .rev()
                .filter_map(|id| find(&resources.policies, id))
        };
        let is_whole = layers
            .iter()
            .all(|id| find(&resources.policies, id).is_some());
        let is_base = find(&resources.policies, id).is_some_and(|policy| policy.has_children)
            && users().next().is_none();
        missing.extend(is_base.then(|| {
            format!(
                "the policy {} is the parent of others, which were not supplied; export the one that the firewall uses",
                quote(id.name())
            )
        }));
        let features = Features {
            sku: policies()
                .find_map(|policy| policy.features.sku)
                .or(users().find_map(|each| each.features.sku)),
            dns_proxy: policies()
                .map(|policy| policy.features.dns_proxy)
                .try_fold(false, |on, own| Some(on | own?))
                .filter(|&on| on || missing.is_empty() && is_whole),
            waives_dns_proxy: policies().any(|policy| policy.features.waives_dns_proxy),
            may_drop: policies().any(|policy| policy.features.may_drop),
        };
        let addresses = Addresses::union(users().map(|each| &each.addresses));
        Self {
            addresses,
            depth,
            is_whole,
            is_exported,
            missing: missing.into_iter().next(),
            ..Self::lower(resources, id, features, groups)
        }
    }

    fn of_classic(resources: &AzureResources, id: &ResourceId) -> Self {
        let (appliance, group) = (
            find(&resources.appliances, id),
            resources
                .groups
                .iter()
                .find(|group| group.is_classic && group.id.may_be(id)),
        );
        let missing = group.is_none().then(|| {
            format!(
                "the firewall {} shows no rules of its own; export its policy's with {LIST_GROUPS}",
                quote(id.name())
            )
        });
        let book = Self::lower(
            resources,
            id,
            appliance.map(|each| each.features).unwrap_or_default(),
            Vec::from_iter(group.map(|group| (0, Arc::clone(group)))),
        );
        Self {
            is_classic: true,
            addresses: appliance
                .map(|each| each.addresses.clone())
                .unwrap_or_default(),
            missing,
            ..book
        }
    }

    fn lower(
        resources: &AzureResources,
        id: &ResourceId,
        features: Features,
        mut groups: Vec<(usize, Arc<Resource<RuleCollectionGroup>>)>,
    ) -> Self {
        groups.sort_by_cached_key(|(layer, group)| {
            (*layer, group.priority, group.id.name().to_ascii_lowercase())
        });
        let (mut rules, mut unread) = (Vec::new(), Vec::new());
        for (block, (layer, group)) in groups.iter().enumerate() {
            let number = |priority: Option<i64>| {
                priority.map_or(String::new(), |priority| format!(" {priority}"))
            };
            let within = if group.is_classic {
                String::new()
            } else {
                format!(
                    "group {}{}, ",
                    quote(group.id.name()),
                    number(group.priority)
                )
            };
            let whose = if groups.last().is_some_and(|(last, _)| layer < last) {
                " of the parent policy"
            } else {
                ""
            };
            for (collection, terms) in group
                .rules()
                .filter(|(_, terms)| terms.kind != Some(RuleType::Nat))
            {
                let id = format!("{}{}", prefix(group, collection), terms.name);
                let mut doubts = group.doubts.clone();
                doubts.0.extend(collection.doubts.0.iter().cloned());
                let faults = doubts.0.iter().chain(&terms.doubts.0);
                unread.extend(
                    faults
                        .clone()
                        .next()
                        .map(|_| format!("{}: {}", quote(&id), prose::and(faults))),
                );
                let (must, may) = terms.matches(resources, features, &mut doubts);
                // A rule of no known kind could be a network rule, and so may come first.
                let kind = terms.kind.unwrap_or(RuleType::Network);
                let place = Place {
                    tier: kind as u32 * MAX_LAYERS as u32 + *layer as u32,
                    rank: group.priority.unwrap_or(0).max(0).cast_unsigned(),
                    block,
                };
                let rule_kind = match kind {
                    RuleType::Network => RuleKind::Network,
                    RuleType::Application => RuleKind::Application,
                    _ => RuleKind::Other,
                };
                let label = format!(
                    "{} rule{whose}, {within}collection {}{}",
                    kind.name(),
                    quote(&collection.name),
                    number(collection.priority)
                );
                let rule = Rule::new(&terms.name, collection.action, place, must);
                rules.push(Arc::new(Rule {
                    at: Some(terms.at.named(&id)),
                    id,
                    origin: RuleOrigin::new(rule_kind, label),
                    may,
                    doubt: doubts.to_string(),
                    ..rule
                }));
            }
        }
        let (firewall, addresses) = (
            Arc::new(Firewall::new(rules, Verdict::Deny)),
            Addresses::default(),
        );
        Self {
            id: id.clone(),
            is_classic: false,
            addresses,
            features,
            groups,
            depth: 0,
            is_whole: true,
            is_exported: true,
            missing: None,
            unseen: resources
                .exports
                .iter()
                .any(|export| export.has_linked_template)
                .then_some(
                    "a template deploys another that is not in the file, and may hold more rules",
                ),
            unread,
            firewall,
        }
    }

    /// What qualifies every verdict that is drawn from these rules.
    pub fn gaps(&self, resources: &AzureResources) -> Vec<Gap> {
        let is_exported = self.is_exported;
        let sources = || {
            resources
                .exports
                .iter()
                .filter(|export| !export.groups.is_empty() && !export.is_proposal)
        };
        let refused = resources
            .compiled
            .as_ref()
            .is_some_and(|compiled| compiled.live.len() < compiled.objects.len());
        let is_replaced = resources.compiled.is_some()
            && resources.groups.iter().any(|group| {
                group
                    .id
                    .name()
                    .eq_ignore_ascii_case(&resources.settings.group_name)
            });
        let gaps = [
            (
                is_replaced,
                &gap_kinds::REPLACED_GROUP,
                "the exported group that has the controller's name was left out, because the controller overwrites all of it",
            ),
            (
                resources
                    .compiled
                    .as_ref()
                    .is_some_and(|compiled| compiled.labels().any(|label| label.0.contains('/'))),
                &gap_kinds::CONTROLLER_CRASH,
                "a selector's key holds `/`, which is likely to crash the controller; the verdicts assume that it does not, and that no node has that label unless `--from-labels` says so",
            ),
            (
                !is_exported,
                &gap_kinds::OTHER_GROUPS,
                "only AzureFirewallRules were read, so the policy's other groups were not seen, and `trace` takes what no rule matches as denied",
            ),
            (
                is_exported && !self.is_whole,
                &gap_kinds::POLICY,
                "the policy itself or its parent was not seen, so there may be other groups; add `az network firewall policy show -g GROUP -n POLICY > policy.json` for each",
            ),
            (
                is_exported
                    && self.is_whole
                    && sources().next().is_some()
                    && sources().all(|export| export.is_partial),
                &gap_kinds::OTHER_GROUPS,
                "a template or a Terraform configuration shows only the groups that it manages; a template's parameters were taken at their defaults",
            ),
            (
                resources
                    .exports
                    .iter()
                    .any(|export| export.has_linked_template),
                &gap_kinds::LINKED_TEMPLATE,
                "a template deploys another that is not in the file",
            ),
            (
                refused,
                &gap_kinds::REFUSED_OBJECTS,
                "AzureFirewallRules that the cluster would refuse or replace were left out; `shiftcheck check` names them",
            ),
            (
                self.features.may_drop,
                &gap_kinds::THREAT_FILTERS,
                "threat intelligence or intrusion detection is set to deny, and may drop what the rules allow",
            ),
        ];
        gaps.into_iter()
            .filter(|(holds, ..)| *holds)
            .map(|(_, kind, why)| kind.because(why))
            .collect()
    }

    /// Where one of this book's rules stands: its layer, group and collection.
    pub fn origin(
        &self,
        rule: &Rule,
    ) -> Option<(usize, &Resource<RuleCollectionGroup>, &Named<Collection>)> {
        let (layer, group) = self.groups.get(rule.place.block)?;
        let is_own = |collection: &&Named<Collection>| {
            collection.kind() == Some(RuleType::of(rule))
                && rule.id.starts_with(&prefix(group, collection))
        };
        Some((*layer, group, group.collections.iter().find(is_own)?))
    }
}

impl RuleType {
    /// That of a rule which a rulebook lowered.
    pub fn of(rule: &Rule) -> Self {
        if rule.place.tier / MAX_LAYERS as u32 == Self::Application as u32 {
            Self::Application
        } else {
            Self::Network
        }
    }
}

fn prefix(group: &Resource<RuleCollectionGroup>, collection: &Named<Collection>) -> String {
    format!("{}/{}/", group.id.names.join("/"), collection.name)
}

/// Whether an export shows that the policy `id` has no groups. An empty list of groups names no policy, so it counts
/// only for the policy that is known to be in use.
fn is_known_empty(resources: &AzureResources, id: &ResourceId, is_in_use: bool) -> bool {
    let names_groups =
        find(&resources.policies, id).is_some_and(|policy| !policy.groups.is_empty());
    let shows_none = |export: &Arc<AzureExport>| {
        export.policies_without_groups.iter().any(|other| other.may_be(id))
            || (is_in_use && export.is_empty_group_list)
            // A snapshot has asked for the groups of each policy in it.
            || (export.snapshot.is_some() && find(&export.policies, id).is_some())
    };
    !names_groups && resources.exports.iter().any(shows_none)
}

/// What is missing of one policy. Rules that were not exported must never read as a denial.
fn absence(
    resources: &AzureResources,
    id: &ResourceId,
    groups: &Resources<RuleCollectionGroup>,
    is_parent: bool,
    is_known_empty: bool,
) -> Option<String> {
    let (policy, name) = (
        find(&resources.policies, id),
        format!(
            "{}policy {}",
            if is_parent { "parent " } else { "" },
            quote(id.name())
        ),
    );
    let named = policy.iter().flat_map(|policy| &policy.groups);
    let absent = prose::and(
        named
            .filter(|name| {
                !groups
                    .iter()
                    .any(|group| group.id.name().eq_ignore_ascii_case(name))
            })
            .map(|name| quote(name)),
    );
    match policy {
        Some(policy) if policy.parent == Link::Unknown => Some(format!(
            "the parent of the {name} is known only once it is deployed"
        )),
        _ if is_known_empty => None,
        Some(_) if groups.is_empty() && !is_parent => Some(format!(
            "the {name} by itself holds no rules; export them with {LIST_GROUPS}"
        )),
        _ if !absent.is_empty() => Some(format!(
            "the {name} has the group {absent}, which was not supplied; export it with {LIST_GROUPS}"
        )),
        None if groups.is_empty() => Some(format!(
            "the {name} was not supplied; export it with `az network firewall policy show`, and its rules with {LIST_GROUPS}"
        )),
        _ => None,
    }
}
