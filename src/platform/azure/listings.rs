//! Keeps an old export from bringing back a group, a route or an NSG's rule that has been deleted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;

use super::exports::group::RuleCollectionGroup;
use super::exports::resource::{ArmResource, ResourceList};
use super::{AzureExport, ResourceId};
use crate::platform::listings::{Extent, Listing, require_agreement};

/// Fails if two exports give different lists of one parent's children.
pub fn require_same_lists(exports: &[Arc<AzureExport>]) -> Result<()> {
    let mut groups = ListingsByParent::default();
    let mut routes = ListingsByParent::default();
    let mut security_rules = ListingsByParent::default();
    for export in exports.iter().filter(|export| export.shows_deployed()) {
        let resources = &export.resources;
        // The policy's own list of groups says which of them are current.
        let is_unsettled = |id: &ResourceId| groups_listed_by(id, exports).is_none();
        let unsettled_groups = ids(&resources.groups)
            .into_iter()
            .filter(|id| id.parent().is_some_and(|policy| is_unsettled(&policy)));
        groups.add(export, &[], &Vec::from_iter(unsettled_groups));
        routes.add(
            export,
            &ids(&resources.route_tables),
            &ids(&resources.routes),
        );
        security_rules.add(
            export,
            &ids(&resources.nsgs),
            &ids(&resources.security_rules),
        );
    }
    groups.require_agreement("rule collection group")?;
    routes.require_agreement("route")?;
    security_rules.require_agreement("security rule")
}

/// The exported groups that their policy's own export does not list. Templates, plans and proposals
/// are about to create theirs, so those are never among them.
pub fn groups_no_longer_listed(exports: &[Arc<AzureExport>]) -> ResourceList<RuleCollectionGroup> {
    let deployed = exports.iter().filter(|export| export.shows_deployed());
    deployed
        .flat_map(|export| &export.resources.groups)
        .filter(|group| is_no_longer_listed(group, exports))
        .cloned()
        .collect()
}

fn is_no_longer_listed(
    group: &ArmResource<RuleCollectionGroup>,
    exports: &[Arc<AzureExport>],
) -> bool {
    let Some(policy_id) = group.id.parent() else {
        return false;
    };
    let listed = groups_listed_by(&policy_id, exports);
    listed.is_some_and(|names| !names.contains(&group.id.name().to_ascii_lowercase()))
}

/// The names of a policy's groups in lower case, if an export of the deployed policy lists them.
fn groups_listed_by<'a>(
    policy_id: &ResourceId,
    exports: &'a [Arc<AzureExport>],
) -> Option<&'a BTreeSet<String>> {
    for export in exports.iter().filter(|export| export.shows_deployed()) {
        let mut policies = export.resources.policies.iter();
        let Some(policy) = policies.find(|policy| policy.id.may_be(policy_id)) else {
            continue;
        };
        let has_empty_list = export.policies_without_groups.contains(&policy.id);
        if has_empty_list || !policy.group_names.is_empty() {
            return Some(&policy.group_names);
        }
    }
    None
}

fn ids<T>(list: &ResourceList<T>) -> Vec<&ResourceId> {
    list.iter().map(|resource| &resource.id).collect()
}

/// For each parent, what each export lists of its children.
#[derive(Default)]
struct ListingsByParent<'a>(BTreeMap<ParentKey, Vec<Listing<'a>>>);

/// A parent's id in lower case, as Azure ignores letter case.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ParentKey {
    subscription: Option<String>,
    resource_group: Option<String>,
    path: String,
}

impl ParentKey {
    fn of(id: &ResourceId) -> Self {
        Self {
            subscription: id.subscription.as_deref().map(str::to_ascii_lowercase),
            resource_group: id.resource_group.as_deref().map(str::to_ascii_lowercase),
            path: id.path().to_ascii_lowercase(),
        }
    }
}

impl<'a> ListingsByParent<'a> {
    /// A parent's own export holds all of its children.
    fn add(&mut self, export: &'a AzureExport, parents: &[&ResourceId], children: &[&ResourceId]) {
        let new_listing = |extent| Listing {
            file: &export.file.name,
            names: BTreeSet::new(),
            extent,
            may_be_addition: export.is_requested,
        };
        let mut in_export = BTreeMap::new();
        for parent in parents {
            in_export.insert(ParentKey::of(parent), new_listing(Extent::Everything));
        }
        for child in children {
            let Some(parent) = child.parent() else {
                continue;
            };
            let entry = in_export.entry(ParentKey::of(&parent));
            let listing = entry.or_insert_with(|| new_listing(Extent::of_form(export.is_list)));
            listing.names.insert(child.name().to_ascii_lowercase());
        }
        for (parent, listing) in in_export {
            self.0.entry(parent).or_default().push(listing);
        }
    }

    fn require_agreement(&self, noun: &str) -> Result<()> {
        for (parent, listings) in &self.0 {
            require_agreement(listings, noun, &parent.path)?;
        }
        Ok(())
    }
}
