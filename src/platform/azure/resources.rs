//! All that a set of files shows of Azure, tied together by id.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::controller::{self, Compiled};
use super::effective_policy::{self, EffectivePolicy};
use super::exports::export::AzureExport;
use super::exports::group::RuleCollectionGroup;
use super::exports::id::{Resource, ResourceId, Resources, find};
use super::exports::policy::{Appliance, IpGroup, Policy};
use super::exports::vnet::{Route, Subnet, Table, Vnet};
use super::nsg::SecurityRule;
use crate::diagnostic::prose::quote;
use crate::net::Addresses;
use crate::platform::azure::AzureSettings;

#[derive(Debug)]
pub struct AzureResources {
    pub exports: Vec<Arc<AzureExport>>,
    pub settings: AzureSettings,
    pub policies: Resources<Policy>,
    pub appliances: Resources<Appliance>,
    pub groups: Resources<RuleCollectionGroup>,
    pub ip_groups: Resources<IpGroup>,
    pub vnets: Resources<Vnet>,
    pub subnets: Resources<Subnet>,
    pub route_tables: Resources<Table>,
    pub routes: Resources<Route>,
    pub nsgs: Resources<Table>,
    pub security_rules: Resources<SecurityRule>,
    /// What the egress controller makes of the AzureFirewallRules, if there are any.
    pub compiled: Option<Compiled>,
    /// One for each firewall, or each policy that none is known to use.
    pub effective_policies: Vec<EffectivePolicy>,
}

impl AzureResources {
    /// The export that lists no groups, unless another export has some.
    pub fn empty_group_list(&self) -> Option<&AzureExport> {
        if !self.groups.is_empty() {
            return None;
        }
        self.exports
            .iter()
            .map(Arc::as_ref)
            .find(|export| export.is_empty_group_list)
    }

    pub fn assemble(exports: Vec<Arc<AzureExport>>, settings: &AzureSettings) -> Result<Self> {
        let objects = Vec::from_iter(exports.iter().flat_map(|export| export.objects.clone()));
        let mut resources = Self {
            policies: distinct(&exports, |export| &export.policies, |_| false)?,
            appliances: distinct(&exports, |export| &export.appliances, |_| false)?,
            groups: with_additions(distinct(
                &exports,
                |export| &export.groups,
                |group| group.is_addition || (!group.is_classic && group.id.parent().is_none()),
            )?),
            ip_groups: with_members(
                distinct(&exports, |export| &export.ip_groups, |_| false)?,
                &exports,
            ),
            vnets: distinct(&exports, |export| &export.vnets, |_| false)?,
            subnets: distinct(
                &exports,
                |export| &export.subnets,
                |subnet| subnet.id.parent().is_none(),
            )?,
            route_tables: distinct(&exports, |export| &export.route_tables, |_| false)?,
            routes: distinct(&exports, |export| &export.routes, |_| false)?,
            nsgs: distinct(&exports, |export| &export.nsgs, |_| false)?,
            security_rules: distinct(&exports, |export| &export.security_rules, |_| false)?,
            compiled: (!objects.is_empty()).then(|| controller::compile(objects)),
            effective_policies: Vec::new(),
            settings: settings.clone(),
            exports,
        };
        resources.effective_policies = effective_policy::all_in(&resources);
        Ok(resources)
    }

    /// Every group that some firewall applies, the controller's included, each once.
    pub fn all_groups(&self) -> Vec<&Arc<Resource<RuleCollectionGroup>>> {
        let mut seen = std::collections::HashSet::new();
        let all = self
            .effective_policies
            .iter()
            .flat_map(|book| &book.groups)
            .map(|(_, group)| group);
        all.filter(|group| seen.insert(Arc::as_ptr(group)))
            .collect()
    }

    /// Whether AzureFirewallRules are all that could allow or deny anything.
    pub fn is_controller_only(&self) -> bool {
        self.policies.is_empty()
            && self.groups.is_empty()
            && self.nsgs.is_empty()
            && self.security_rules.is_empty()
            && self.route_tables.is_empty()
            && self.routes.is_empty()
    }

    /// Whether a reply of Azure's own has this resource in `list`. A template or Terraform may leave parts of it to
    /// another file.
    pub fn is_deployed<T>(&self, id: &ResourceId, list: fn(&AzureExport) -> &Resources<T>) -> bool {
        self.exports
            .iter()
            .any(|export| !export.is_partial && find(list(export), id).is_some())
    }

    pub fn service_tag(&self, name: &str) -> Option<&Addresses> {
        self.exports
            .iter()
            .find_map(|export| export.service_tags.get(&name.to_ascii_lowercase()))
    }

    /// The rules that traffic meets at the appliance with this address, or where that is not known, at the only one.
    pub fn policy_at(&self, address: Option<&Addresses>) -> Result<&EffectivePolicy, String> {
        let by_address = self
            .effective_policies
            .iter()
            .find(|book| address.is_some_and(|address| book.addresses.intersects(address)));
        let is_chosen = |book: &&EffectivePolicy| {
            self.settings
                .policy
                .as_ref()
                .is_none_or(|id| book.id.may_be(&ResourceId::parse(id)))
        };
        let possible: Vec<_> = self
            .effective_policies
            .iter()
            .filter(|book| address.is_none() || book.addresses.is_empty())
            .filter(is_chosen)
            .collect();
        match (by_address, possible.as_slice(), address) {
            (Some(book), ..) | (None, &[book], _) => Ok(book),
            (None, [], Some(address)) => Err(format!(
                "the next hop {address} is none of the firewalls supplied"
            )),
            (None, [], None) => Err(
                "`azure.policy` in shiftcheck.yaml names none of the policies supplied".to_owned(),
            ),
            (None, several, _) => Err(format!(
                "it is not known which of {} applies; supply the route table and the firewall, or set `azure.policy` in shiftcheck.yaml",
                crate::diagnostic::prose::and(several.iter().map(|book| quote(book.id.name())))
            )),
        }
    }
}

/// Equal copies merge. Others leave no way to tell which is deployed, unless their name does not identify them.
fn distinct<T: PartialEq>(
    exports: &[Arc<AzureExport>],
    list: fn(&AzureExport) -> &Resources<T>,
    may_repeat: fn(&Resource<T>) -> bool,
) -> Result<Resources<T>> {
    let (mut all, mut by_name) = (
        Resources::new(),
        HashMap::<_, Vec<&Arc<Resource<T>>>>::new(),
    );
    for resource in exports.iter().flat_map(|export| list(export)) {
        let namesakes = by_name
            .entry(resource.id.names.join("/").to_ascii_lowercase())
            .or_default();
        let mut copies = namesakes
            .iter()
            .filter(|other| other.id.may_be(&resource.id));
        if copies.clone().any(|other| other.value == resource.value) {
            continue;
        }
        if let Some(other) = copies.find(|other| !may_repeat(resource) && !may_repeat(other)) {
            bail!(
                "{} and {} hold different versions of {}; keep one of the two",
                other.at,
                resource.at,
                quote(&resource.id.names.join("/"))
            );
        }
        namesakes.push(resource);
        all.push(Arc::clone(resource));
    }
    Ok(all)
}

fn with_additions(groups: Resources<RuleCollectionGroup>) -> Resources<RuleCollectionGroup> {
    let (additions, mut whole): (Resources<_>, Resources<_>) =
        groups.into_iter().partition(|group| group.is_addition);
    for addition in additions {
        match whole
            .iter_mut()
            .find(|group| group.id.may_be(&addition.id) && group.is_classic == addition.is_classic)
        {
            Some(group) => {
                let new = addition
                    .collections
                    .iter()
                    .filter(|collection| !group.collections.contains(collection))
                    .cloned();
                *group = Arc::new(Resource {
                    id: group.id.clone(),
                    at: group.at.clone(),
                    value: group.value.clone().with(new),
                });
            }
            None => whole.push(addition),
        }
    }
    whole
}

/// Terraform may fill an IP group with resources of their own, even from another configuration.
fn with_members(ip_groups: Resources<IpGroup>, exports: &[Arc<AzureExport>]) -> Resources<IpGroup> {
    let filled = ip_groups.iter().map(|group| {
        let mut value = group.value.clone();
        for member in exports.iter().flat_map(|export| &export.ip_group_members) {
            value.add(&group.id, member);
        }
        Arc::new(Resource {
            id: group.id.clone(),
            at: group.at.clone(),
            value,
        })
    });
    filled.collect()
}
